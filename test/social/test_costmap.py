import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import yaml
from scipy.ndimage import distance_transform_edt, label
from scipy.spatial.transform import Rotation
from staging import frame, person

from har_ros.lab.benchmarks.groups import RATE_HZ, standing_at
from har_ros.pipeline import Perception
from har_ros.settings import Settings
from har_ros.skeleton import length
from har_ros.social.costmap import Trail, marking_points
from har_ros.social.observer import Observer

LAYER = yaml.safe_load((Path(__file__).parents[2] / "config" / "nav2_people_layer.yaml").read_text())["people_layer"]
CAMERA = np.array([0.013, 0.021, 1.0])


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
    """Nav2's obstacle layer over an unknown map, as in obstacle_layer.cpp and costmap_2d.hpp: clear, then mark."""

    CELL_M, CELLS = 0.05, 600
    FREE, LETHAL, UNKNOWN = 0, 254, 255

    def __init__(self, layer=LAYER):
        assert layer["combination_method"] == 1  # so whatever is not unknown here overwrites the unknown of the map
        self.sources = [layer[name] for name in layer["observation_sources"].split()]
        self.costs, self.trail = np.full((self.CELLS, self.CELLS), self.UNKNOWN), Trail()

    @property
    def lethal(self):
        return self.costs == self.LETHAL

    @property
    def freed_m2(self):
        return (self.costs == self.FREE).sum() * self.CELL_M**2

    def cells(self, points):
        return tuple((np.floor(points[..., :2] / self.CELL_M).astype(int) + self.CELLS // 2).reshape(-1, 2).T)

    def show(self, discs, now_s, camera=CAMERA, is_read=True):
        discs = np.reshape(discs, (-1, 3))
        clouds = {"/har/space": marking_points(discs, camera)}
        clouds["/har/vacated"] = self.trail.clearing_points(discs, camera, now_s)
        for role, act in (("clearing", self.clear), ("marking", self.mark)) if is_read else ():
            for source in filter(lambda one: one[role], self.sources):
                cloud = clouds[source["topic"]]
                kept = (cloud[:, 2] >= source["min_obstacle_height"]) & (cloud[:, 2] <= source["max_obstacle_height"])
                act(cloud[kept], camera, source)

    def mark(self, cloud, camera, source):
        self.costs[self.cells(cloud[length(cloud - camera) < source["obstacle_max_range"]])] = self.LETHAL

    def clear(self, cloud, camera, source):
        origin = np.column_stack(self.cells(camera))
        ends = np.unique(np.column_stack(self.cells(cloud)), axis=0) - origin
        major = np.maximum(np.abs(ends).max(axis=1), 1)[:, None, None]
        scale = np.minimum(1, source["raytrace_max_range"] / self.CELL_M / np.maximum(length(ends), 1))
        steps = np.minimum(np.arange(major.max() + 1)[:, None], (scale[:, None, None] * major).astype(int))
        rays = np.sign(ends)[:, None] * ((major // 2 + steps * np.abs(ends)[:, None]) // major)  # Bresenham's
        self.costs[tuple((rays.reshape(-1, 2) + origin).T)] = self.FREE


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
    costmap.show(observer.scene(people).discs, 0, people.camera_position)

    passable, _ = label(distance_transform_edt(~costmap.lethal) * costmap.CELL_M > 0.65)
    robots = passable[costmap.cells(np.array([-1.0, 0]))]
    assert scenes[-1].groups and scenes[-1].cues[-1].posture == "lying"
    for one, approach in zip(people.people, scenes[-1].approaches, strict=True):
        assert passable[costmap.cells(people.upright(one.position))] != robots
        assert passable[costmap.cells(people.upright(approach[:3, 3]))] == robots
    assert (passable[costmap.cells(people.upright(lying))] != robots).all()
    costmap.show([], 0.2, people.camera_position)
    assert not costmap.lethal.any()


def test_unknown_space_is_freed_only_on_the_way_to_where_someone_was():
    costmap = Costmap()
    for now_s, discs in enumerate([[], [3, 0, 0.45], [3, 0, 0.45]]):
        costmap.show(discs, now_s)
    assert costmap.lethal.any() and costmap.freed_m2 < 0.01
    costmap.show([], 60)
    assert not costmap.lethal.any() and costmap.freed_m2 < 3


@pytest.mark.parametrize("range_m", [2, 5.5, 7.5])
@pytest.mark.parametrize("robot_m_s", [0, 0.5])
def test_someone_who_crosses_leaves_nothing_in_a_costmap_that_updates_once_a_second(range_m, robot_m_s):
    costmap = Costmap()
    for number in range(41):
        now_s = number / 5
        angle = 0.4 + now_s / range_m
        discs = [range_m * math.cos(angle), range_m * math.sin(angle), 0.45] if now_s < 7.5 else []
        costmap.show(discs, now_s, CAMERA + (robot_m_s * now_s, 0, 0), is_read=number % 5 == 0)
        assert costmap.lethal.any() == (number < 40)


def test_a_layer_that_reads_only_the_marks_is_cleared_by_their_ring():
    source = LAYER["space"] | {"clearing": True, "raytrace_max_range": 12.0}
    costmap = Costmap(LAYER | {"observation_sources": "space", "space": source})
    costmap.show([[7.4 * math.cos(angle), 7.4 * math.sin(angle), 0.45] for angle in np.arange(0, 6.2, 0.1)], 0)
    assert costmap.lethal.any()
    costmap.show([], 0.2)
    assert not costmap.lethal.any()
