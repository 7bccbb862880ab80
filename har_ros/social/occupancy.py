"""Where a robot cannot stand, by the depth image and by a costmap. All in upright axes."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from har_ros.observations import People, Thumbnail
from har_ros.skeleton import Array, length

OBSTACLE_HEIGHTS_M, RANGE_M = (0.2, 1.5), 8.0
ROBOT_M, BODY_M = 0.35, 0.5  # the radius that must be free; that within which points are someone's own
SHADOWS_M = np.array([0, 0.3, 0.6])  # what lies just behind a surface is not seen, and is likely the rest of the desk
LOWEST_NECK_M, CELL_M = 0.9, 0.1  # above the floor
STALE_S = 3.0
OCCUPIED = 65  # of 100. It is a map's own threshold, and lies within the inflation of a costmap


@dataclass(frozen=True)
class Grid:
    costs: Array  # (rows, columns), 0 to 100, and -1 where unknown
    to_cells: Array  # (4, 4): from the people's frame to the column and the row


@dataclass(frozen=True)
class Occupancy:
    grid: Grid | None = None
    thumbnail: Thumbnail | None = None
    seen_with: People | None = None  # the first frame after it, which tells where the camera was and who was in view

    def seeing(self, thumbnail: Thumbnail) -> "Occupancy":
        return self if thumbnail.depth_m is None else Occupancy(self.grid, thumbnail)

    def followed(self, people: People) -> "Occupancy":
        if self.thumbnail and abs(people.stamp_s - self.thumbnail.stamp_s) > STALE_S:
            return Occupancy(self.grid)
        return replace(self, seen_with=people) if self.thumbnail and not self.seen_with else self

    @cached_property
    def _obstacles(self) -> KDTree | None:
        return KDTree(_obstacles(self.thumbnail, self.seen_with)) if self.thumbnail and self.seen_with else None

    def are_blocked(self, spots: Array, people: People) -> Array:
        """For (..., 2) places on the floor."""
        blocked = np.zeros(spots.shape[:-1], bool)
        if self._obstacles is not None:
            blocked |= np.isfinite(self._obstacles.query(spots, distance_upper_bound=ROBOT_M)[0])
        if self.grid:
            points = np.concatenate([spots, np.zeros_like(spots[..., :1])], axis=-1) @ people.axes
            cells = np.floor(points @ self.grid.to_cells[:2, :3].T + self.grid.to_cells[:2, 3]).astype(int)
            inside = ((cells >= 0) & (cells < self.grid.costs.shape[::-1])).all(axis=-1)
            blocked[inside] |= self.grid.costs[cells[inside][:, 1], cells[inside][:, 0]] >= OCCUPIED
        return blocked


def _obstacles(thumbnail: Thumbnail, people: People) -> Array:
    """(N, 2). People are not among them: they have their own space, and move."""
    assert thumbnail.depth_m is not None
    optical = (thumbnail.lens.rays(thumbnail.lens.pixels()) * thumbnail.depth_m[..., None]).reshape(-1, 3)
    in_frame = people.from_camera(optical[optical[:, 2] < RANGE_M])
    points, heights_m = people.upright(in_frame), people.height_m(in_frame)
    joints = people.upright(np.reshape([[one.position, *one.joints] for one in people.people], (-1, 3)))
    if people.ground.floor is None and len(points):
        necks_m = [people.upright(one.position)[2] - LOWEST_NECK_M for one in people.people]
        heights_m = points[:, 2] - min([np.percentile(points[:, 2], 3), *necks_m])
    points = points[(heights_m > OBSTACLE_HEIGHTS_M[0]) & (heights_m < OBSTACLE_HEIGHTS_M[1]), :2]
    points = np.unique(np.round(points / CELL_M), axis=0) * CELL_M
    points = points[~(length(points[:, None] - joints[:, :2]) < BODY_M).any(axis=1)]
    away = points - people.camera_position[:2]
    return (points + SHADOWS_M[:, None, None] * away / (length(away)[:, None] + 1e-6)).reshape(-1, 2)
