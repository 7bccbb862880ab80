"""`har fetch-model`."""

import os
from typing import Annotated

from typer import Option


def fetch_model(
    url: Annotated[str, Option(help="A mirror of the pose model. [default: Google's model hub]")] = "",
    hand_url: Annotated[str, Option(help="A mirror of the hand model. [default: Google's]")] = "",
    image: Annotated[bool, Option("--image", help="The image model too: a download of 372 MB.")] = False,
) -> None:
    """Download the pose and hand models now, check them and cache them, so that the robot needs no network later.

    One that HAR_POSE_MODEL, HAR_HAND_MODEL or HAR_IMAGE_MODEL names is left out.
    """
    from har_ros.errors import HarError
    from har_ros.progress import say
    from har_ros.vision import image_model
    from har_ros.vision.downloads import HAND_MODEL, POSE_MODEL

    if image and not os.environ.get(image_model.VARIABLE):
        print(image_model.fetch_image_half())
    if url or not os.environ.get(POSE_MODEL.variable):
        print(POSE_MODEL.fetch(url))
    try:
        if hand_url or not os.environ.get(HAND_MODEL.variable):
            print(HAND_MODEL.fetch(hand_url))
    except HarError as error:
        if hand_url or not url:
            raise
        say(f"warning: {error}")  # whoever needs a mirror for the one may not reach the other
