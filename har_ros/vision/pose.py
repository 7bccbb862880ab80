"""What the `body` stage needs of a pose estimator, and the ones that there are."""

from collections.abc import Callable
from typing import Protocol

from har_ros.scores import ScoreThresholds
from har_ros.settings import BodySettings
from har_ros.skeleton import Array
from har_ros.vision.movenet import MoveNet


class PoseBackend(Protocol):
    score_thresholds: ScoreThresholds

    def detect(self, colour: Array) -> tuple[Array, Array]:
        """(H, W, 3) BGR to each joint's column, row and score (people, 13, 3), and each person's score, best first."""


BACKENDS: dict[str, Callable[[BodySettings], PoseBackend]] = {"movenet": MoveNet}  # by the `pose` setting
DEFAULT_BACKEND = "movenet"


def load_backend(settings: BodySettings) -> PoseBackend:
    return BACKENDS.get(settings.pose, BACKENDS[DEFAULT_BACKEND])(settings)
