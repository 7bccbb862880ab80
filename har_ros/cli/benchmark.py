"""`har benchmark`."""

import importlib
import json
import tempfile
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from har_ros.cli import options
from har_ros.errors import HarError

# Each protocol's module in `har_ros.benchmarks`, and its function there. docs/results.md describes them.
PROTOCOLS = {
    "strangers": "strangers.figures.strangers",
    "sbu": "trimmed.sbu_folds",
    "sbu-people": "trimmed.sbu_people",
    "utd-mhad": "trimmed.utd_subjects",
    "ut-interaction": "ut_interaction.sequences",
    "utkinect": "utkinect.own_classes",
    "hapt": "hapt.hapt_people",
    "hapt-few-labels": "hapt.few_labels",
    "hmdb51": "hmdb51.splits",
    "sbu-streams": "untrimmed.sbu_streams",
    "utd-streams": "untrimmed.utd_streams",
    "utd-joined": "untrimmed.utd_joined",
    "utd-wrist": "untrimmed.utd_wrist",
    "robustness": "untrimmed.robustness",
    "quiet": "quiet.quiet",
    "sbu-to-ut": "ut_interaction.from_sbu",
    "close-ups": "camera.close_ups.close_ups",
    "utd-to-utkinect": "utkinect.from_utd",
    "open-set": "novelty.open_set",
    "teaching": "novelty.teaching",
    "wearers": "wearers.wearers",
    "pooled": "pooled.with_default",
    "ablation": "ablation.ablation",
    "tracking": "camera.tracking.tracking",
    "hug-ids": "camera.tracking.hug_ids",
    "moving-camera": "camera.moving_camera.moving_camera",
    "lifting": "camera.lifting.lifting",
    "footage": "camera.footage.footage",
    "returns": "camera.returns.returns",
    "heading": "camera.heading.heading",
    "orientation": "camera.orientation.orientation",
    "pose-rate": "camera.pose_rate.pose_rate",
    "falls": "falls.falls",
    "placements": "placements.placements",
    "cues": "cues.cues",
    "groups": "groups.groups",
    "speed": "speed.speed",
}
UNTRAINED = ("tracking", "hug-ids", "lifting", "footage", "returns", "groups", "speed")
TUNABLE = (
    "strangers",
    "teaching",
    "open-set",
    "quiet",
    "footage",
    "returns",
    "orientation",
    "pose-rate",
    "falls",
    "placements",
    "cues",
    "groups",
)
WITHOUT_FOLDS = ("tracking", "returns", "groups", "pooled", "hapt-few-labels")


def benchmark(
    protocol: Annotated[str, Argument(metavar="DATASET", help=f"One of: {', '.join(PROTOCOLS)}. See docs/results.md.")],
    data: Annotated[Path, Option(envvar="HAR_DATA", help="The folder of the public data sets.")],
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
    meaningless = {
        "--method": method != "default" and name in UNTRAINED,
        "--folds": folds and name in WITHOUT_FOLDS,
        "--pose": pose == "none" and name not in ("ut-interaction", "hmdb51"),
        "--tuning": tuning and name not in TUNABLE,
        "--classes": classes and name != "hmdb51",
        "--pretrain": pretrain and not (name == "hapt" or name.startswith(("utd-", "wearers"))),
    }
    if wrong := [option for option, given in meaningless.items() if given]:
        raise HarError(f"the benchmark {name} has no use for {wrong[0]}")
    from har_ros.benchmarks.bench import Bench
    from har_ros.evaluation.tables import figures_text
    from har_ros.parallel import DEFAULT_JOBS
    from har_ros.training.config import TrainingConfig
    from har_ros.training.trainer import checked_method

    module, function = PROTOCOLS[name].rsplit(".", 1)
    config = TrainingConfig(method, effort, seed, pretraining=pretrain)
    if name not in UNTRAINED:
        checked_method(config)
    only_folds, only_classes = (tuple(text.replace(",", " ").split()) for text in (folds, classes))
    with tempfile.TemporaryDirectory() as scratch:
        cache = cache or Path(scratch)
        cache.mkdir(parents=True, exist_ok=True)
        bench = Bench(data, cache, config, jobs or DEFAULT_JOBS, only_folds, pose, only_classes, tuning)
        figures = getattr(importlib.import_module(f"har_ros.benchmarks.{module}"), function)(bench)
    chosen = {"only_folds": folds, "only_classes": classes, "pretrain": pretrain, "pose": pose.replace("movenet", "")}
    chosen["people"] = "tuning" * tuning
    trained = {} if name in UNTRAINED else {"method": method, "effort": effort, "seed": seed}
    figures = {"benchmark": name, **trained, **{key: value for key, value in chosen.items() if value}, **figures}
    print(json.dumps(figures, indent=1) if as_json else figures_text(figures))
