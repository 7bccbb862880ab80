"""What is known about each label. Training copies this table into the manifest, and the recognizer reads it there."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from har_ros.observations import IDLE, UNKNOWN, Kind
from har_ros.skeleton import ANKLES, KNEES, WRISTS, Array

ALL = "all"  # in `enabled_labels`: every label of the model
FALL, ON_FLOOR = "fall", "on_floor"  # the recognizer follows these apart from all others
LEAVE_BED = "leave_bed"  # it comes from an area, and not from a model
LIMBS = {"hands": WRISTS, "legs": KNEES + ANKLES}
Tier = Literal["gesture", "activity", "movement", "described", "room"]  # interactions all share the first


@dataclass(frozen=True)
class Label:
    kind: Kind
    on_by_default: bool = True
    is_fight: bool = False  # it needs `fight_belief` to start, not `start_belief`
    tier: Tier = "gesture"  # a subject has at most one open event in each
    needs: Literal["", "hands", "legs"] = ""  # the camera never reports it while these are out of view
    mirror: str = ""  # the label of its mirror image, where that is another
    # A `repeated` activity goes on for as long as someone likes, and a `held` one even when they keep still.
    duration: Literal["brief", "repeated", "held"] = "brief"
    actor: Literal["", "mover", "hands", "legs"] = ""  # of a pair: who travels further, or who thrusts these limbs
    silences: tuple[str, ...] = ()  # labels that those who take part in it cannot have just afterwards
    silences_actions: bool = False  # of those who take part in it
    is_signal: bool = False  # a gesture that is meant for someone, who may be the robot
    halts: bool = False  # a signal that tells the robot to stay away, where the others call it
    answers: bool = False  # a signal that replies to the robot, and neither calls nor halts it
    hand_sign: str = ""  # one of `features.hands.SIGNS`, or `taught`: a hand that does this shows the label by itself
    hand_shapes: tuple[str, ...] = ()  # a lifted hand of any other shape speaks against it. Empty: any will do
    phrase: str = ""  # the words by which the image model knows it
    travels: bool = False  # a camera that moves without TF would fake it, so it is then withheld

    @property
    def odds_group(self) -> str:
        """Fights are apart from their tier, since they split their belief between them."""
        return "fight" if self.is_fight else self.tier

    @classmethod
    def plain(cls, kind: Kind) -> "Label":
        """For a label that the table does not know, such as a user's own."""
        return cls(kind, silences_actions=kind == "interaction")

    @classmethod
    def described(cls, phrase: str, on_by_default: bool = True) -> "Label":
        return cls("action", on_by_default, tier="described", duration="repeated", phrase=phrase)


@dataclass(frozen=True)
class Roles:
    """What a model's labels mean to a planner."""

    signals: tuple[str, ...] = ()
    halts: tuple[str, ...] = ()
    answers: tuple[str, ...] = ()
    fights: tuple[str, ...] = ()

    @classmethod
    def of(cls, labels: Mapping[str, Label]) -> "Roles":
        flags = ("is_signal", "halts", "answers", "is_fight")
        return cls(*(tuple(name for name, label in labels.items() if getattr(label, flag)) for flag in flags))


_ACTION, _MUTUAL = Label.plain("action"), Label.plain("interaction")
_GESTURE = replace(_ACTION, needs="hands")
_SIGNAL = replace(_GESTURE, is_signal=True)
_MOVEMENT = replace(_ACTION, tier="movement")
_EXTRA = replace(_ACTION, on_by_default=False)
_MOVING = Label("interaction", actor="mover", travels=True)
_FIGHT = replace(_MUTUAL, is_fight=True, silences=("approach", "depart"))  # being thrown back is not departing

LABELS = {
    "approach": _MOVING,
    "depart": _MOVING,
    "exchange": _MUTUAL,
    "handshake": replace(_MUTUAL, duration="held"),
    "hug": replace(_MUTUAL, duration="held"),
    "kick": replace(_FIGHT, needs="legs", actor="legs"),
    "punch": replace(_FIGHT, needs="hands", actor="hands"),
    "push": replace(_FIGHT, needs="hands", actor="hands"),
    "wave": replace(_SIGNAL, duration="repeated", hand_sign="waving", hand_shapes=("open", "other")),
    "beckon": replace(_SIGNAL, duration="repeated", hand_sign="beckoning"),
    "stop": replace(_SIGNAL, duration="held", halts=True, hand_sign="palm", hand_shapes=("open",)),
    "raise_hand": replace(_SIGNAL, duration="held"),
    "point": replace(_GESTURE, duration="held", hand_sign="index", hand_shapes=("index", "fist", "other")),
    "offer": replace(_SIGNAL, duration="held", hand_shapes=("open", "other")),
    "thumbs_up": replace(_SIGNAL, duration="held", answers=True, hand_sign="thumb_up"),
    "thumbs_down": replace(_SIGNAL, duration="held", answers=True, hand_sign="thumb_down"),
    "clap": replace(_GESTURE, duration="repeated"),
    "drink": replace(_GESTURE, tier="activity"),
    "phone": replace(_GESTURE, tier="activity", duration="held"),
    "walk": replace(_MOVEMENT, duration="repeated", travels=True),
    "jog": replace(_MOVEMENT, duration="repeated", travels=True),
    "sit_down": _MOVEMENT,
    "stand_up": _MOVEMENT,
    "bend": _MOVEMENT,
    FALL: _ACTION,
    ON_FLOOR: replace(_ACTION, duration="held"),
    "arm_curl": replace(_EXTRA, duration="repeated"),
    "baseball_swing": _EXTRA,
    "basketball_shoot": _EXTRA,
    "bowling": _EXTRA,
    "boxing": replace(_EXTRA, duration="repeated"),
    "catch": _EXTRA,
    "cross_arms": _EXTRA,
    "draw_circle_ccw": replace(_EXTRA, mirror="draw_circle_cw"),
    "draw_circle_cw": replace(_EXTRA, mirror="draw_circle_ccw"),
    "draw_triangle": _EXTRA,
    "draw_x": _EXTRA,
    "knock": replace(_EXTRA, duration="repeated"),
    "lunge": _EXTRA,
    "pickup_throw": _EXTRA,
    "squat": _EXTRA,
    "swipe_left": replace(_EXTRA, mirror="swipe_right"),
    "swipe_right": replace(_EXTRA, mirror="swipe_left"),
    "tennis_serve": _EXTRA,
    "tennis_swing": _EXTRA,
    "throw": _EXTRA,
    "two_hand_push": _EXTRA,
}
ON_FOOT = tuple(name for name, label in LABELS.items() if label.actor == "mover")
FIGHTS = Roles.of(LABELS).fights


def label_of(name: str, kind: Kind) -> Label:
    return LABELS[name] if name in LABELS and LABELS[name].kind == kind else Label.plain(kind)


def is_named(labels: Sequence[str]) -> Array:
    """Which of `labels` are activities, and not idle or unknown."""
    return ~np.isin(labels, [IDLE, UNKNOWN])
