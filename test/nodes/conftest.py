import importlib.util
from contextlib import closing

import pytest

HAS_ROS = importlib.util.find_spec("rclpy") and importlib.util.find_spec("har_ros.msg")
collect_ignore_glob = [] if HAS_ROS else ["test_*.py"]  # ./dev test always has it


@pytest.fixture(scope="session")
def environment(tmp_path_factory):
    from har_ros.bringup import starter

    return starter.private_environment(tmp_path_factory.mktemp("ros_home"))


@pytest.fixture
def probe(environment):
    from har_ros.lab.benchmarks.probe import Probe

    with closing(Probe(environment)) as probe:
        yield probe
