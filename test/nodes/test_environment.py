import re

import pytest

from har_ros.bringup import graph
from har_ros.bringup.environment import CONFIG, PROFILE_VARIABLES, for_executable, local_only


@pytest.fixture(autouse=True)
def no_profile(monkeypatch):
    for variable in PROFILE_VARIABLES:
        monkeypatch.delenv(variable, raising=False)


def test_the_shared_memory_of_a_launch_leaves_room_in_dockers_64_mb():
    segment = int(re.search(r"<segment_size>(\d+)", (CONFIG / "fastdds.xml").read_text())[1])
    names = [spec.name for spec in graph.playback("")]
    assert 0 < segment * sum(set(PROFILE_VARIABLES) <= set(for_executable(name)) for name in names) <= 48 * 2**20


@pytest.mark.parametrize("variable", PROFILE_VARIABLES)
def test_a_users_profile_wins_under_either_name(monkeypatch, variable):
    monkeypatch.setenv(variable, "mine.xml")
    assert [for_executable("camera")[name] for name in PROFILE_VARIABLES] == ["mine.xml"] * 2


def test_the_demo_does_not_use_a_zenoh_router_or_a_discovery_server(monkeypatch):
    monkeypatch.setenv("RMW_IMPLEMENTATION", "rmw_zenoh_cpp")
    assert local_only()["RMW_IMPLEMENTATION"] == "rmw_fastrtps_cpp" and local_only()["ROS_DISCOVERY_SERVER"] == ""
