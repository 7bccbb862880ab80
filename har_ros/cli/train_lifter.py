"""`har train-lifter`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from har_ros.cli import options


def train_lifter(
    data: Annotated[Path, Option(envvar="HAR_DATA", help="The folder of the public data sets.")],
    out: Annotated[Path, Option("--out", "-o", help="The ONNX file to write.")],
    overwrite: options.Overwrite = False,
    effort: options.Effort = 1.0,
    seed: options.Seed = 0,
) -> None:
    """Rebuild the network that guesses joints' depths without a depth camera."""
    from har_ros.lab.datasets.catalogue import DATASETS, tracked_of
    from har_ros.lab.training.method import needing_pytorch
    from har_ros.output import whole_file
    from har_ros.progress import progress

    with needing_pytorch("training the lifter"):
        from har_ros.lab.training import lifter

    with whole_file(out, lambda _: overwrite) as draft:
        # Only the tuning people, so that it has seen nobody on whom a figure is reported.
        clips = [
            one
            for dataset in DATASETS.values()
            if dataset.has_depth and dataset.tuning_people
            for one in tracked_of(dataset.name, data)
            if one.clip.performers <= dataset.tuning_people
        ]
        with progress("training the lifter") as advance:
            draft.write_bytes(lifter.train_lifter(lifter.poses_of(clips), effort, seed, advance))
