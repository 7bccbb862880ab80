"""`har summary`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from har_ros.cli import options
from har_ros.cli.inputs import InputOptions, with_input_options
from har_ros.errors import HarError


@with_input_options
def summary(
    given: InputOptions,
    sources: Annotated[
        list[Path],
        Argument(metavar="INPUT...", help="Events files (.jsonl), or bags. A recording without /har/events is run."),
    ],
    out: Annotated[Path, Option("--out", "-o", help="The HTML page to write.")] = Path("summary.html"),
    start: Annotated[str, Option(help='When an input without a wall clock began, as in "2027-01-31 08:05".')] = "",
    overwrite: options.Overwrite = False,
    model: options.ModelFolder = None,
    jobs: options.Jobs = None,
) -> None:
    """Make one page for a day: a timeline for each person, the minutes of each activity, and the alarms."""
    from har_ros.evaluation.days import deeds_of, events_of
    from har_ros.evaluation.summary import is_summary, page
    from har_ros.output import whole_file
    from har_ros.parallel import in_parallel
    from har_ros.progress import say
    from har_ros.recordings.wall_clock import unix_time_of

    if start and unix_time_of(start) is None:
        raise HarError(f'--start {start!r} is not a date and a time, such as "2027-01-31 08:05"')
    reading, sources = given.reading(model), list(dict.fromkeys(sources))
    options.refuse_clashes([out], [given.params, *sources])
    with whole_file(out, lambda path: overwrite or is_summary(path)) as draft:
        events = in_parallel("reading", events_of, [(path, reading) for path in sources], jobs)
        deeds = deeds_of(dict(zip(sources, events, strict=True)), unix_time_of(start))
        draft.write_text(page(deeds), encoding="utf-8", errors="replace")
    say(f"wrote {out}")
