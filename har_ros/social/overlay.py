"""Draw skeletons, ids, labels and cues over an image."""

from collections.abc import Iterable

import cv2
import numpy as np

from har_ros.lens import Lens
from har_ros.observations import Event, People
from har_ros.skeleton import Array, segments
from har_ros.social.cues import Cues

# Okabe and Ito's palette, which stays distinct for colour-blind eyes, as BGR.
PALETTE = [(0, 159, 230), (233, 180, 86), (115, 158, 0), (66, 228, 240), (167, 121, 204), (0, 94, 213)]
WHITE, DARK = (255, 255, 255), (30, 30, 30)
BLANK_SIZE = (640, 480)
MIN_SIDE_PX, MAX_SIDE_PX = 640, 1280
LINE_PX, RAY_M = 24, 0.7


def colour_of(person: int) -> tuple[int, int, int]:
    return PALETTE[(person - 1) % len(PALETTE)]


def canvas_for(colour: Array | None) -> Array:
    """A copy at a size at which text is readable; a blank when the camera sends only skeletons."""
    if colour is None:
        return np.full((*BLANK_SIZE[::-1], 3), 60, np.uint8)
    factor = np.clip(max(colour.shape), MIN_SIDE_PX, MAX_SIDE_PX) / max(colour.shape)
    return cv2.resize(colour, [max(round(side * factor / 2), 1) * 2 for side in colour.shape[1::-1]])


def draw(
    canvas: Array, people: People | None, cues: list[Cues], open_events: Iterable[Event], clock: str = ""
) -> Array:
    height, width = canvas.shape[:2]
    events = list(open_events)
    if people is not None:
        # Body trackers see wider than the lens that is assumed for images.
        lens = (people.lens or Lens(*BLANK_SIZE, 400, 400, 320, 240)).resized(width, height)
        for person, own_cues in zip(people.people, cues, strict=True):
            optical = people.in_camera(person.joints)
            pixels = lens.project(np.where(optical[:, 2:] > 0.05, optical, np.nan))
            _skeleton(canvas, pixels, colour_of(person.id), 3 if person.visible else 1)
            if own_cues.pointing and ((ray := people.in_camera(ray_of(own_cues)))[:, 2] > 0.05).all():
                start, end = lens.project(ray).clip(-1e4, 1e4).astype(int).tolist()
                cv2.arrowedLine(canvas, start, end, WHITE, 2, cv2.LINE_AA)
            if ((pixels >= 0) & (pixels < (width, height))).all(axis=1).any():
                own = [event.label for event in events if event.people == (person.id,)]
                left, top = float(np.nanmean(pixels[:, 0])) - 12, np.nanmin(pixels[:, 1]) - LINE_PX
                _text(canvas, " ".join([f"#{person.id}", *own, *words_for(own_cues)]), left, top, colour_of(person.id))
    for row, event in enumerate(event for event in events if len(event.people) != 1):
        ids = sorted(event.people, key=lambda person: person != event.actor)
        who = (" + " if event.actor is None else " > ").join(f"#{person}" for person in ids) or " ".join(event.wearers)
        _text(canvas, f"{event.label} {who} ({event.confidence:.0%})", 8, height - 12 - row * LINE_PX, WHITE)
    if clock:
        _text(canvas, clock, 8, 0, WHITE)
    return canvas


def words_for(cues: Cues) -> list[str]:
    """Those that hold, in brackets. Standing goes without saying."""
    flags = {"facing": cues.facing_robot, "approaching": cues.approaching_robot, "reaching": cues.reaching_to_robot}
    flags |= {
        "hand up": cues.hand_raised,
        "pointing": bool(cues.pointing),
        cues.posture: cues.posture in ("sitting", "lying"),
    }
    return [f"({', '.join(name for name, holds in flags.items() if holds)})"] if any(flags.values()) else []


def ray_of(cues: Cues) -> Array:
    """(2, 3): the beginning of their pointing ray."""
    assert cues.pointing is not None
    return cues.pointing[0] + np.array([[0], [RAY_M]]) * cues.pointing[1]


def _skeleton(canvas: Array, pixels: Array, colour: tuple[int, int, int], width_px: int) -> None:
    known = segments(pixels).clip(-1e4, 1e4).astype(np.int32)
    cv2.polylines(canvas, list(known), False, colour, width_px, cv2.LINE_AA)
    for point in np.unique(known.reshape(-1, 2), axis=0).tolist():
        cv2.circle(canvas, point, width_px + 1, colour, -1, cv2.LINE_AA)


def _text(canvas: Array, text: str, left: float, bottom: float, colour: tuple[int, int, int]) -> None:
    (width, height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 0.6, 1)
    x = int(max(min(left, canvas.shape[1] - width - 4), 4))
    y = int(max(min(bottom, canvas.shape[0] - 8), height + 8))
    cv2.rectangle(canvas, (x - 4, y - height - 4), (x + width + 4, y + 6), DARK, -1)
    cv2.putText(canvas, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, 0.6, colour, 1, cv2.LINE_AA)
