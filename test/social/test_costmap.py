import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import yaml
from scipy.ndimage import distance_transform_edt, label
from scipy.spatial.transform import Rotation
from staging import frame, person

from har_ros.benchmarks.groups import RATE_HZ, standing_at
from har_ros.pipeline import Perception
from har_ros.settings import Settings
from har_ros.skeleton import length
from har_ros.social import space
from har_ros.social.observer import Observer


def observed(frames, activities=None, events=()):
    """Each frame's scene, and the observer."""
    perception, observer, scenes = Perception(Settings()), Observer(), []
    for people in (one for sensed in frames for one in perception.update(sensed)):
        scenes.append(observer.scene(people))
        observer.hear(activities, events)
    return scenes, observer


def circle(count, x=3.0, y=3.0, radius_m=0.7):
    angles = np.arange(count) * math.tau / count
    return np.column_stack([x + radius_m * np.cos(angles), y + radius_m * np.sin(angles), angles + math.pi])


class Costmap:
    """What Nav2's obstacle layer does with a cloud under our parameters: trace rays to clear, then mark."""

    CELL_M, CELLS = 0.05, 500

    def __init__(self):
        text = (Path(__file__).parents[2] / "config" / "nav2_people_layer.yaml").read_text()
        self.source = yaml.safe_load(text)["people_layer"]["space"]
        self.lethal = np.zeros((self.CELLS, self.CELLS), bool)

    def cells(self, points):
        return tuple((np.floor(points[..., :2] / self.CELL_M).astype(int) + self.CELLS // 2).reshape(-1, 2).T)

    def update(self, cloud):
        cloud = cloud[
            (cloud[:, 2] > self.source["min_obstacle_height"]) & (cloud[:, 2] < self.source["max_obstacle_height"])
        ]
        ends = (np.column_stack(self.cells(cloud)) - self.CELLS // 2)[length(cloud) < self.source["raytrace_max_range"]]
        steps = np.abs(ends).max(axis=1)[:, None, None]
        rays = np.rint(ends[:, None] * np.minimum(np.arange(steps.max() + 1)[:, None] / steps, 1)).astype(int)
        self.lethal[tuple(rays.reshape(-1, 2).T + self.CELLS // 2)] = False
        self.lethal[self.cells(cloud[length(cloud) < self.source["obstacle_max_range"]])] = True


@pytest.mark.parametrize("seed", range(4))
def test_a_costmap_marks_everyone_leaves_each_approach_pose_free_and_is_cleared_again(seed):
    rng, costmap = np.random.default_rng(seed), Costmap()
    places = np.concatenate(
        [circle(rng.integers(2, 6), 1.5, 4.2), [(*rng.uniform((-0.5, 0.5), (2, 1.5)), rng.uniform(0, 6))]]
    )
    lying = (person(z=0) @ Rotation.from_euler("z", 90, degrees=True).as_matrix()) + (2.5, 0.9, 2)
    frames = [
        replace(one, bodies=[*one.bodies, *frame(0, lying).bodies]) for one in standing_at([places] * 3 * RATE_HZ)
    ]
    scenes, observer = observed(frames)
    people = scenes[-1].people
    costmap.update(space.costmap_points(observer.discs(), people.camera_position))

    passable, _ = label(distance_transform_edt(~costmap.lethal) * costmap.CELL_M > 0.65)
    robots = passable[costmap.cells(np.array([-1.0, 0]))]
    assert scenes[-1].groups and scenes[-1].cues[-1].posture == "lying"
    for one, attention in zip(people.people, scenes[-1].attention, strict=True):
        assert passable[costmap.cells(people.upright(one.position))] != robots
        assert passable[costmap.cells(people.upright(attention.approach[:3, 3]))] == robots
    assert (passable[costmap.cells(people.upright(lying))] != robots).all()
    costmap.update(space.costmap_points(np.empty((0, 3)), people.camera_position))
    assert not costmap.lethal.any()
