"""`har benchmark`."""

import importlib
import json
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from har_ros.cli import options
from har_ros.errors import HarError


@dataclass(frozen=True)
class Protocol:
    function: str  # in `har_ros.lab.benchmarks`
    options: str  # those that mean something to it


# docs/results.md describes them.
PROTOCOLS = {
    "strangers": Protocol("strangers.figures.strangers", "--method --folds --tuning"),
    "without-trees": Protocol("strangers.without_trees.without_trees", "--folds --tuning"),
    "quiet": Protocol("quiet.quiet", "--method --folds --tuning"),
    "teaching": Protocol("teaching.teaching", "--method --folds --tuning"),
    "sbu": Protocol("trimmed.sbu_folds", "--method --folds"),
    "utd-mhad": Protocol("trimmed.utd_subjects", "--method --folds --pretrain"),
    "ut-interaction": Protocol("ut_interaction.sequences", "--method --folds --pose"),
    "hapt": Protocol("hapt.hapt_people", "--method --folds --pretrain"),
    "hmdb51": Protocol("hmdb51.splits", "--method --folds --pose --classes"),
    "footage": Protocol("camera.footage.footage", "--folds --tuning"),
    "hands": Protocol("camera.hands.hands", "--folds"),
    "images": Protocol("camera.images.images", "--folds --tuning"),
    "tracking": Protocol("camera.tracking.tracking", ""),
    "returns": Protocol("camera.returns.returns", "--tuning"),
    "lifting": Protocol("camera.lifting.lifting", "--folds"),
    "heading": Protocol("camera.heading.heading", "--method --folds"),
    "orientation": Protocol("camera.orientation.orientation", "--method --folds --tuning"),
    "pose-rate": Protocol("camera.pose_rate.pose_rate", "--method --folds --tuning"),
    "falls": Protocol("falls.falls", "--method --folds --tuning"),
    "placements": Protocol("placements.placements", "--method --folds --tuning"),
    "cues": Protocol("cues.cues", "--method --folds --tuning"),
    "kasteren": Protocol("kasteren.days", "--folds"),
    "groups": Protocol("groups.groups", "--tuning"),
    "speed": Protocol("speed.speed", "--folds"),
}


def benchmark(
    protocol: Annotated[str, Argument(metavar="DATASET", help=f"One of: {', '.join(PROTOCOLS)}. See docs/results.md.")],
    data: options.Data,
    method: options.Method = "default",
    as_json: options.AsJson = False,
    pose: options.Pose = "movenet",
    folds: Annotated[str, Option(help="Only these folds, joined by commas.")] = "",
    classes: Annotated[str, Option(help="For hmdb51: only these classes, joined by commas.")] = "",
    tuning: Annotated[bool, Option("--tuning", help="Score the people on whom settings are chosen.")] = False,
    cache: Annotated[
        Path | None, Option(help="Keep the models that it trains here, for other protocols to reuse.")
    ] = None,
    pretrain: options.Pretraining = "",
    effort: options.Effort = 1.0,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
) -> None:
    """Train and test by a published or documented protocol."""
    name = protocol.lower().replace("_", "-")
    if name not in PROTOCOLS:
        raise HarError(f"there is no benchmark {protocol!r}; choose from {', '.join(PROTOCOLS)}")
    if not data.is_dir():
        raise HarError(f"--data {data} is not a folder")
    if pose not in ("movenet", "none"):
        raise HarError(f"--pose is movenet or none, not {pose!r}")
    given = {"--method": method != "default", "--folds": folds, "--pose": pose == "none", "--tuning": tuning}
    given |= {"--classes": classes, "--pretrain": pretrain}
    meaningful = PROTOCOLS[name].options.split()
    if wrong := [option for option, value in given.items() if value and option not in meaningful]:
        raise HarError(f"the benchmark {name} has no use for {wrong[0]}")
    from har_ros.evaluation.tables import figures_text
    from har_ros.lab.benchmarks.bench import Bench
    from har_ros.lab.training.trainer import checked_method
    from har_ros.parallel import DEFAULT_JOBS
    from har_ros.teaching.config import TrainingConfig

    module, function = PROTOCOLS[name].function.rsplit(".", 1)
    config = TrainingConfig(method, effort, seed, pretraining=pretrain)
    if trains := "--method" in meaningful:
        checked_method(config)
    only_folds, only_classes = (tuple(text.replace(",", " ").split()) for text in (folds, classes))
    with tempfile.TemporaryDirectory() as scratch:
        cache = cache or Path(scratch)
        cache.mkdir(parents=True, exist_ok=True)
        bench = Bench(data, cache, config, jobs or DEFAULT_JOBS, only_folds, pose, only_classes, tuning)
        figures = getattr(importlib.import_module(f"har_ros.lab.benchmarks.{module}"), function)(bench)
    chosen = {"only_folds": folds, "only_classes": classes, "pretrain": pretrain, "pose": pose.replace("movenet", "")}
    chosen["people"] = "tuning" * tuning
    trained = {"method": method, "effort": effort, "seed": seed} if trains else {}
    figures = {"benchmark": name, **trained, **{key: value for key, value in chosen.items() if value}, **figures}
    print(json.dumps(figures, indent=1) if as_json else figures_text(figures))
