"""The commands that rebuild one part of what ships."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from har_ros.cli import options

OnnxFile = Annotated[Path, Option("--out", "-o", help="The ONNX file to write.")]


def train_lifter(
    data: options.Data,
    out: OnnxFile,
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


def train_hands(
    data: options.Data,
    out: OnnxFile,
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


def fit_detector(
    model: Annotated[Path, Argument(help="The model folder whose manifest gets the numbers.")],
    data: options.Data,
    cache: Annotated[
        Path, Option(help="Where the models of `har benchmark strangers` are kept. Missing ones are trained.")
    ],
    effort: options.Effort = 1.0,
    jobs: options.Jobs = None,
) -> None:
    """Fit the event detector's numbers, on the tuning people of left-out labs."""
    from har_ros.evaluation.tables import figures_text
    from har_ros.lab.benchmarks.bench import Bench
    from har_ros.lab.benchmarks.detector import fit_detectors
    from har_ros.lab.training.trainer import checked_method
    from har_ros.models.model import Model, check_replaceable
    from har_ros.parallel import DEFAULT_JOBS
    from har_ros.teaching.config import TrainingConfig

    loaded, config = Model.load(model), TrainingConfig(effort=effort)
    check_replaceable(model)
    checked_method(config)
    cache.mkdir(parents=True, exist_ok=True)
    detectors = fit_detectors(Bench(data, cache, config, jobs or DEFAULT_JOBS))
    replace(loaded, detectors=detectors).save(model)
    print(figures_text({kind: asdict(fit) for kind, fit in detectors.items()}))


def fit_image(
    model: Annotated[Path, Argument(help="The model folder that gets the experts.")],
    data: options.Data,
    states: Annotated[Path, Option(help="The file to write for the `body` stage, vision/crop_states.npz.")],
    overwrite: options.Overwrite = False,
    jobs: options.Jobs = None,
) -> None:
    """Fit what is made of the image model's embeddings, and how that is pooled."""
    from har_ros.evaluation.tables import figures_text
    from har_ros.lab.training.images.footage import watched_pieces
    from har_ros.lab.training.method import needing_pytorch
    from har_ros.models.model import Model, check_replaceable
    from har_ros.models.runtime import pack_arrays
    from har_ros.output import whole_file
    from har_ros.vision.encoders import TextEncoder

    with needing_pytorch("fitting the image experts"):
        from har_ros.lab.training.images.fitting import fit_states, with_image_experts

    loaded = Model.load(model)
    check_replaceable(model)
    with whole_file(states, lambda _: overwrite) as draft:
        encode, pieces = TextEncoder(), watched_pieces(data, jobs)
        draft.write_bytes(pack_arrays(vars(fit_states(pieces, encode))))
        fitted, figures = with_image_experts(loaded, pieces, encode)
        fitted.save(model)
    print(figures_text(figures))
