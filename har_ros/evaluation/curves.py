"""The part of the report that explains each miss and each false event."""

from base64 import b64encode
from html import escape

from har_ros.evaluation.explanations import MARGIN_S, Explanation
from har_ros.labels import LEAVE_BED, ON_FLOOR
from har_ros.observations import Event

WIDTH, HEIGHT, LEFT, TOP = 420, 110, 26, 8
SEEN = 0.5  # of the ticks
STYLE = """
.case { display: flex; flex-wrap: wrap; gap: 0 1.5em; align-items: start }
.case { border-top: 1px solid #dde2e8; padding: .8em 0 } .case div { flex: 1 1 260px }
.case svg { width: 460px; max-width: 100% } .case img { max-width: 100%; max-height: 200px }
.case p { margin: 0 0 .3em; overflow-wrap: anywhere }
.case polyline { fill: none; stroke-width: 2; stroke-linejoin: round }
.own { stroke: #0072b2; color: #0072b2 } .rival { stroke: #b2502a; color: #b2502a }
svg line.threshold { stroke: #1d2530; stroke-dasharray: 4 3 }
"""


def case(one: Explanation) -> str:
    what = one.what
    outcome = ("withdrawn" if what.phase == "withdrawn" else "false") if isinstance(what, Event) else "missed"
    who = "".join(f", person {person}" for person in what.people)
    lines = [
        f'<b class="own">{escape(what.label)}</b> {outcome}, {what.start_s:.1f} to {what.end_s:.1f} s{who}',
        _verdict(one),
    ]
    if one.runner_up:
        lines.append(f'Runner-up: <b class="rival">{escape(one.runner_up)}</b>, up to {max(one.runner_up_curve):.2f}.')
    if one.experts:
        lines.append(
            escape(f"By expert: {', '.join(f'{name} {highest:.2f}' for name, highest in one.experts.items())}.")
        )
    if one.joints_seen:
        unseen = [joint.replace("_", " ") for joint, share in one.joints_seen.items() if share < SEEN]
        lines.append(f"Joints seen: all but {', '.join(unseen)}." if unseen else "Joints seen: all.")
    picture = f'<img alt="The scene" src="data:image/jpeg;base64,{b64encode(one.picture).decode()}">' * bool(
        one.picture
    )
    text = "".join(f"<p>{line}</p>" for line in lines)
    return f'<section class="case">{_chart(one)}<div>{text}</div>{picture}</section>'


def _verdict(one: Explanation) -> str:
    if one.what.label in (ON_FLOOR, LEAVE_BED):
        return "This label follows from where someone is, and has no belief of its own."
    if one.threshold is None:
        return "This label is switched off, or the model lacks it."
    if not one.curve:
        return "No pair was tracked then." if one.what.kind == "interaction" else "Nobody was tracked then."
    figures = f"Its belief reached {max(one.curve):.2f}, and the threshold is {one.threshold:.2f}."
    if isinstance(one.what, Event):
        return figures
    if max(one.curve) >= one.threshold:
        return f"{figures} So it started, but was withdrawn or overlaps the span too little."
    return (
        figures
        + " It was ruled out: the limbs were unseen, nothing moved, or an interaction explained it." * one.was_ruled_out
    )


def _chart(one: Explanation) -> str:
    start_s, end_s = one.what.start_s - MARGIN_S, one.what.end_s + MARGIN_S

    def x(time_s: float) -> float:
        return round(LEFT + WIDTH * (time_s - start_s) / (end_s - start_s), 1)

    def y(belief: float) -> float:
        return round(TOP + HEIGHT * (1 - belief), 1)

    left, right = x(one.what.start_s), x(one.what.end_s)
    parts = [f'<rect class="unscored" x="{left}" y="{TOP}" width="{right - left:.1f}" height="{HEIGHT}" opacity=".6"/>']
    for level, style in ((0, ""), (1, ""), *([] if one.threshold is None else [(one.threshold, "threshold")])):
        parts.append(f'<line class="{style}" x1="{LEFT}" x2="{LEFT + WIDTH}" y1="{y(level)}" y2="{y(level)}"/>')
        parts.append(f'<text x="0" y="{y(level) + 4}">{level:g}</text>')
    for style, curve in (("rival", one.runner_up_curve), ("own", one.curve)):
        points = " ".join(f"{x(time_s)},{y(belief)}" for time_s, belief in zip(one.times_s, curve, strict=True))
        parts.append(f'<polyline class="{style}" points="{points}"/>')
    for at, time_s, anchor in ((left, one.what.start_s, "end"), (right, one.what.end_s, "start")):
        parts.append(f'<text x="{at}" y="{y(0) + 14}" text-anchor="{anchor}">{time_s:.1f} s</text>')
    box = f"0 0 {LEFT + WIDTH + 24} {y(0) + 20}"
    return f'<svg role="img" aria-label="The belief over time" viewBox="{box}">{"".join(parts)}</svg>'
