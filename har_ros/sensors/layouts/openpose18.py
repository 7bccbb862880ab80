"""OpenPose's 18 keypoints, an order that ROS4HRI and the ZED's smallest body share."""

from har_ros.sensors.layouts.layout import Layout

OPENPOSE18 = Layout(
    "openpose18",
    """
    nose neck
    right_shoulder right_elbow right_wrist left_shoulder left_elbow left_wrist
    right_hip right_knee right_ankle left_hip left_knee left_ankle
    right_eye left_eye right_ear left_ear
    """,
    head="nose",
)
