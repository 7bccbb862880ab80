"""What the `body` stage needs of a pose estimator, and the ones that there are."""

from collections.abc import Callable
from typing import Protocol

from har_ros.scores import ScoreThresholds
from har_ros.settings import BodySettings
from har_ros.skeleton import JOINT_COUNT, Array
from har_ros.vision.movenet import MoveNet

# A detection's points are the 13 joints, then the nose, the left and right eye, and the left and right ear.
JOINTS, FACE, POINT_COUNT = slice(0, JOINT_COUNT), slice(JOINT_COUNT, None), JOINT_COUNT + 5


class PoseBackend(Protocol):
    score_thresholds: ScoreThresholds

    def detect(self, colour: Array) -> tuple[Array, Array]:
        """(H, W, 3) BGR to each point's column, row and score (people, 18, 3), and each person's score, best first."""


BACKENDS: dict[str, Callable[[BodySettings], PoseBackend]] = {"movenet": MoveNet}  # by the `pose` setting
DEFAULT_BACKEND = "movenet"


def load_backend(settings: BodySettings) -> PoseBackend:
    return BACKENDS.get(settings.pose, BACKENDS[DEFAULT_BACKEND])(settings)
