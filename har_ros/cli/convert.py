"""`har convert`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from har_ros.cli import options
from har_ros.errors import HarError


def convert(
    model: Annotated[Path, Argument(metavar="MODEL", help="A model folder that release 0.1 made.")],
    out: Annotated[Path, Option("--out", "-o", help="The model folder to write.")],
    overwrite: options.Overwrite = False,
) -> None:
    """Export the networks of a deep method's 0.1 model, once. Other models load as they are."""
    from har_ros.lab.training.method import needing_pytorch
    from har_ros.models.model import Model, check_replaceable, taught_labels
    from har_ros.progress import say

    options.refuse_clashes([out], [model])
    check_replaceable(out)
    if taught_labels(out) and not overwrite:
        raise HarError(f"{out} holds a model with taught classes; choose another folder, or give --overwrite")
    with needing_pytorch("har convert"):
        from har_ros.lab.training import conversion
    converted = Model.load(model, conversion.convert)
    converted.save(out)
    say(f"wrote {out}, with {len(converted.labels)} labels")
