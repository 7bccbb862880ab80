"""Options that several commands share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from typer import Option

from har_ros.errors import HarError

ModelFolder = Annotated[
    Path | None, Option("--model", help="A model folder from `har train`. [default: the shipped one]")
]
Pose = Annotated[str, Option("--pose", help="none: no pose model, so only interactions, by appearance.")]
MaxRate = Annotated[
    float | None, Option("--max-rate", min=1, help="Use at most this many frames a second, as a slower robot would.")
]
Jobs = Annotated[
    int | None, Option("--jobs", "-j", min=1, help="Processes to use. [default: one for each core, up to 4]")
]
Method = Annotated[str, Option("--method", help="default, or a published method: see docs/methods.md.")]
Effort = Annotated[float, Option("--effort", min=0.01, max=20, help="Scales the amount of training.")]
Seed = Annotated[int, Option("--seed", min=0, help="The same seed gives the same model.")]
Pretraining = Annotated[str, Option("--pretrain", help="For the wearable networks: autoencoder or rbm.")]
Overwrite = Annotated[
    bool, Option("--overwrite", help="Replace what is at an output's path, even if it may be your own work.")
]
Data = Annotated[Path, Option(envvar="HAR_DATA", help="The folder of the public data sets.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON instead of a table.")]


def refuse_clashes(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """An output may not be an input, one of a bag's own files, or another output, even with --overwrite."""
    from har_ros.recordings.storage import is_part_of_bag

    taken = [path.resolve() for path in inputs if path]
    taken += [file for path in taken if path.is_dir() for file in path.iterdir() if is_part_of_bag(file)]
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise HarError(f"{path} is also an input or another output; choose another name")
        taken.append(path.resolve())


def refuse_to_lose(out: Path, kept: set[str], overwrite: bool) -> None:
    """`kept` are the users' own labels that the new model will have."""
    from har_ros.models.model import taught_labels

    if not overwrite and (lost := sorted(taught_labels(out) - kept)):
        raise HarError(
            f"the model in {out} was taught {', '.join(lost)}, which would be lost. "
            f"Give --base {out} to add to it, another --out, or --overwrite"
        )
