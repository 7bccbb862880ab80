"""One self-contained HTML page: scores, timelines of truth against prediction, and a confusion matrix."""

import math
from collections.abc import Sequence
from html import escape
from pathlib import Path

from har_ros.evaluation import curves
from har_ros.evaluation.recordings import Result
from har_ros.evaluation.scoring import NOTHING, Score
from har_ros.evaluation.tables import CLASS_HEADER, class_rows, headline_rows
from har_ros.observations import Event
from har_ros.recordings.labels import Span

ROW_S = 60  # a timeline wraps after this long; rows with nothing in them are left out
MAX_ROWS = 200  # of labelled time, as a room has days of it. Rows then get longer
WIDTH, MARGIN, LANE = 1040, 70, 22
OPENING = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>har_ros evaluation</title>"""  # every release's reports are known by this
STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1d2530; background: #fff }
body { max-width: 1120px; margin: 2em auto; padding: 0 1em }
h2 { margin-top: 1.8em } h3 { overflow-wrap: anywhere }
table { border-collapse: collapse } td, th { padding: 3px 12px; text-align: right; border-bottom: 1px solid #dde2e8 }
tr > :first-child { text-align: left } .side { display: flex; flex-wrap: wrap; gap: 3em; align-items: start }
.matrix { overflow-x: auto }
.matrix td { text-align: center; padding: 2px 0; min-width: 26px; border: 1px solid #eef1f4 }
.matrix th { font-weight: 400; padding: 2px 4px } .matrix th span { writing-mode: vertical-rl; rotate: 180deg }
svg { width: 100%; display: block } svg text { font-size: 11px; fill: #1d2530 } svg line { stroke: #dde2e8 }
.key span { padding: 2px 10px; margin-right: 6px; border-radius: 3px; white-space: nowrap }
.right { fill: #a6d8f0; background: #a6d8f0 } .false { fill: #f4a582; background: #f4a582 }
.missed { fill: #fbe08a; background: #fbe08a } .unscored { fill: #e3e6ea; background: #e3e6ea }
.withdrawn { fill: #fff; stroke: #b2502a; stroke-dasharray: 3 2; outline: 1px dashed #b2502a }
rect.withdrawn { outline: none }
"""
OUTCOMES = ("right", "false", "missed", "withdrawn", "unscored")


def page(results: list[Result], total: Score, about: dict[str, str]) -> str:
    """`about` says how the events were made."""
    key = "".join(f'<span class="{outcome}">{outcome}</span>' for outcome in OUTCOMES)
    timelines = "".join(f"<h3>{escape(one.name)}: F1 {one.score.f1:.2f}</h3>{_timeline(one)}" for one in results)
    cases = "".join(f"<h3>{escape(one.name)}</h3>{_cases(one)}" for one in results if one.explanations)
    return f"""{OPENING}<style>{STYLE}{curves.STYLE}</style>
<h1>har_ros evaluation</h1>
<p>{"<br>".join(f"<b>{escape(name)}:</b> {escape(text)}" for name, text in about.items())}</p>
<div class="side">{table([], headline_rows(total))}{table(CLASS_HEADER, class_rows(total))}</div>
<h2>Confusion</h2><p>Rows are the truth, and columns are the events that overlapped it.</p>{_matrix(total)}
<h2>Timelines</h2><p class="key">{key} ▾ marks when an event was first published. Point at a bar for its details.</p>
{timelines}
{"<h2>Misses and false events</h2>" * bool(cases)}{cases}</html>
"""


def _cases(result: Result) -> str:
    score, count = result.score, len(result.explanations)
    more = len(score.missed) + len(score.false) + len(score.withdrawn) - count
    return "".join(map(curves.case, result.explanations)) + f"<p>{more} more are not shown.</p>" * bool(more)


def is_report(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(OPENING)) == OPENING.encode()


def table(header: list[str], rows: list[list[str]]) -> str:
    lines = [
        "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row)
        for tag, row in [("th", header), *(("td", row) for row in rows)]
        if row
    ]
    return f"<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"


def _matrix(score: Score) -> str:
    names = [*sorted({name for pair in score.confusion for name in pair} - {NOTHING}), NOTHING]
    lines = ["<th></th>" + "".join(f"<th><span>{escape(name)}</span></th>" for name in names)]
    for truth in names:
        counts = [
            (score.confusion[truth, name], "right" if name == truth else "missed" if name == NOTHING else "false")
            for name in names
        ]
        lines.append(
            f"<th>{escape(truth)}</th>"
            + "".join(f'<td class="{outcome}">{n}</td>' if n else "<td></td>" for n, outcome in counts)
        )
    return f'<div class="matrix"><table>{"".join(f"<tr>{line}</tr>" for line in lines)}</table></div>'


def _timeline(result: Result) -> str:
    score = result.score
    groups: tuple[Sequence[Span | Event], ...] = (
        [one for hit in score.hits for one in hit],
        score.false,
        score.missed,
        score.withdrawn,
    )
    outcomes = {one: outcome for outcome, group in zip(OUTCOMES, groups, strict=False) for one in group}
    row_s = min(
        max(ROW_S, ROW_S * math.ceil(sum(one.end_s - one.start_s for one in result.truth) / ROW_S / MAX_ROWS)),
        max(result.duration_s, 1),
    )
    rows: dict[int, list[Span | Event]] = {}
    bars: list[Span | Event] = [*result.truth, *result.events]
    for bar in bars:
        for number in range(
            int(bar.start_s // row_s), int(max(min(bar.end_s, result.duration_s) - 1e-3, bar.start_s) // row_s) + 1
        ):
            rows.setdefault(number, []).append(bar)
    return (
        "".join(_row(number * row_s, row_s, rows[number], outcomes) for number in sorted(rows))
        or "<p>Nothing happened, and nothing was reported.</p>"
    )


def _row(start_s: float, row_s: float, bars: list[Span | Event], outcomes: dict[Span | Event, str]) -> str:
    def x(time_s: float) -> float:
        return round(MARGIN + WIDTH * min(max((time_s - start_s) / row_s, 0), 1), 1)

    parts, top = [], 16
    for title, kind in (("truth", Span), ("events", Event)):
        parts.append(f'<text x="0" y="{top + 14}">{title}</text>')
        lanes_s = [-math.inf]  # until when each is taken
        for bar in sorted((bar for bar in bars if isinstance(bar, kind)), key=lambda bar: bar.start_s):
            if min(lanes_s) > bar.start_s:
                lanes_s.append(-math.inf)
            lane = next(index for index, until_s in enumerate(lanes_s) if until_s <= bar.start_s)
            lanes_s[lane] = max(bar.end_s, bar.start_s + len(bar.label) * 6.2 * row_s / WIDTH)
            parts.append(_bar(bar, outcomes.get(bar, "unscored"), x(bar.start_s), x(bar.end_s), top + lane * LANE))
            if isinstance(bar, Event) and start_s <= bar.first_seen_s < start_s + row_s:
                parts.append(f'<path d="M{x(bar.first_seen_s) - 4} {top + lane * LANE - 2}h8l-4 6z"/>')
        top += len(lanes_s) * LANE
    step_s = 10 * math.ceil(row_s / ROW_S) if row_s > 30 else 2
    ticks = [
        f'<line x1="{x(s)}" x2="{x(s)}" y1="12" y2="{top}"/><text x="{x(s) + 3}" y="10">{s // 60}:{s % 60:02}</text>'
        for s in range(int(start_s), int(start_s + row_s), step_s)
    ]
    return f'<svg viewBox="0 0 {MARGIN + WIDTH + 50} {top + 12}">{"".join(ticks + parts)}</svg>'


def _bar(bar: Span | Event, outcome: str, left: float, right: float, top: int) -> str:
    details = f"{bar.label}, {bar.start_s:.1f} to {bar.end_s:.1f} s, {outcome}" + "".join(
        f", person {one}" for one in bar.people
    )
    details += f", confidence {bar.confidence:.2f}" if isinstance(bar, Event) else ""
    return (
        f'<g><title>{escape(details)}</title><rect class="{outcome}" x="{left}" y="{top}" '
        f'width="{max(right - left, 2):.1f}" '
        f'height="{LANE - 3}" rx="3"/><text x="{left + 2}" y="{top + 14}">{escape(bar.label)}</text></g>'
    )
