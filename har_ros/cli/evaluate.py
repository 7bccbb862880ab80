"""`har evaluate`."""

import json
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from har_ros.cli import options
from har_ros.cli.inputs import InputOptions, with_input_options
from har_ros.errors import HarError


@with_input_options
def evaluate(
    given: InputOptions,
    sources: Annotated[list[Path], Argument(metavar="INPUT...", help="Bags, videos, CSVs, or folders of them.")],
    labels: Annotated[Path | None, Option(help="The ground truth of a single INPUT. [default: INPUT.csv]")] = None,
    report: Annotated[
        Path | None, Option(help="Write one HTML page with timelines, and why each miss happened.")
    ] = None,
    pictures: Annotated[
        bool, Option("--pictures", help="Put a camera image of each miss and false event in the report.")
    ] = False,
    overwrite: options.Overwrite = False,
    as_json: options.AsJson = False,
    recorded: Annotated[bool, Option("--recorded", help="Score the /har/events in the bag, not a new run.")] = False,
    jobs: options.Jobs = None,
    model: options.ModelFolder = None,
    pose: options.Pose = "",
    max_rate: options.MaxRate = None,
) -> None:
    """Score the events in recordings against ground truth."""
    from har_ros.evaluation.provenance import about
    from har_ros.evaluation.recordings import evaluate_recording
    from har_ros.evaluation.report import is_report, page
    from har_ros.evaluation.scoring import Score
    from har_ros.evaluation.tables import score_text
    from har_ros.output import whole_file
    from har_ros.parallel import in_parallel
    from har_ros.progress import say
    from har_ros.recordings.recording import with_labels

    reading = given.reading(model, pose, max_rate)
    if recorded and (max_rate or pose):
        raise HarError("--recorded scores what the robot published, so --max-rate and --pose cannot change it")
    if pictures and (recorded or not report):
        raise HarError("--pictures goes with --report, and not with --recorded")
    pairs = with_labels(sources, labels, reading.csv)
    second_files = [second for path, _ in pairs for second in reading.csv.second_files(path).values()]
    options.refuse_clashes([report], [given.params, *second_files, *(path for pair in pairs for path in pair)])
    with whole_file(report, lambda path: overwrite or is_report(path)) if report else nullcontext() as draft:
        results = in_parallel(
            "evaluating",
            evaluate_recording,
            [(*pair, reading, recorded, bool(report), pictures) for pair in pairs],
            jobs,
        )
        total = Score.total(result.score for result in results)
        if draft:
            made = {"Events": "as the robot published them"} if recorded else about(reading.settings)
            draft.write_text(
                page(results, total, made), encoding="utf-8", errors="replace"
            )  # a file's name may be any bytes
    for warning in (warning for result in results for warning in result.warnings):
        say(warning)
    each = {result.name: result.score.summary() for result in results}
    print(json.dumps(total.summary() | {"recordings": each}, indent=1) if as_json else score_text(total))
