"""`har train`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from har_ros.cli import options
from har_ros.errors import HarError

if TYPE_CHECKING:
    from har_ros.models.model import Model
    from har_ros.training.recipe import Recipe


def train(
    out: Annotated[Path, Option("--out", "-o", help="The model folder to write.")],
    sources: Annotated[list[Path] | None, Argument(metavar="[INPUT...]", help="Your own bags or videos.")] = None,
    labels: Annotated[Path | None, Option(help="The labels of a single INPUT. [default: INPUT.csv]")] = None,
    base: Annotated[Path | None, Option(help="The model to add your classes to. [default: the shipped one]")] = None,
    only_mine: Annotated[bool, Option("--only-mine", help="Report your classes instead of the base model's.")] = False,
    data: Annotated[Path | None, Option(help="Instead of INPUT: a folder of the public data sets.")] = None,
    dataset: Annotated[list[str] | None, Option(help="With --data: use only this set; repeat for more.")] = None,
    hold_out: Annotated[list[str] | None, Option(help="With --data: leave folds out, as in utd_mhad:2,4.")] = None,
    method: options.Method = "default",
    pretrain: options.Pretraining = "",
    unlabelled: Annotated[
        list[Path] | None, Option(help="With --pretrain: a bag of wearable data; repeat for more.")
    ] = None,
    effort: options.Effort = 1.0,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    params: options.Params = None,
    colour_topic: options.ColourTopic = "",
    depth_topic: options.DepthTopic = "",
    info_topic: options.InfoTopic = "",
    markers_topic: options.MarkersTopic = "",
    imu_topic: options.ImuTopics = None,
    imu_placement: options.ImuPlacements = None,
) -> None:
    """Teach the model your own classes from labelled recordings, or build one from the public data sets."""
    from har_ros.evaluation.tables import score_text
    from har_ros.parallel import DEFAULT_JOBS, in_parallel
    from har_ros.progress import say
    from har_ros.recognition.channels import PERSON
    from har_ros.recognition.expert import method_class
    from har_ros.models.model import Model, check_replaceable
    from har_ros.recordings.recording import with_labels
    from har_ros.training.lessons import read_lesson, read_unlabelled
    from har_ros.training.recipe import Recipe
    from har_ros.training.teaching import teach_and_score

    if bool(sources) == bool(data):
        raise HarError("give either your own recordings, or --data with the public data sets")
    misplaced = (
        {"--labels": labels, "--base": base, "--only-mine": only_mine}
        if data
        else {"--dataset": dataset, "--hold-out": hold_out, "--pretrain": pretrain}
    )
    if wrong := [name for name, value in misplaced.items() if value]:
        raise HarError(f"{wrong[0]} goes with {'your own recordings' if data else '--data'}")
    if unlabelled and not pretrain:
        raise HarError("--unlabelled goes with --pretrain")
    check_replaceable(out)
    jobs = jobs or DEFAULT_JOBS
    reading = options.reading_from(
        params, (colour_topic, depth_topic, info_topic, markers_topic), (imu_topic, imu_placement)
    )
    recipe = Recipe(method, effort, seed, pretrain, read_unlabelled(unlabelled or [], reading), complete=True)
    if data:
        model = _from_public(data, dataset or [], hold_out or [], recipe, jobs)
    else:
        if PERSON not in method_class(method).sources:
            raise HarError(f"your own classes are learned from skeletons, which the method {method} cannot do")
        model = Model.load(base or "")
        lessons = in_parallel(
            "reading", read_lesson, [(*pair, reading, model.kinds) for pair in with_labels(sources or [], labels)], jobs
        )
        model, score = teach_and_score(model, lessons, recipe, not only_mine, jobs)
        print(f"Cross-validated on your recordings:\n\n{score_text(score)}")
    model.save(out)
    say(f"wrote {out}, with {len(model.labels)} labels")


def _from_public(data: Path, datasets: list[str], hold_out: list[str], recipe: "Recipe", jobs: int) -> "Model":
    from har_ros.training import public

    if not data.is_dir():
        raise HarError(f"--data {data} is not a folder")
    names = [name.lower().replace("-", "_") for name in datasets] or list(public.DATASETS)
    held = [
        (name.replace("-", "_"), fold)
        for name, _, folds in (one.partition(":") for one in hold_out)
        for fold in folds.split(",")
    ]
    if strange := set(names) - public.DATASETS.keys():
        raise HarError(f"there is no data set {min(strange)!r} to train on; choose from {', '.join(public.DATASETS)}")
    loaded = [public.load(name, data, jobs) for name in names]
    if missing := set(held) - {(clip.dataset, clip.fold) for clips in loaded for clip in clips}:
        raise HarError(
            f"--hold-out {':'.join(min(missing))} names no fold of the data; write it as sbu:1 or utd_mhad:2,4. "
            "docs/methods.md lists the folds"
        )
    kept = [[clip for clip in clips if (clip.dataset, clip.fold) not in held] for clips in loaded]
    return public.build(
        [one for clips in kept if clips for one in public.track(clips, jobs)], recipe, jobs=jobs, talk=True
    )
