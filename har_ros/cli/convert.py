"""`har convert`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from har_ros.cli import options


def convert(
    model: Annotated[Path, Argument(metavar="MODEL", help="A model folder that release 0.1 made.")],
    out: Annotated[Path, Option("--out", "-o", help="The model folder to write.")],
) -> None:
    """Export the networks of a deep method's 0.1 model, once. Other models load as they are."""
    from har_ros.models.model import Model
    from har_ros.progress import say
    from har_ros.training.method import needing_pytorch

    options.refuse_clashes([out], [model])
    with needing_pytorch("har convert"):
        from har_ros.training import conversion
    converted = Model.load(model, conversion.convert)
    converted.check_replaces(out)
    converted.save(out)
    say(f"wrote {out}, with {len(converted.labels)} labels")
