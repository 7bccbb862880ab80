"""Draw skeletons, hands, gaze, groups, labels and cues over an image."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from har_ros import hand
from har_ros.lens import Lens
from har_ros.observations import Event, People, Person
from har_ros.skeleton import Array, Joint, segments
from har_ros.social.cues import Cues
from har_ros.social.engagement import Level
from har_ros.social.scene import Scene

# Okabe and Ito's palette, which stays distinct for colour-blind eyes, as BGR.
PALETTE = [(0, 159, 230), (233, 180, 86), (115, 158, 0), (66, 228, 240), (167, 121, 204), (0, 94, 213)]
WHITE, DARK = (255, 255, 255), (30, 30, 30)
BLANK_SIZE = (640, 480)
MIN_SIDE_PX, MAX_SIDE_PX = 640, 1280
LINE_PX, RAY_M, GAZE_M, HAIR_M = 24, 0.7, 0.3, 0.16


@dataclass(frozen=True)
class Shown:
    """What is drawn of a person, beside their skeleton and their hands."""

    cues: Cues
    gaze: Array | None = None
    looking_at_robot: bool = False
    engagement: Level = Level.UNKNOWN
    group_id: int = 0

    @classmethod
    def of(cls, scene: Scene) -> list["Shown"]:
        return [
            cls(
                cues,
                head.direction if head.from_face else None,
                head.looking_at_robot,
                Level(one.engagement),
                one.group_id,
            )
            for cues, head, one in zip(scene.cues, scene.heads, scene.attention, strict=True)
        ]


def colour_of(person: int) -> tuple[int, int, int]:
    return PALETTE[(person - 1) % len(PALETTE)]


def canvas_for(colour: Array | None) -> Array:
    """A copy at a size at which text is readable; a blank when the camera sends only skeletons."""
    if colour is None:
        return np.full((*BLANK_SIZE[::-1], 3), 60, np.uint8)
    factor = np.clip(max(colour.shape), MIN_SIDE_PX, MAX_SIDE_PX) / max(colour.shape)
    return cv2.resize(colour, [max(round(side * factor / 2), 1) * 2 for side in colour.shape[1::-1]])


def draw(
    canvas: Array, people: People | None, shown: list[Shown], open_events: Iterable[Event], clock: str = ""
) -> Array:
    height, width = canvas.shape[:2]
    events = list(open_events)
    if people is not None:
        # Body trackers see wider than the lens that is assumed for images.
        lens = (people.lens or Lens(*BLANK_SIZE, 400, 400, 320, 240)).resized(width, height)
        _lines(canvas, _pixels(group_lines(people, shown), people, lens), WHITE, 1)
        for person, own in zip(people.people, shown, strict=True):
            _person(
                canvas, person, own, people, lens, [event.label for event in events if event.people == (person.id,)]
            )
    for row, event in enumerate(event for event in events if len(event.people) != 1):
        ids = sorted(event.people, key=lambda person: person != event.actor)
        who = (" + " if event.actor is None else " > ").join(f"#{person}" for person in ids) or " ".join(event.wearers)
        _text(canvas, f"{event.label} {who} ({event.confidence:.0%})", 8, height - 12 - row * LINE_PX, WHITE)
    if clock:
        _text(canvas, clock, 8, 0, WHITE)
    return canvas


def words_for(person: Person, shown: Shown) -> list[str]:
    """Those that hold, in brackets. Standing goes without saying."""
    cues = shown.cues
    flags = {
        shown.engagement.name.lower(): shown.engagement > Level.DISENGAGED,
        "looking": shown.looking_at_robot,
        "approaching": cues.approaching_robot,
        "reaching": cues.reaching_to_robot,
        "hand up": cues.hand_raised,
        "pointing": bool(cues.pointing),
        cues.posture: cues.posture in ("sitting", "lying"),
        f"group {shown.group_id}": bool(shown.group_id),
    }
    flags |= {one.shape.replace("_", " "): one.shape != "other" for one in person.hands if one}
    return [f"({', '.join(name for name, holds in flags.items() if holds)})"] if any(flags.values()) else []


def rays_of(person: Person, shown: Shown) -> Array:
    """(N, 2, 3): the beginnings of their pointing ray and of their gaze."""
    rays = [(shown.cues.pointing[0], RAY_M * shown.cues.pointing[1])] if shown.cues.pointing else []
    rays += [] if shown.gaze is None else [(person.joints[Joint.HEAD], GAZE_M * shown.gaze)]
    lines = np.array(rays).reshape(-1, 2, 3).cumsum(axis=1)
    return lines[~np.isnan(lines).any(axis=(1, 2))]


def hand_lines(person: Person) -> Array:
    """(N, 2, 3)."""
    return np.array([one.points[hand.BONES] for one in person.hands if one]).reshape(-1, 2, 3)


def group_lines(people: People, shown: list[Shown]) -> Array:
    """(N, 2, 3): from each member of a group to its middle."""
    places, groups = np.array([one.position for one in people.people]), np.array([one.group_id for one in shown])
    lines = [
        (place, places[groups == group].mean(axis=0)) for place, group in zip(places, groups, strict=True) if group
    ]
    return np.array(lines).reshape(-1, 2, 3)


def _person(canvas: Array, person: Person, shown: Shown, people: People, lens: Lens, labels: list[str]) -> None:
    colour, pixels = colour_of(person.id), _pixels(person.joints, people, lens)
    _lines(canvas, segments(pixels), colour, 3 if person.visible else 1)
    _lines(canvas, _pixels(hand_lines(person), people, lens), WHITE, 1)
    for ray in _pixels(rays_of(person, shown), people, lens):
        if not np.isnan(ray).any():
            start, end = ray.clip(-1e4, 1e4).astype(int).tolist()
            cv2.arrowedLine(canvas, start, end, WHITE, 2, cv2.LINE_AA)
    if ((pixels >= 0) & (pixels < canvas.shape[1::-1])).all(axis=1).any():
        # Above the head or, where there is no room, on the chest: never on the face.
        px_per_m = lens.fy / max(people.in_camera(person.position)[2], 0.1)
        bottom = np.nanmin(pixels[: Joint.LEFT_ELBOW, 1], initial=len(canvas)) - HAIR_M * px_per_m - 6
        bottom = bottom if bottom > LINE_PX else np.nanmax(pixels[: Joint.LEFT_ELBOW, 1], initial=0) + 2 * LINE_PX
        _text(
            canvas,
            " ".join([f"#{person.id}", *labels, *words_for(person, shown)]),
            float(np.nanmean(pixels[:, 0])) - 12,
            bottom,
            colour,
        )


def _pixels(points: Array, people: People, lens: Lens) -> Array:
    """NaN behind the camera."""
    optical = people.in_camera(points)
    return lens.project(np.where(optical[..., 2:] > 0.05, optical, np.nan))


def _lines(canvas: Array, lines: Array, colour: tuple[int, int, int], width_px: int) -> None:
    known = lines[~np.isnan(lines).any(axis=(1, 2))].clip(-1e4, 1e4).astype(np.int32)
    cv2.polylines(canvas, list(known), False, colour, width_px, cv2.LINE_AA)
    for point in np.unique(known.reshape(-1, 2), axis=0).tolist():
        cv2.circle(canvas, point, width_px + 1, colour, -1, cv2.LINE_AA)


def _text(canvas: Array, text: str, left: float, bottom: float, colour: tuple[int, int, int]) -> None:
    (width, height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 0.6, 1)
    x = int(max(min(left, canvas.shape[1] - width - 4), 4))
    y = int(max(min(bottom, canvas.shape[0] - 8), height + 8))
    cv2.rectangle(canvas, (x - 4, y - height - 4), (x + width + 4, y + 6), DARK, -1)
    cv2.putText(canvas, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, 0.6, colour, 1, cv2.LINE_AA)
