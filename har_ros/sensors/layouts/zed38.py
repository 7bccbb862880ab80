"""The ZED's BODY_38."""

from har_ros.sensors.layouts.layout import Layout

ZED38 = Layout(
    "zed38",
    """
    pelvis spine_1 spine_2 spine_3 neck nose left_eye right_eye left_ear right_ear left_clavicle right_clavicle
    left_shoulder right_shoulder left_elbow right_elbow left_wrist right_wrist
    left_hip right_hip left_knee right_knee left_ankle right_ankle
    left_big_toe right_big_toe left_small_toe right_small_toe left_heel right_heel
    left_thumb right_thumb left_index right_index left_middle right_middle left_little right_little
    """,
    head="nose",
)
