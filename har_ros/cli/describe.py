"""`har describe`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from har_ros.cli import options


def describe(
    descriptions: Annotated[list[str], Argument(metavar="NAME=PHRASE...", help='Such as "mop=mopping the floor".')],
    out: Annotated[Path, Option("--out", "-o", help="The model folder to write.")],
    base: Annotated[Path | None, Option(help="The model to add the labels to. [default: the shipped one]")] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Add activities by describing them in English, with no recording.

    The first call downloads the image model, 1.5 GB. A robot needs only what `har fetch-model --image` gets.
    """
    import os

    from har_ros.models.model import Model, check_replaceable, taught_labels
    from har_ros.progress import say
    from har_ros.teaching import describe as describing
    from har_ros.vision import image_model
    from har_ros.vision.encoders import TextEncoder

    phrases, model = describing.phrases_from(descriptions), Model.load(base or "")
    check_replaceable(out)
    options.refuse_to_lose(out, {*phrases, *(taught_labels(base.expanduser()) if base else ())}, overwrite)
    describing.check_describable(model, phrases)
    if not os.environ.get(image_model.VARIABLE):
        image_model.fetch_image_half()
    encode = TextEncoder()
    model = describing.describe(model, phrases, encode)
    for name, others in describing.resemblances(model, list(phrases), encode).items():
        print(f"{name}: {phrases[name]}; resembles {', '.join(others) or 'no other label'}")
    model.save(out)
    say(f"wrote {out}, with {len(model.labels)} labels")
