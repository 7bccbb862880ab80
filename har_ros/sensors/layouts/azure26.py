"""The Azure Kinect body tracker's joints in its early releases, which had no hands."""

from har_ros.sensors.layouts.layout import Layout

AZURE26 = Layout(
    "azure26",
    """
    pelvis navel chest neck
    left_clavicle left_shoulder left_elbow left_wrist
    right_clavicle right_shoulder right_elbow right_wrist
    left_hip left_knee left_ankle left_foot
    right_hip right_knee right_ankle right_foot
    head nose left_eye left_ear right_eye right_ear
    """,
)
