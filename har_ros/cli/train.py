"""`har train`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from har_ros.cli import options
from har_ros.cli.inputs import InputOptions, with_input_options
from har_ros.errors import HarError


@with_input_options
def train(
    given: InputOptions,
    out: Annotated[Path, Option("--out", "-o", help="The model folder to write.")],
    sources: Annotated[
        list[Path] | None, Argument(metavar="[INPUT...]", help="Your own bags, videos or wearables' CSVs.")
    ] = None,
    labels: Annotated[Path | None, Option(help="The labels of a single INPUT. [default: INPUT.csv]")] = None,
    base: Annotated[Path | None, Option(help="The model to add your classes to. [default: the shipped one]")] = None,
    only_mine: Annotated[bool, Option("--only-mine", help="Report your classes instead of the base model's.")] = False,
    overwrite: options.Overwrite = False,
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
) -> None:
    """Teach the model your own classes from labelled recordings, or build one from the public data sets."""
    from har_ros.evaluation.tables import cost_text, score_text
    from har_ros.models.model import Model, check_replaceable, taught_labels
    from har_ros.parallel import DEFAULT_JOBS, in_parallel
    from har_ros.progress import say
    from har_ros.recordings.recording import with_labels
    from har_ros.sources.skeletons import PERSON
    from har_ros.teaching.config import DEFAULT_METHOD, TrainingConfig
    from har_ros.teaching.cross_validation import teach_and_score
    from har_ros.teaching.labelled_recording import LabelledRecording
    from har_ros.teaching.teach import COST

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
    reading = given.reading()
    config = TrainingConfig(method, effort, seed, jobs - 1, pretrain, complete=True)
    if data or method != DEFAULT_METHOD:  # teaching by the default method needs nothing of the lab
        from har_ros.lab.datasets.unlabelled import read_unlabelled
        from har_ros.lab.training import public
        from har_ros.lab.training.method import with_its_heads
        from har_ros.lab.training.trainer import checked_method

        config = with_its_heads(replace(config, unlabelled=read_unlabelled(unlabelled or [], reading)))
        if PERSON not in checked_method(config).sources and not data:
            raise HarError(f"your own classes are learned from skeletons, which the method {method} cannot do")

    if data:
        options.refuse_to_lose(out, set(), overwrite)
        model = public.build(public.chosen_clips(data, dataset or [], hold_out or [], jobs), config, (), jobs, True)
    else:
        model = Model.load(base or "")
        tasks = [(*pair, reading, model.kinds) for pair in with_labels(sources or [], labels, reading.csv)]
        recordings = in_parallel("reading", LabelledRecording.read, tasks, jobs)
        inherited = taught_labels(base.expanduser()) if base and not only_mine else set()
        taught = {span.label for recording in recordings for span in recording.classes}
        options.refuse_to_lose(out, inherited | taught, overwrite)
        model, score = teach_and_score(model, recordings, config, reading.settings.recognizer, not only_mine, jobs)
        scored = f"Cross-validated on your recordings:\n\n{score_text(score)}"
        print((scored if score.duration_s else "Too few examples to cross-validate.") + cost_text(model.scores[COST]))
    model.save(out)
    say(f"wrote {out}, with {len(model.labels)} labels")
