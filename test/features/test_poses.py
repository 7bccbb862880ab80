import numpy as np
from staging import person

from har_ros.features.geometry import mirrored, placed
from har_ros.features.poses import poses_of, poses_with
from har_ros.features.sequences import blend
from har_ros.observations import People, Person
from har_ros.skeleton import MIRRORED, length

SCORES = np.linspace(0.2, 0.8, 13)


def test_a_pose_keeps_its_joints_scores_and_they_follow_a_mirror_image():
    [pose] = poses_of(People(0, 0, [Person(1, np.zeros(3), np.zeros(3), np.eye(6), person(), SCORES, True, False)]))
    np.testing.assert_allclose([pose["scores"], mirrored(pose)["scores"]], [SCORES, SCORES[MIRRORED]], rtol=1e-6)
    assert pose["hidden"] and not pose["no_depth"]


def test_moving_a_sequence_moves_its_camera_along_and_nothing_else():
    poses = poses_with(np.random.default_rng(0).normal(size=(5, 2, 13, 3)), camera=(3, 1, 0), scores=SCORES, hidden=1)
    moved = placed(poses, (7, -2, 1), 2.0)
    before, after = (length(one["joints"] - one["camera"][..., None, :]) for one in (poses, moved))
    np.testing.assert_allclose(after, before, atol=1e-5)
    assert (moved["scores"] == poses["scores"]).all() and moved["hidden"].all()


def test_blending_keeps_a_joint_that_only_one_side_has():
    joints = np.ones((13, 3))
    joints[5] = np.nan
    between = blend(poses_with(joints), poses_with(np.full((13, 3), 3.0)), 0.5)
    assert between["joints"][[0, 5], 0].tolist() == [2, 3] and between["scores"][[0, 5]].tolist() == [1, 0.5]
