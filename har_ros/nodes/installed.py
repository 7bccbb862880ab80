"""What the installed ROS has. The ROS wheels lack message_filters, cv_bridge and tf2; a robot has them."""

import contextlib
import importlib
import io
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from types import ModuleType
from typing import Any

import numpy as np
from rclpy.subscription import Subscription
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from har_ros.nodes.convert import header, image
from har_ros.sensors import images
from har_ros.sensors.rgbd import QUEUE_SIZE, Matcher, Shot, StampMatcher
from har_ros.skeleton import Array


@cache
def optional(name: str) -> ModuleType | None:
    # A cv_bridge built for another numpy prints pages, then raises one of several errors.
    with contextlib.redirect_stderr(io.StringIO()), contextlib.suppress(Exception):
        return importlib.import_module(name)
    return None


def message_class(name: str) -> Any:
    """For a type such as `zed_msgs/msg/ObjectsStamped`; None if its package is not installed."""
    return getattr(optional(f"{name.partition('/')[0]}.msg"), name.rpartition("/")[2], None)


def type_of(message: Any) -> str:
    """The inverse, for a message or its class."""
    kind = message if isinstance(message, type) else type(message)
    return f"{kind.__module__.partition('.')[0]}/msg/{kind.__name__}"


@dataclass(frozen=True)
class Numbered:
    callback: Callable[[Any, int | None], None]

    def __call__(self, message: Any, info: dict[str, Any]) -> None:
        self.callback(message, info.get("publication_sequence_number"))


def numbered(callback: Callable[[Any, int | None], None]) -> Callable[..., None]:
    """A subscription's callback that also gets the publisher's sequence number, which Humble does not tell."""
    return Numbered(callback) if hasattr(Subscription, "CallbackType") else lambda message: callback(message, None)


@dataclass
class _Stamped:
    header: Header
    shot: Shot


class FiltersMatcher:
    """message_filters' synchroniser, fed by hand so that it can be bypassed while depth is gone."""

    def __init__(self, max_skew_s: float) -> None:
        filters: Any = optional("message_filters")
        self._inputs = [filters.SimpleFilter(), filters.SimpleFilter()]
        self._pairs: list[tuple[Shot, Shot]] = []
        synchroniser = filters.ApproximateTimeSynchronizer(self._inputs, QUEUE_SIZE, max_skew_s)
        synchroniser.registerCallback(lambda colour, depth: self._pairs.append((colour.shot, depth.shot)))

    def add(self, shot: Shot, is_depth: bool) -> tuple[Shot, Shot] | None:
        self._inputs[is_depth].signalMessage(_Stamped(header(shot.stamp_s, ""), shot))
        return self._pairs.pop() if self._pairs else None


def matcher() -> tuple[str, type[Matcher]]:
    return ("message_filters", FiltersMatcher) if optional("message_filters") else ("the stamp matcher", StampMatcher)


def unpacker() -> tuple[str, images.Unpacker]:
    bridge: Any = optional("cv_bridge")
    with contextlib.suppress(Exception):  # it may be absent, or import and yet be built for another OpenCV
        unpack = partial(_through_bridge, bridge.CvBridge())
        trials = {"bgr8": np.arange(24, dtype="u1").reshape(2, 4, 3), "32FC1": np.eye(2, dtype="f4")}
        if all(np.array_equal(unpack(image(pixels, name, header(0))), pixels) for name, pixels in trials.items()):
            return "cv_bridge", unpack
    return "the built-in decoder", images.unpack


def _through_bridge(bridge: Any, message: Any) -> Array:
    element, channels, _ = images.ENCODINGS[message.encoding]
    if message.step != message.width * channels * int(element[1]) or message.is_bigendian:
        return images.unpack(message)  # releases of cv_bridge differ on padded rows and byte order
    generic = f"{8 * int(element[1])}{element[0].upper()}C{channels}"  # it knows fewer names than we do
    size = {"height": message.height, "width": message.width, "step": message.step}
    return bridge.imgmsg_to_cv2(Image(encoding=generic, data=message.data, **size))
