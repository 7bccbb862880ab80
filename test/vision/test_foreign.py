"""Other packages' 3D skeletons, as their nodes make them. No ROS is needed."""

from types import SimpleNamespace as Message

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from staging import person

from har_ros.faults import Faults
from har_ros.lab.benchmarks.bags import MESSAGES
from har_ros.sensors.formats import yolo
from har_ros.sensors.transforms import Transforms, optical_rotation
from har_ros.settings import BodySettings
from har_ros.simulation import rig
from har_ros.skeleton import HIPS, KNEES, WRISTS
from har_ros.vision.foreign import ForeignSkeletons

IDS = [1, *range(6, 18)]
CAMERA = "camera_optical_frame"


def mounted(x, y, z, yaw_degrees=0, pitch_degrees=0):
    turn = Rotation.from_euler("ZY", [yaw_degrees, pitch_degrees], degrees=True) * optical_rotation(0)
    return np.r_[x, y, z, turn.as_quat()]


def detected(joints, target_frame, camera, holes=(), seen=range(13)):
    """A hole has a depth of 0, and is moved to `target_frame` like any other point."""
    measured = joints.copy()
    measured[list(holes)] = 0
    points, pixels = Rotation.from_quat(camera[3:]).apply(measured) + camera[:3], rig.LENS.project(joints)
    flat = [Message(id=IDS[n], point=Message(x=pixels[n, 0], y=pixels[n, 1]), score=0.9) for n in seen]
    solid = [Message(id=IDS[n], point=MESSAGES.xyz(points[n]), score=0.9) for n in seen]
    one = Message(id="1", keypoints=Message(data=flat), keypoints3d=Message(data=solid, frame_id=target_frame))
    return Message(header=MESSAGES.header(5, CAMERA), detections=[one])


def decoded(message, transforms=None):
    [found] = ForeignSkeletons(BodySettings(), Faults(), transforms).decode(yolo.TYPES[0], "", message, 5)
    return found.frame_id, found.bodies[0].joints


def without(joints, missing):
    return np.where(np.isin(np.arange(13), missing)[:, None], np.nan, joints)


@pytest.mark.parametrize(
    ("target_frame", "camera"),
    [("base_link", mounted(0.2, 0, 1.2, 0, 20)), ("base_link", mounted(-0.2, 0, 1, 180)), ("map", mounted(-9, 4, 1))],
)
def test_tf_leads_yolos_skeletons_back_to_the_camera_without_their_holes(target_frame, camera):
    (transforms := Transforms()).add(target_frame, CAMERA, 0, camera, static=True)
    frame_id, joints = decoded(detected(person(z=1), target_frame, camera, [WRISTS[0]], range(9)), transforms)
    assert frame_id == CAMERA
    np.testing.assert_allclose(joints, without(person(z=1), [WRISTS[0], 9, 10, 11, 12]), atol=1e-9)


@pytest.mark.parametrize("yaw_degrees", [0, 90, 180, -90])
def test_without_tf_someone_whose_legs_are_out_of_view_is_upright_and_ahead(yaw_degrees):
    camera = mounted(0, 0, 1.2, yaw_degrees)
    frame_id, joints = decoded(detected(person(), "base_link", camera, seen=range(9)))
    np.testing.assert_allclose(joints[:9], person()[:9] - (0, 1.2, 0), atol=1e-9)
    view, _ = Transforms().lookup("base_link", frame_id, 5)
    np.testing.assert_allclose(view[:3, :3], Rotation.from_quat(camera[3:]).as_matrix(), atol=1e-9)


@pytest.mark.parametrize(("holes", "distance_m"), [([KNEES[0]], 3), ([HIPS[1]], 2), (WRISTS, 0.8), (range(1, 9), 3)])
def test_without_tf_holes_are_dropped_too(holes, distance_m):
    _, joints = decoded(detected(person(z=distance_m), "base_link", mounted(0.1, 0, 1.2), holes))
    assert np.flatnonzero(np.isnan(joints[:, 0])).tolist() == list(holes)


@pytest.mark.parametrize("target_frame", [CAMERA, "depth_optical_frame"])
def test_an_optical_target_frame_is_not_turned(target_frame):
    frame_id, joints = decoded(detected(person(), target_frame, np.r_[np.zeros(6), 1]))
    assert frame_id == target_frame and joints == pytest.approx(person())
