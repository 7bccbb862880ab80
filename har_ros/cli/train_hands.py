"""`har train-hands`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from har_ros.cli import options


def train_hands(
    data: Annotated[Path, Option(envvar="HAR_DATA", help="The folder of the public data sets.")],
    out: Annotated[Path, Option("--out", "-o", help="The ONNX file to write.")],
    overwrite: options.Overwrite = False,
    effort: options.Effort = 1.0,
    seed: options.Seed = 0,
) -> None:
    """Rebuild the network that names a hand's shape."""
    from har_ros.lab.datasets import hagrid
    from har_ros.lab.training.method import needing_pytorch
    from har_ros.output import whole_file
    from har_ros.progress import progress

    with needing_pytorch("training the hand shapes"):
        from har_ros.lab.training.hand_shapes import train_hand_shapes

    with whole_file(out, lambda _: overwrite) as draft, progress("training the hand shapes") as advance:
        draft.write_bytes(train_hand_shapes(*hagrid.landmarks(data)[:2], effort, seed, advance))
