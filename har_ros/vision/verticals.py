"""The direction of a room's straight edges, such as door frames, in an image."""

import cv2
import numpy as np

from har_ros.skeleton import Array, length

SHORTEST = 0.06  # of the image's longer side
SAME_DEG = 4
LEAST_LENGTH, LEAST_SHARE = 1.0, 0.35  # of the edges that agree: in longer sides; of all edges


def edge_angle_rad(grey: Array) -> float | None:
    """Clockwise from the image's own up, within 45 degrees. Edges do not tell a wall's verticals from its horizontals.

    None if there are too few, or they go every way.
    """
    lines = cv2.createLineSegmentDetector().detect(grey)[0]
    edges = np.empty((0, 2)) if lines is None else np.diff(lines.reshape(-1, 2, 2), axis=1)[:, 0] / max(grey.shape)
    edges = edges[length(edges) > SHORTEST]
    angles_deg, candidates_deg = np.degrees(np.arctan2(edges[:, 0], -edges[:, 1])), np.arange(-45, 45)
    offsets_deg = (angles_deg - candidates_deg[:, None] + 45) % 90 - 45
    votes = (np.abs(offsets_deg) < SAME_DEG) * length(edges)
    best = votes.sum(axis=1).argmax()
    if votes[best].sum() < max(LEAST_LENGTH, LEAST_SHARE * length(edges).sum()):
        return None
    return float(np.radians(candidates_deg[best] + np.average(offsets_deg[best], weights=votes[best])))
