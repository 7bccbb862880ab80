"""`har fetch-model`."""

from typing import Annotated

from typer import Option


def fetch_model(
    url: Annotated[str, Option(help="A mirror of the same file. [default: Google's model hub]")] = "",
) -> None:
    """Download the pose model now, check it and cache it, so that the robot needs no network later."""
    from har_ros.vision import pose_model

    print(pose_model.fetch(url or pose_model.URL))
