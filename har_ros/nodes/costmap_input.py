"""A costmap, so that approach poses avoid what it shows."""

import numpy as np
from nav_msgs.msg import OccupancyGrid
from scipy.spatial.transform import Rotation

from har_ros.errors import HarError
from har_ros.nodes.convert import xyz_from
from har_ros.sensors.transforms import Transforms
from har_ros.social.occupancy import Grid


def grid_from(message: OccupancyGrid, frame_id: str, stamp_s: float, transforms: Transforms) -> Grid:
    """For people in `frame_id`."""
    info, origin = message.info, np.eye(4)
    if not info.resolution > 0 or len(message.data) != info.width * info.height:
        raise HarError("its size does not fit its data, so it is not used")
    turn = info.origin.orientation
    origin[:3, :3] = Rotation.from_quat(
        [turn.x, turn.y, turn.z, turn.w or not (turn.x or turn.y or turn.z)]
    ).as_matrix()
    origin[:3, 3] = xyz_from(info.origin.position)
    to_map, _ = transforms.lookup(message.header.frame_id, frame_id, stamp_s)
    return Grid(
        np.asarray(message.data).reshape(info.height, info.width), np.linalg.solve(origin, to_map) / info.resolution
    )
