"""What the stages pass to each other. What travels between nodes has a twin in `msg/`.

`stamp_s` is the sensor's time; `received_s` is when the input reached us (the node's clock, or a bag's
log time). Positions are metres, in the camera's optical frame unless said otherwise. An unknown joint is NaN.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from har_ros.areas import Area
from har_ros.hand import NO_HANDS, Hands
from har_ros.lens import Lens
from har_ros.scores import ScoreThresholds
from har_ros.skeleton import TORSO, Array, length

Kind = Literal["action", "interaction"]
KINDS: tuple[Kind, ...] = ("action", "interaction")
Phase = Literal["started", "ended", "withdrawn"]
# Around one person, their head and hands, two who touch, or a part of the view that has changed and has no skeleton.
CropKind = Literal["body", "hands", "pair", "patch"]
CROP_STATES = ("other", "lying", "sitting", "on_furniture", "picture")  # lying and sitting are on the floor
IDLE, UNKNOWN, IGNORE = "idle", "unknown", "ignore"
CAMERA = "camera"
IMU_RATE_HZ = 50
MAX_PEOPLE = 50
MAX_BATCH_S = 15.0  # a wearable may send its samples this seldom, or this late
MAX_READING = 1e6
EMBEDDING_WIDTH = 768  # of the image model
CLOTHING_PARTS = ("trunk", "thighs", "upper arms", "forearms", "shins")
LEVEL_UP = np.array([0.0, -1, 0])  # in the optical frame of a level camera


@dataclass(frozen=True)
class Frame:
    stamp_s: float
    received_s: float
    colour: Array  # (H, W, 3) uint8, BGR
    depth_m: Array | None = None  # (H, W) float32, registered to colour, NaN where invalid
    lens: Lens | None = None
    channel: Array | None = None  # (H, W) uint8, the HSI channel that silhouettes and descriptors use
    frame_id: str = ""
    detail: Array | None = None  # `colour` before it was shrunk, for hands


@dataclass(frozen=True)
class Body:
    joints: Array  # (13, 3)
    confidence: Array  # (13,), 0 to 1
    has_depth: bool = True  # False: depths are guessed from the pose, for someone of average size
    source_id: int | None = None  # the camera's own body tracker's id
    clothing: Array | None = None  # (5, 3): the colour of each of CLOTHING_PARTS, 0 to 1, NaN where unseen
    # For `confidence`. None: another tracker has decided that this is a person.
    score_thresholds: ScoreThresholds | None = None
    hands: Hands = NO_HANDS
    gaze: Array | None = None  # (3,): the unit direction of the head, where a face shows it


@dataclass(frozen=True)
class View:
    """What a frame shows beside its bodies. A plane is its upward unit normal, then the origin's height above it."""

    was_searched: bool = True  # False: nobody looked for bodies in it, so people carry on as they were
    camera_moves: bool = False  # judging by the background
    floor: Array | None = None  # (4,) plane
    edge_angle_rad: float | None = None  # of the room's verticals in the image, but for quarter turns


@dataclass(frozen=True)
class Ground:
    """Gravity and the floor, in the camera's optical frame."""

    up: Array = field(default_factory=LEVEL_UP.copy)
    floor: Array | None = None  # (4,) plane
    source: str = "assumed"  # of `up`: tf, depth, people or assumed
    camera_moves: bool = False  # and no TF says how, so people seem to travel when they do not

    @cached_property
    def axes(self) -> Array:
        """(3, 3): forward, left and up, as rows. Forward is where the camera looks."""
        x, y, z = up = self.up
        left = np.array([y, -x, 0]) if abs(z) < 0.99 else np.array([-1, 0, 0]) + x * up
        left /= length(left)
        return np.array([left[[1, 2, 0]] * up[[2, 0, 1]] - left[[2, 0, 1]] * up[[1, 2, 0]], left, up])


@dataclass(frozen=True)
class Bodies:
    stamp_s: float
    received_s: float
    bodies: list[Body]
    lens: Lens | None = None  # of the image they were found in
    frame_id: str = ""
    after_cut: bool = False  # the view changed at once, so nobody carries over from the frame before
    view: View = View()


@dataclass(frozen=True)
class Appearance:
    """How the people in one frame look. Positions are shares of the image's width and height."""

    stamp_s: float
    received_s: float
    silhouettes: Array  # (h, w) uint8, 255 on people
    flow: Array  # (h, w, 2) float32: motion on the silhouettes, in image heights a second
    brisk_at: Array  # (N, 2) float32
    brisk: Array  # (N, 64) uint8
    sift_at: Array  # (M, 2) float32
    sift: Array  # (M, 128) uint8
    has_skeletons: bool  # False: the silhouettes are whatever moves


@dataclass(frozen=True)
class Thumbnail:
    """A coarse picture of the scene, in the camera's own orientation."""

    stamp_s: float
    received_s: float
    grey: Array  # (h, w) uint8
    depth_m: Array | None  # (h, w) float32, NaN where invalid
    lens: Lens
    edge_angle_rad: float | None = None  # as in `View`


@dataclass(frozen=True)
class Crop:
    """What the image model made of a part of the view. It stands until a newer one takes its place."""

    kind: CropKind
    positions: Array  # (N, 3): the neck of each person in it, or the middle of a patch
    reach_m: float  # half its width, at their distance
    embedding: Array  # (EMBEDDING_WIDTH,), of length 1
    states: Array  # the probability of each of CROP_STATES
    age_s: float = 0.0  # since that part last looked as it did to the model

    def shows(self, *states: str) -> float:
        return float(sum(self.states[CROP_STATES.index(state)] for state in states))


@dataclass(frozen=True)
class Crops:
    """All that stand at one frame."""

    stamp_s: float
    received_s: float
    crops: list[Crop]


@dataclass(frozen=True)
class Person:
    id: int
    position: Array  # (3,), midway between the shoulders
    velocity: Array  # (3,)
    covariance: Array  # (6, 6), of position and velocity
    joints: Array  # (13, 3), smoothed
    confidence: Array  # (13,)
    has_depth: bool
    visible: bool  # False: not seen in this frame, so the pose is the last known one
    hands: Hands = NO_HANDS
    gaze: Array | None = None  # as in `Body`, smoothed


@dataclass(frozen=True)
class People:
    stamp_s: float
    received_s: float
    people: list[Person]
    camera: Array | None = None  # (4, 4) pose of the optical frame, when people are in a fixed frame (z up)
    lens: Lens | None = None
    ground: Ground = field(default_factory=Ground)
    robot: Array | None = None  # (3,): the origin of the robot's own frame, where TF has one
    areas: tuple[Area, ...] = ()

    @cached_property
    def axes(self) -> Array:
        """(3, 3): forward, left and up, as rows. Without a fixed frame, forward is where the camera looks."""
        return self.ground.axes if self.camera is None else np.eye(3)

    def height_m(self, points_m: Array) -> Array:
        """Of (..., 3) points of this frame above the floor; NaN where the floor is unknown."""
        floor = np.full(4, np.nan) if self.ground.floor is None else self.ground.floor
        return self.in_camera(points_m) @ floor[:3] + floor[3]

    def in_camera(self, points_m: Array) -> Array:
        """(..., 3) points of this frame, in the camera's optical frame."""
        return points_m if self.camera is None else (points_m - self.camera[:3, 3]) @ self.camera[:3, :3]

    def from_camera(self, points_m: Array) -> Array:
        """The inverse."""
        return points_m if self.camera is None else points_m @ self.camera[:3, :3].T + self.camera[:3, 3]

    def upright(self, vectors: Array) -> Array:
        """(..., 3) points or vectors of this frame, in axes with z up."""
        return vectors @ self.axes.T if self.camera is None else vectors

    @property
    def camera_position(self) -> Array:
        """In upright axes."""
        return np.zeros(3) if self.camera is None else self.camera[:3, 3]

    @cached_property
    def robot_position(self) -> Array:
        """Likewise."""
        return self.camera_position if self.robot is None else self.upright(self.robot)

    def areas_at(self, point_m: Array) -> list[Area]:
        """Those that hold a (3,) point of this frame. Without a fixed frame or an image, that sort holds none."""
        if not self.areas:
            return []
        shares = None
        if self.lens and (optical := self.in_camera(point_m))[2] > 0:
            shares = self.lens.project(optical) / (self.lens.width, self.lens.height)
        points = (None if self.camera is None else point_m, shares)
        return [one for one in self.areas if (at := points[one.is_in_image]) is not None and one.contains(at)]

    def area_names(self, person: Person) -> list[str]:
        return list(dict.fromkeys(one.name for one in self.areas_of(person)))

    def areas_of(self, person: Person) -> list[Area]:
        """By the middle of their trunk."""
        return self.areas_at(np.nanmean([*person.joints[TORSO], person.position], axis=0)) if self.areas else []


@dataclass(frozen=True)
class ImuSample:
    stamp_s: float
    received_s: float
    wearer: str
    placement: str
    reading: Array  # (6,): acceleration in m/s^2, then angular velocity in rad/s, which may be NaN


@dataclass(frozen=True)
class ImuWindow:
    stamp_s: float  # of the last sample
    received_s: float
    wearer: str
    placement: str
    samples: Array  # (N, 6), at IMU_RATE_HZ


@dataclass(frozen=True)
class Switching:
    """A door, a cupboard, a bed or a motion sensor says whether it is on. Such sensors have no clock of their own."""

    received_s: float
    name: str
    is_on: bool

    @property
    def stamp_s(self) -> float:
        return self.received_s


@dataclass(frozen=True)
class Activity:
    """The current belief about one person, one near pair, or a wearer out of view."""

    kind: Kind
    people: tuple[int, ...]
    wearer: str
    belief: dict[str, float]
    event_id: int | None

    @property
    def label(self) -> str:
        return max(self.belief, key=self.belief.__getitem__)


@dataclass(frozen=True)
class Event:
    id: int
    phase: Phase
    kind: Kind
    label: str
    confidence: float
    start_s: float
    end_s: float  # so far, while the event is open
    first_seen_s: float  # when it was started
    stamp_s: float  # when this phase was reached
    people: tuple[int, ...] = ()
    actor: int | None = None
    wearers: tuple[str, ...] = ()
    sensors: tuple[str, ...] = ()
    position: tuple[float, ...] = ()  # x, y and z in the frame of the people, if anyone was seen
    areas: tuple[str, ...] = ()


@dataclass(frozen=True)
class Belief:
    """What was believed of one subject at one tick, and why. Labels under 0.01 are left out."""

    stamp_s: float
    kind: Kind
    people: tuple[int, ...]
    wearer: str
    pooled: dict[str, float]  # what is compared with the thresholds
    experts: dict[str, dict[str, float]]  # what each that spoke said, by its source
    ruled_out: tuple[str, ...] = ()  # labels that were believed, but that physics or another event forbade
    joints_seen: tuple[str, ...] = ()  # of all its people


@dataclass
class Recognition:
    """What one call of the recognizer found. `activities` is None when no tick has passed."""

    stamp_s: float = 0.0
    activities: list[Activity] | None = None
    events: list[Event] = field(default_factory=list)
    beliefs: list[Belief] = field(default_factory=list)  # only from a recognizer that `explains`


Evidence = People | ImuWindow | Appearance | Thumbnail | Crops | Switching


def track_open(open_events: dict[int, Event], events: list[Event]) -> None:
    """Keep `open_events`, by id, up to date with `events`."""
    for event in events:
        open_events[event.id] = event
        if event.phase != "started":
            del open_events[event.id]
