import re

import pytest

from har_ros.bringup import graph
from har_ros.bringup.environment import CONFIG, PROFILE_VARIABLES, for_executable, local_only


@pytest.fixture(autouse=True)
def no_profile(monkeypatch):
    for variable in PROFILE_VARIABLES:
        monkeypatch.delenv(variable, raising=False)


def profiles(executable):
    return set(for_executable(executable)) & set(PROFILE_VARIABLES)


def test_the_shared_memory_of_a_launch_leaves_room_in_dockers_64_mb():
    segment = int(re.search(r"<segment_size>(\d+)", (CONFIG / "fastdds.xml").read_text())[1])
    names = [spec.name for spec in graph.playback("")]
    assert 0 < segment * sum(len(profiles(name)) for name in names) <= 48 * 2**20


@pytest.mark.parametrize("variable", PROFILE_VARIABLES)
def test_a_users_profile_wins_under_either_name(monkeypatch, variable):
    monkeypatch.setenv(variable, "mine.xml")
    assert not profiles("camera")


@pytest.mark.parametrize(("distro", "prefix"), [("humble", "FASTRTPS"), ("jazzy", "FASTRTPS"), ("kilted", "FASTDDS")])
def test_the_profile_goes_by_the_name_that_the_distribution_reads(monkeypatch, distro, prefix):
    monkeypatch.setenv("ROS_DISTRO", distro)
    assert profiles("camera") == {f"{prefix}_DEFAULT_PROFILES_FILE"}


def test_the_demo_does_not_use_a_zenoh_router_or_a_discovery_server(monkeypatch):
    monkeypatch.setenv("RMW_IMPLEMENTATION", "rmw_zenoh_cpp")
    assert local_only()["RMW_IMPLEMENTATION"] == "rmw_fastrtps_cpp" and local_only()["ROS_DISCOVERY_SERVER"] == ""
