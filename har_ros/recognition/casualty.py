"""One person who has fallen or was found lying, and what is known of whether they are still on the floor."""

import math
from dataclasses import dataclass, field

from har_ros.features.sequences import TICK_S
from har_ros.observations import Crop, Event, People
from har_ros.recognition.places import is_resting
from har_ros.recognition.rising import FeltRising, SeenRising
from har_ros.recognition.vacancy import Place
from har_ros.skeleton import TORSO, Array, centre
from har_ros.sources.catalogue import Histories
from har_ros.sources.crops import apart_m

LYING_S, RISING_S = 1.5, 0.8
SETTLING_S = 4.0  # after a fall, in which they may still be on their way down
FRESH_CROP_S, LIKELY, SURE = 2.5, 0.5, 0.85


@dataclass(eq=False)
class Casualty:
    known_s: float  # when a sensor last told whether they are down
    person: int | None = None
    wearers: tuple[str, ...] = ()
    events: dict[str, Event] = field(default_factory=dict)  # the open ones, by label
    fell_s: float = -math.inf
    down_s: float = 0.0  # for how long they have seemed to be down; negative: up
    watched_s: float = 0.0  # since they fell, without the time in which every sensor was silent
    place: Place | None = None
    seen: SeenRising | None = None
    felt: FeltRising | None = None
    is_told_by_camera: bool = False  # whatever was last known
    is_by_image: bool = False  # only the image model found them
    spot: Array | None = None  # where it did, in the frame of the people
    reach_m: float = 0.0  # how far from that spot they may be

    @property
    def position(self) -> Array | None:
        """In the frame of the people."""
        return centre(self.place.joints, TORSO) if self.place else self.spot

    def is_in(self, crop: Crop, frame: People) -> bool:
        return self.position is not None and bool(
            apart_m(crop.positions[0], frame.in_camera(self.position)) < crop.reach_m
        )

    @property
    def is_lying(self) -> bool:
        return self.down_s >= LYING_S

    @property
    def is_seen_up(self) -> bool:
        """A wearable that is upright again may be sitting on the floor, and an empty place tells nothing of them."""
        return self.down_s < 0 and self.is_told_by_camera

    @property
    def has_left(self) -> bool:
        """They were seen or felt to be up, or their place is seen empty."""
        return self.down_s < -RISING_S or bool(self.place and self.place.is_empty)

    def follow(self, histories: Histories) -> None:
        """Not knowing changes nothing, except that someone who falls out of sight is taken to be down."""
        self.watched_s += TICK_S
        is_seen_up, is_shown_up = self._is_seen_up(histories), self._is_shown_up(histories)
        is_up = is_seen_up if is_shown_up is None else is_shown_up
        is_up = True if is_up is not None and is_resting(self.person, histories.people.frame) else is_up
        by_camera = is_up is not None
        if is_up is None and self.felt:
            is_up = self.felt.is_up(histories.wearables.worn_by(self.wearers))
        if is_up is not None:
            self.known_s, self.is_told_by_camera = histories.clock.stamp_s, by_camera and bool(self.person)
        elif self.place and self.down_s >= 0:
            is_up = False
        if is_up is not None:
            self.down_s = min(self.down_s, 0) - TICK_S if is_up else max(self.down_s, 0) + TICK_S

    def _is_shown_up(self, histories: Histories) -> bool | None:
        """By their own crop, or that of a patch around them. It overrules a skeleton whose height is not measured."""
        if (frame := histories.people.frame) is None or (self.person and is_measured(histories, self.person)):
            return None
        fresh = [
            (ids, crop)
            for ids, crop in histories.crops.placed
            if crop.kind in ("body", "patch") and crop.age_s < min(FRESH_CROP_S, self.watched_s)
        ]
        own = [crop for ids, crop in fresh if ids == (self.person,)]
        crops = own or [crop for ids, crop in fresh if not ids and self.is_in(crop, frame)]
        if any(crop.shows("lying", "sitting") > LIKELY for crop in crops):
            return False
        # The image may miss someone whom a skeleton showed to fall, so it takes back only what it said itself.
        risen = ("on_furniture", "other") if self.is_by_image else ("on_furniture",)
        return any(crop.shows(*risen) > SURE for crop in (crops if self.is_by_image else own)) or None

    def _is_seen_up(self, histories: Histories) -> bool | None:
        if not self.person or self.person not in histories.people or (frame := histories.people.frame) is None:
            return None
        poses = histories.people[self.person]
        joints, has_depth = poses[-1]["joints"] @ frame.axes, not poses[-1]["no_depth"]
        self.place, self.seen = self.place or Place(joints, has_depth), self.seen or SeenRising(poses, frame)
        if poses[-1]["hidden"] > 0.5:
            return None
        self.place.seen(joints, has_depth)
        return self.seen.is_up(poses[-1], frame)


def is_measured(histories: Histories, person: int) -> bool:
    """Whether depth shows how high above the floor they are."""
    frame, poses = histories.people.frame, histories.people.get(person)
    is_seen = poses is not None and poses[-1]["hidden"] < 0.5 and not poses[-1]["no_depth"]
    return bool(is_seen and frame and frame.ground.floor is not None)
