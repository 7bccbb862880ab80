"""One self-contained HTML page for a day: a timeline for each person, the minutes of each activity, and the alarms."""

import math
from collections import Counter, defaultdict
from dataclasses import replace
from datetime import date, datetime, timedelta
from html import escape
from pathlib import Path

from har_ros.evaluation.days import Deed, alarms_in, by_day, minutes_of
from har_ros.evaluation.report import STYLE, table
from har_ros.labels import FALL, ON_FLOOR

OPENING = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>har_ros summary</title>"""
WIDTH, MARGIN, RIGHT, LANE = 860, 130, 120, 18
STEPS_S = (5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200)  # between the clock's marks
OWN_STYLE = """
.deed { fill: #0072b2 } .alarm { fill: #d55e00 } .wide { overflow-x: auto } .wide svg { min-width: 760px }
"""


def page(deeds: list[Deed]) -> str:
    days = "".join(_day(*one) for one in by_day(deeds).items()) or "<p>Nothing happened.</p>"
    zone = escape(datetime.now().astimezone().tzname() or "")
    return (
        f"{OPENING}<style>{STYLE}{OWN_STYLE}</style>\n<h1>har_ros summary</h1><p>Times are {zone}.</p>\n{days}</html>\n"
    )


def is_summary(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(OPENING)) == OPENING.encode()


def _day(day: date, deeds: list[Deed]) -> str:
    lanes: dict[str, dict[str, list[Deed]]] = defaultdict(lambda: defaultdict(list))
    by_label: dict[str, list[list[Deed]]] = defaultdict(list)
    for deed in deeds:
        lanes[deed.who][deed.label].append(deed)
    for label, own in (lane for person in lanes.values() for lane in person.items()):
        by_label[label].append(own)
    times = Counter(label for label, _, _ in {(one.label, one.start_s, one.end_s) for one in deeds})  # a hug is one
    totals = sorted(((sum(map(minutes_of, own)), label) for label, own in by_label.items()), reverse=True)
    minutes = table(
        ["activity", "minutes", "times"], [[label, f"{total:.1f}", str(times[label])] for total, label in totals]
    )
    span_s = deeds[0].start_s, max(deeds[0].start_s + 10, *(one.end_s for one in deeds))
    timelines = "".join(f"<h3>{escape(who)}</h3>{_timeline(own, *span_s)}" for who, own in lanes.items())
    return f"""<h2>{day:%A}, {day.isoformat()}</h2>
<div class="side"><div><h3>Alarms</h3>{_alarms(deeds)}</div>
<div><h3>Everyone together</h3>{minutes}</div></div>{timelines}
"""


def _alarms(deeds: list[Deed]) -> str:
    rows = [
        [
            own[0].who,
            _clock(own[0].start_s),
            "fell" if own[0].label == FALL else "was found on the floor",
            ", ".join(dict.fromkeys(area for one in own for area in one.areas)),
            f"{minutes_of([one for one in own if one.label == ON_FLOOR]):.1f}",
        ]
        for own in alarms_in(deeds)
    ]
    return table(["who", "when", "what", "where", "minutes on the floor"], rows) if rows else "<p>None.</p>"


def _timeline(lanes: dict[str, list[Deed]], start_s: float, end_s: float) -> str:
    def x(time_s: float) -> float:
        return round(MARGIN + WIDTH * (time_s - start_s) / (end_s - start_s), 1)

    step_s, bottom = (
        next((one for one in STEPS_S if (end_s - start_s) / one <= 12), STEPS_S[-1]),
        16 + LANE * len(lanes),
    )
    zone_s = (datetime.fromtimestamp(start_s).astimezone().utcoffset() or timedelta()).total_seconds()
    marks_s = (
        number * step_s - zone_s
        for number in range(math.ceil((start_s + zone_s) / step_s), int((end_s + zone_s) / step_s) + 1)
    )
    parts = [
        f'<line x1="{x(s)}" x2="{x(s)}" y1="12" y2="{bottom}"/>'
        f'<text x="{x(s) + 3}" y="10">{_clock(s)[: 8 if step_s < 60 else 5]}</text>'
        for s in marks_s
    ]
    for number, (label, own) in enumerate(sorted(lanes.items())):
        top, style = 16 + LANE * number, "alarm" if label in (FALL, ON_FLOOR) else "deed"
        parts.append(f'<text x="0" y="{top + 11}">{escape(label[:20])}</text>')
        parts.append(f'<text x="{MARGIN + WIDTH + 8}" y="{top + 11}">{minutes_of(own):.1f} min</text>')
        for one in _joined(own, (end_s - start_s) / WIDTH):
            details = escape(
                f"{label}, {_clock(one.start_s)} to {_clock(one.end_s)}" + "".join(f", {area}" for area in one.areas)
            )
            size = f'x="{x(one.start_s)}" y="{top}" '
            size += f'width="{max(x(one.end_s) - x(one.start_s), 2):.1f}" height="{LANE - 4}"'
            parts.append(f'<rect class="{style}" {size}><title>{details}</title></rect>')
    return f'<div class="wide"><svg viewBox="0 0 {MARGIN + WIDTH + RIGHT} {bottom + 4}">{"".join(parts)}</svg></div>'


def _joined(deeds: list[Deed], pixel_s: float) -> list[Deed]:
    """Those less than a pixel apart are drawn as one, so that a busy day makes no larger a page."""
    joined = deeds[:1]
    for one in deeds[1:]:
        if one.start_s - joined[-1].end_s < pixel_s:
            joined[-1] = replace(joined[-1], end_s=max(joined[-1].end_s, one.end_s))
        else:
            joined.append(one)
    return joined


def _clock(time_s: float) -> str:
    return f"{datetime.fromtimestamp(time_s):%H:%M:%S}"
