"""The ZED's BODY_34."""

from har_ros.sensors.layouts.layout import Layout

ZED34 = Layout(
    "zed34",
    """
    pelvis navel chest neck
    left_clavicle left_shoulder left_elbow left_wrist left_hand left_tip left_thumb
    right_clavicle right_shoulder right_elbow right_wrist right_hand right_tip right_thumb
    left_hip left_knee left_ankle left_foot right_hip right_knee right_ankle right_foot
    head nose left_eye left_ear right_eye right_ear left_heel right_heel
    """,
)
