"""Every setting, declared once. ROS parameters, `--params` and the reference page come from here."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, TypeVar

from har_ros.areas import areas_from
from har_ros.errors import HarError
from har_ros.parameter_file import ParameterFile

PLACEMENTS = (
    *(f"{side}_{part}" for side in ("right", "left") for part in ("wrist", "thigh", "ankle")),
    "waist",
    "chest",
)
TOPIC = r"(?a)/?[A-Za-z]\w*(/[A-Za-z]\w*)*"
S = TypeVar("S", bound="Section")


def setting(default: Any, doc: str, low: float = -math.inf, high: float = math.inf, like: str = ".*") -> Any:
    """Numbers lie within `low` and `high`; a string, or each string of a list, matches `like`."""
    return field(default=default, metadata={"doc": doc, "low": low, "high": high, "like": like})


@dataclass(frozen=True)
class Section:
    """The settings of one stage. A bad value is refused by name."""

    def __post_init__(self) -> None:
        for declared in fields(self):
            name, value, rule = declared.name, getattr(self, declared.name), declared.metadata
            kind: type = type(declared.default)
            if (kind, type(value)) in ((float, int), (tuple, list)):
                value = kind(value)
                object.__setattr__(self, name, value)
            if value == ("",):  # how a ROS parameter file spells an empty list
                value = ()
                object.__setattr__(self, name, value)
            if type(value) is not kind:
                expected = {float: "a number", int: "a whole number", str: "text", tuple: "a list"}[kind]
                raise HarError(f"{name} must be {expected}, not {value!r}")
            if isinstance(value, int | float):
                if not rule["low"] <= value <= rule["high"]:
                    raise HarError(f"{name} must be between {rule['low']} and {rule['high']}, not {value}")
                continue
            for text in value if isinstance(value, tuple) else [value]:
                if not isinstance(text, str) or not re.fullmatch(rule["like"], text):
                    raise HarError(f"{name} cannot be {text!r}. {rule['doc']}")

    def changed(self: S, values: Mapping[str, Any]) -> S:
        names = [declared.name for declared in fields(self)]
        if strange := [name for name in values if name not in names]:
            raise HarError(f"there is no setting {strange[0]!r}; this stage has {', '.join(names)}")
        return replace(self, **values)


@dataclass(frozen=True)
class CameraSettings(Section):
    max_side_px: int = setting(320, "Images are shrunk until their longer side fits this.", 64, 4096)
    detail_side_px: int = setting(
        1280, "Live, hands are cut from the image as it is, unless its longer side exceeds this.", 64, 8192
    )
    max_rate_hz: float = setting(20.0, "The camera node drops images beyond this rate before it decodes them.", 1, 1000)
    blur_sigma_px: float = setting(0.5, "Width of the Gaussian filter; 0 switches it off.", 0, 10)
    channel: str = setting(
        "intensity",
        "The HSI channel for silhouettes and descriptors: hue, saturation or intensity.",
        like="hue|saturation|intensity",
    )
    max_skew_s: float = setting(0.03, "Colour and depth pair when their stamps are this close.", 0.001, 1)
    depth_timeout_s: float = setting(0.3, "Colour goes on alone after this long without a pair.", 0.01, 10)


@dataclass(frozen=True)
class BodySettings(Section):
    pose: str = setting(
        "auto",
        "Where skeletons come from: movenet, markers (another package's, of any type), none, "
        "or auto (markers while they arrive, else movenet).",
        like="auto|movenet|markers|none",
    )
    layout: str = setting(
        "", "The body markers' skeleton layout, such as coco17. Empty: found from their number.", like=r"\w*"
    )
    pose_model: str = setting("", "A MoveNet MultiPose file. Empty: HAR_POSE_MODEL, else the cached download.")
    pose_side_px: int = setting(256, "Longer side of the pose network's input. More finds smaller people.", 96, 1024)
    pose_threads: int = setting(1, "Threads for the pose network.", 1, 64)
    pose_rate_hz: float = setting(10.0, "How often the network looks while anything moves.", 1, 1000)
    rest_s: float = setting(1.0, "How long it may rest while nothing moves; 0 for never.", 0, 10)
    min_person_score: float = setting(
        0.2, "Weaker detections are dropped. About half will do for clear joints, or where someone is expected.", 0, 1
    )
    min_joint_score: float = setting(0.15, "Weaker joints count as unseen.", 0, 1)
    hand_model: str = setting(
        "", "MediaPipe's hand_landmark_lite file. Empty: HAR_HAND_MODEL, else the cached download."
    )
    hand_looks_hz: float = setting(
        16.0, "How often the hand network may look, at all hands together; 0 for no hands.", 0, 1000
    )
    image_model: str = setting(
        "", "The file that `har fetch-model --image` prepared. Empty: HAR_IMAGE_MODEL, else the cached one."
    )
    image_looks_hz: float = setting(
        0.333, "How often the image model may look, on average; 0 for never. Eight looks can be saved up.", 0, 10
    )
    appearance_rate_hz: float = setting(
        5.0, "How often BRISK, SIFT and flow are computed, and half that beside skeletons; 0 for never.", 0, 30
    )
    background_memory_s: float = setting(30.0, "How long a change takes to become background.", 1, 3600)


@dataclass(frozen=True)
class ImuSettings(Section):
    topics: tuple[str, ...] = setting(("/wearable/imu",), "One sensor_msgs/Imu topic for each wearable.", like=r"\S+")
    placements: tuple[str, ...] = setting(
        (),
        f"For each topic, one of {', '.join(PLACEMENTS)}. "
        "Empty: the message's frame_id if it names one, else right_wrist.",
        like="|".join(("", *PLACEMENTS)),
    )
    wearers: tuple[str, ...] = setting(
        (), "For each topic, its wearer's name. Empty: from the topic, `ann` for /ann/imu or /imu/ann.", like=r"[^=]*"
    )
    mountings: tuple[str, ...] = setting(
        (),
        "For each topic, `roll pitch yaw` in degrees that rotate its axes into the standard ones. Empty: none.",
        like=r"|(\s*-?\d+(\.\d*)?\s+){2}-?\d+(\.\d*)?\s*",
    )
    acceleration_unit: str = setting("m/s^2", "What the wearables send: m/s^2 or g.", like=r"m/s\^2|g")
    rotation_unit: str = setting("rad/s", "What the wearables send: rad/s or deg/s.", like="rad/s|deg/s")

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("placements", "wearers", "mountings"):
            if len(getattr(self, name)) not in (0, len(self.topics)):
                raise HarError(f"{name} needs one entry for each of the {len(self.topics)} topics, or none")
        wearables = [(self.wearer(index), self.placements[index : index + 1]) for index in range(len(self.topics))]
        if len(set(wearables)) < len(wearables):
            raise HarError("two topics have the same wearer, so they need different wearers or placements")

    def to_si(self) -> tuple[float, float]:
        """The factors for an acceleration and an angular velocity."""
        return 9.80665 if self.acceleration_unit == "g" else 1, math.pi / 180 if self.rotation_unit == "deg/s" else 1

    def wearer(self, index: int) -> str:
        telling = [part for part in self.topics[index].split("/") if part not in ("", "imu", "data", "data_raw")]
        return "".join(self.wearers[index : index + 1]) or "_".join(telling) or "wearable"


@dataclass(frozen=True)
class TrackerSettings(Section):
    fixed_frame: str = setting(
        "", "The TF frame to track in, with z up. Empty: odom if TF leads there. none: the camera's frame."
    )
    robot_frame: str = setting(
        "base_link", "Distances and bearings are from this TF frame, where there is one. none: from the camera."
    )
    areas: tuple[str, ...] = setting(
        (),
        "Polygons in the fixed frame, such as `kitchen: 0 0, 2 0, 2 3`. After the name may come bed, sofa or ignore.",
    )
    image_areas: tuple[str, ...] = setting((), "The same for a camera that stands still, in shares of the image.")
    ros4hri_root: str = setting(
        "/humans", "Where ROS4HRI's topics are published, in the robot's namespace.", like=r"(/[A-Za-z]\w*)+"
    )
    confirm_s: float = setting(0.15, "A new body becomes a person once it has been seen this long.", 0, 5)
    lost_s: float = setting(0.7, "An unseen person is dropped after this long.", 0.05, 30)
    hidden_s: float = setting(3.0, "The same for someone hidden by another person, as in a hug.", 0.05, 30)
    remember_s: float = setting(60.0, "Someone who returns within this time gets their id back; 0 for never.", 0, 600)
    min_step_s: float = setting(
        0.045, "Another package's skeletons update a pose at most this often. In between, people are moved on.", 0, 0.2
    )
    gate: float = setting(5.0, "A body joins a track within this many standard deviations.", 1, 50)
    smoothing_s: float = setting(0.04, "Time constant of the joint filter. More is calmer and later.", 0, 1)

    def __post_init__(self) -> None:
        super().__post_init__()
        areas_from(self.areas, self.image_areas)


@dataclass(frozen=True)
class RecognizerSettings(Section):
    model: str = setting("", "A model folder from `har train`. Empty: the shipped model.")
    enabled_labels: tuple[str, ...] = setting(
        (), "Only these labels become events. Empty: those that are on by default. [all]: all."
    )
    start_belief: float = setting(
        0.7, "A label that is believed this much starts an event. Less is earlier, and more often wrong.", 0.4, 1
    )
    fight_belief: float = setting(0.85, "The same for kick, punch and push.", 0.4, 1)
    fall_belief: float = setting(0.8, "The same for fall.", 0.1, 1)
    on_floor_timeout_s: float = setting(
        60.0, "`on_floor` ends once nothing has been known of that person for this long.", 1, 86400
    )
    belief_memory_s: float = setting(
        -1.0,
        "How long beliefs linger in the EKF. More is calmer and later; 0 is no filter; -1 is the model's own.",
        -1,
        2,
    )
    pair_distance_m: float = setting(2.5, "People this close are watched as a pair.", 0.5, 10)
    sensor_timeout_s: float = setting(1.0, "A sensor that is silent this long is no longer waited for.", 0.1, 10)
    worn_by: tuple[str, ...] = setting(
        (),
        "Entries such as `ann=3` or `ann=nearest` fix who wears what. Others are found by comparing motion.",
        like=r"[^=]+=(\d+|nearest)",
    )
    switch_topics: tuple[str, ...] = setting(
        (),
        "The room's std_msgs/Bool topics. Empty: those that the model was taught with.",
        like=TOPIC,
    )
    alarms_file: str = setting("", "Where open alarms outlast a restart. Empty: in ~/.ros/har_ros. none: nowhere.")


@dataclass(frozen=True)
class Settings:
    camera: CameraSettings = field(default_factory=CameraSettings)
    body: BodySettings = field(default_factory=BodySettings)
    imu: ImuSettings = field(default_factory=ImuSettings)
    tracker: TrackerSettings = field(default_factory=TrackerSettings)
    recognizer: RecognizerSettings = field(default_factory=RecognizerSettings)

    def changed(self, stage: str, values: Mapping[str, Any]) -> "Settings":
        stages = [declared.name for declared in fields(self)]
        if stage not in stages:
            raise HarError(f"there is no stage {stage!r}; the stages are {', '.join(stages)}")
        return replace(self, **{stage: getattr(self, stage).changed(values)})

    @classmethod
    def read(cls, path: Path, namespace: str | None = None) -> "Settings":
        """Read a ROS parameter file, such as `config/har.yaml`. `namespace`, such as /left/har, picks one robot's."""
        file, settings = ParameterFile(path, SETTING_NAMES), cls()
        file.check(namespace)
        for stage, names in SETTING_NAMES.items():
            values = {name: value for name, value in file.values(stage, namespace).items() if name in names}
            try:
                settings = settings.changed(stage, values)
            except HarError as error:
                raise HarError(f"{path}: {error}") from error
        return settings


SETTING_NAMES = {stage: tuple(vars(section)) for stage, section in vars(Settings()).items()}
