"""COCO's keypoints, as MoveNet and YOLO give them."""

from har_ros.sensors.layouts.layout import Layout

COCO17 = Layout(
    "coco17",
    """
    nose left_eye right_eye left_ear right_ear
    left_shoulder right_shoulder left_elbow right_elbow left_wrist right_wrist
    left_hip right_hip left_knee right_knee left_ankle right_ankle
    """,
    head="nose",
)
