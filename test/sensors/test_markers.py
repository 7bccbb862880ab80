from dataclasses import replace

import numpy as np
import pytest
from staging import person

from har_ros.errors import HarError
from har_ros.faults import Faults
from har_ros.lab.benchmarks.bags import MESSAGES
from har_ros.sensors.markers import MarkerDecoder, MarkerTable
from har_ros.simulation.rig import azure_joints
from har_ros.skeleton import level

AZURE = azure_joints(person())
# Each layout's joints, by their numbers among Azure's 32.
ORDERS = {
    "azure32": range(32),
    "azure26": [*range(8), *range(11, 15), *range(18, 32)],
    "openpose18": [27, 3, 12, 13, 14, 5, 6, 7, 22, 23, 24, 18, 19, 20, 30, 28, 31, 29],
    "coco17": [27, 28, 30, 29, 31, 5, 12, 6, 13, 7, 14, 18, 22, 19, 23, 20, 24],
    "azure32 without its face": range(27),
}


def table(points):
    return MarkerTable(MESSAGES.header(1), 700 + np.arange(len(points)), np.zeros(len(points), int), points)


def joints_from(*messages):
    decoder = MarkerDecoder(faults := Faults())
    return [decoder.decode(table(points), 1).bodies[0].joints for points in messages][-1], "".join(faults.counts)


@pytest.mark.parametrize("name", ORDERS)
def test_each_layout_gives_the_same_body(name):
    joints, notes = joints_from(AZURE[list(ORDERS[name])])
    assert joints == pytest.approx(person()) and not notes


@pytest.mark.parametrize("messages", [[AZURE[:26]], [AZURE, AZURE[:26]]])
def test_azures_body_without_its_head_is_not_taken_for_the_older_layout(messages):
    joints, notes = joints_from(*messages)
    assert joints[1:] == pytest.approx(person()[1:]) and np.isnan(joints[0]).all() and "missing" in notes


@pytest.mark.parametrize(
    ("points", "cause"),
    [(AZURE[:18], "18 markers fit none"), (np.r_[AZURE, AZURE[:3]], "35 markers"), (AZURE * 1000, "not millimetres")],
)
def test_what_cannot_be_read_rightly_is_refused_by_cause(points, cause):
    with pytest.raises(HarError, match=cause):
        joints_from(points)


def test_bodies_with_z_up_are_turned_but_someone_lying_down_is_not():
    joints, notes = joints_from(level(AZURE))
    assert joints == pytest.approx(person()) and "z up" in notes
    lying = level(azure_joints(person(z=0))) + (0, 1, 3)  # on the floor, with the head away from the camera
    joints, notes = joints_from(lying)
    assert joints[0] == pytest.approx(lying[26]) and not notes


def test_a_body_behind_the_camera_is_named():
    assert "behind the camera" in joints_from(AZURE - (0, 0, 6))[1]


def test_a_robots_frame_has_z_up_though_no_joint_is_near_the_floor_or_ahead():
    points = level(AZURE) * (-1, -1, 1) + (0, 0, 2)
    found = MarkerDecoder(Faults()).decode(replace(table(points), header=MESSAGES.header(1, "base_link")), 1)
    assert found.bodies[0].joints == pytest.approx(person() - (0, 2, 0))
