"""The `stages` executable: the stages named on the command line, or all five, in one process."""

import sys
from itertools import takewhile

from har_ros.nodes.body import BodyNode
from har_ros.nodes.camera import CameraNode
from har_ros.nodes.imu import ImuNode
from har_ros.nodes.main import run
from har_ros.nodes.recognizer import RecognizerNode
from har_ros.nodes.tracker import TrackerNode

NODES = {"camera": CameraNode, "body": BodyNode, "imu": ImuNode, "tracker": TrackerNode, "recognizer": RecognizerNode}


def main() -> None:
    names = list(takewhile(lambda word: word != "--ros-args", sys.argv[1:])) or list(NODES)
    if strange := set(names) - set(NODES):
        sys.exit(f"stages: there is no stage {min(strange)!r}; the stages are {', '.join(NODES)}")
    run({name: NODES[name] for name in names})
