import numpy as np
import pytest

from har_ros.faults import Faults
from har_ros.sensors.transforms import OPTICAL_QUATERNION, Transforms
from har_ros.tracking.camera_pose import CameraLocator


def test_the_latest_pose_of_a_silent_camera_is_one_that_tf_covers():
    transforms = Transforms()
    for stamp_s in np.arange(10, 20.1, 0.5):
        transforms.add("odom", "camera", stamp_s, np.r_[stamp_s - 10, 0, 1, OPTICAL_QUATERNION])
    camera, stamp_s = CameraLocator("", transforms, Faults()).latest("camera", 20.4)
    assert (camera[0, 3], stamp_s) == pytest.approx((10, 20))
