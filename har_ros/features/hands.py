"""What a person's two hands are doing. A reading is (2, WIDTH) numbers, and a hand that is not seen is NaN."""

import numpy as np

from har_ros.features.geometry import neck, unit
from har_ros.hand import KNUCKLES, POINT_COUNT, SHAPES, TIPS, WRIST, Hand, outline
from har_ros.observations import People, Person
from har_ros.skeleton import WRISTS, Array, Joint, length

# The columns. Positions are metres from the neck, to the right and up as the camera sees them.
IS_HIGHER, RELAXED, FACING, UPRIGHT, ABOVE_HEAD, REACH = range(6)
TIP, BASE = slice(6, 8), slice(8, 10)  # of the fingers; the wrist
SHAPE = slice(10, 10 + len(SHAPES))
OUTLINE = slice(SHAPE.stop, SHAPE.stop + 2 * POINT_COUNT)  # as of a right hand
WIDTH = OUTLINE.stop

SIGNS = ("palm", "index", "thumb_up", "thumb_down", "waving", "beckoning")
WINDOW_TICKS, HELD_TICKS, PALM_TICKS, LATELY_TICKS = 18, 4, 6, 6
STILL_M, SWING_M, CURL = 0.06, 0.05, 0.3  # the last is in palm lengths
SWEEP_M = 0.05  # a tick: someone who points may follow something
STROKES = 3  # there, back, and there again
TOWARDS = 0.35  # the cosine at which a palm faces the camera, or fingers point up
STRAIGHT_UP = 0.8
HEAD_M = 0.2  # above the neck
TILT_RAD = 0.5  # a hand that is tilted further than this has another outline


def reading_of(person: Person, people: People) -> Array:
    reading, joints = np.full((2, WIDTH), np.nan, np.float32), people.upright(person.joints)
    heights_m = np.nan_to_num(joints[WRISTS, 2], nan=-np.inf)
    reading[:, IS_HIGHER] = heights_m == heights_m.max()
    for side, hand in enumerate(person.hands):
        if hand:
            reading[side, 1:] = _described(hand, side, joints, people)
    return reading


def _described(hand: Hand, side: int, joints: Array, people: People) -> Array:
    points, origin = people.upright(hand.points), neck(joints)
    ahead = unit(points[WRIST] - people.camera_position)
    right = unit(np.cross(ahead, (0, 0, 1)))
    seen = (points - origin) @ np.column_stack([right, np.cross(right, ahead)])
    # A knuckle does not move as its finger curls. One finger may beckon alone, so the first two count.
    reach = length(points[TIPS[:2]] - points[WRIST]).mean() / (
        length(points[KNUCKLES[:2]] - points[WRIST]).mean() + 1e-6
    )
    above_head_m = points[WRIST, 2] - np.fmax(joints[Joint.HEAD, 2], origin[2] + HEAD_M)
    upright = unit(seen[KNUCKLES].mean(axis=0) - seen[WRIST])[1]
    numbers = [hand.relaxed, -people.upright(hand.palm) @ ahead, upright, above_head_m, reach]
    shown = outline(seen * (2 * side - 1, 1))
    return np.concatenate([numbers, seen[TIPS].mean(axis=0), seen[WRIST], hand.shapes, shown.ravel()])


def signs_of(ticks: Array) -> Array:
    """How likely each of SIGNS is, for one hand's (WINDOW_TICKS, WIDTH) readings."""
    seen = ticks[~np.isnan(ticks[:, RELAXED])]
    if np.isnan(ticks[-LATELY_TICKS // 2 :, RELAXED]).all():
        return np.zeros(len(SIGNS))
    is_open, _, index, up, down, _ = seen[:, SHAPE].T
    shows_palm = np.median(seen[:, FACING]) > TOWARDS and np.median(seen[:, UPRIGHT]) > TOWARDS
    swings, curls = _strokes(seen[:, TIP][:, 0], SWING_M), _strokes(seen[:, REACH], CURL)
    openness = np.sort(is_open)[-2:].mean()
    # Fingers that flap behind a palm wave goodbye. With the palm turned away or up, they beckon.
    waving = openness * (shows_palm and max(swings, curls) >= STROKES)
    beckoning = max(openness, np.sort(index)[-2:].mean()) * (np.median(seen[:, FACING]) < 0 and curls >= STROKES)
    is_busy = max(swings, curls) >= STROKES
    is_low = seen[-1, ABOVE_HEAD] < 0 or seen[-1, UPRIGHT] < STRAIGHT_UP  # or it is a raised hand, whatever its shape
    palm = held(ticks, is_open * (seen[:, FACING] > TOWARDS) * (seen[:, UPRIGHT] > TOWARDS), PALM_TICKS) * is_low
    steady = [palm, held(ticks, index, m_per_tick=SWEEP_M) * is_low, held(ticks, up), held(ticks, down)]
    return np.array([*np.multiply(steady, not is_busy), waving, beckoning])


def held(ticks: Array, chances: Array, count: int = HELD_TICKS, m_per_tick: float = STILL_M / HELD_TICKS) -> float:
    """The least of the last `count` chances, if the hand was seen and kept that still for all of them."""
    return float(chances[-count:].min()) if length(np.ptp(ticks[-count:, TIP], axis=0)) < count * m_per_tick else 0.0


def _strokes(path: Array, least: float) -> int:
    """How often a path went at least that far, in turn one way and the other. Zero if it has lately stayed put."""
    if np.ptp(path[-LATELY_TICKS:]) < least / 2:
        return 0
    low, high, way, count = path[0], path[0], 0, 0
    for value in path.tolist():
        low, high = min(low, value), max(high, value)
        if way <= 0 and value - low > least:
            way, count, high = 1, count + 1, value
        elif way >= 0 and high - value > least:
            way, count, low = -1, count + 1, value
    return count


def outline_gaps(readings: Array, outlines: Array) -> Array:
    """(N,): how far each of (N, WIDTH) readings is from the nearest of (M, 42) outlines, whatever its tilt."""
    own, others = (one.reshape(len(one), POINT_COUNT, 2) @ (1, 1j) for one in (readings[:, OUTLINE], outlines))
    own, others = (one - one.mean(axis=1, keepdims=True) for one in (own, others))
    own, others = (one / one.std(axis=1, keepdims=True).clip(min=1e-9) for one in (own, others))
    fits = own @ others.conj().T / POINT_COUNT
    likeness = np.abs(fits) * np.cos(np.maximum(np.abs(np.angle(fits)) - TILT_RAD, 0))
    return np.sqrt(np.maximum(1 - np.maximum(likeness.max(axis=1), 0) ** 2, 0))
