"""The fields of the messages that we read beside the standard ones, for bags that do not define them."""

from har_ros.sensors.formats import ros4hri, yolo, zed

HEADER = "std_msgs/Header header"
ZED = {
    "ObjectsStamped": f"{HEADER}, Object[] objects",
    "Object": "string label, int16 label_id, string sublabel, float32 confidence, float32[3] position, "
    "float32[6] position_covariance, float32[3] velocity, bool tracking_available, int8 tracking_state, "
    "int8 action_state, BoundingBox2Di bounding_box_2d, BoundingBox3D bounding_box_3d, float32[3] dimensions_3d, "
    "bool skeleton_available, int8 body_format, BoundingBox2Df head_bounding_box_2d, "
    "BoundingBox3D head_bounding_box_3d, float32[3] head_position, Skeleton2D skeleton_2d, Skeleton3D skeleton_3d",
    "BoundingBox2Di": "Keypoint2Di[4] corners",
    "BoundingBox2Df": "Keypoint2Df[4] corners",
    "BoundingBox3D": "Keypoint3D[8] corners",
    "Skeleton2D": "Keypoint2Df[70] keypoints",
    "Skeleton3D": "Keypoint3D[70] keypoints",
    "Keypoint2Di": "uint32[2] kp",
    "Keypoint2Df": "float32[2] kp",
    "Keypoint3D": "float32[3] kp",
}
YOLO = {
    "DetectionArray": f"{HEADER}, Detection[] detections",
    "Detection": "int32 class_id, string class_name, float64 score, string id, BoundingBox2D bbox, "
    "BoundingBox3D bbox3d, Mask mask, KeyPoint2DArray keypoints, KeyPoint3DArray keypoints3d",
    "BoundingBox2D": "Pose2D center, Vector2 size",
    "BoundingBox3D": "geometry_msgs/Pose center, geometry_msgs/Vector3 size, string frame_id",
    "Mask": "int32 height, int32 width, Point2D[] data",
    "KeyPoint2DArray": "KeyPoint2D[] data",
    "KeyPoint3DArray": "KeyPoint3D[] data, string frame_id",
    "KeyPoint2D": "int32 id, Point2D point, float64 score",
    "KeyPoint3D": "int32 id, geometry_msgs/Point point, float64 score",
    "Pose2D": "Point2D position, float64 theta",
    "Point2D": "float64 x, float64 y",
    "Vector2": "float64 x, float64 y",
}
ROS4HRI = {
    "IdsList": f"{HEADER}, string[] ids",
    "Skeleton2D": f"{HEADER}, NormalizedPointOfInterest2D[18] skeleton",
    "NormalizedPointOfInterest2D": "float32 x, float32 y, float32 c",
}
OURS = {
    "ActivityEvent": f"{HEADER}, uint64 id, string phase, string kind, string label, float32 confidence, "
    "uint32[] people, uint32 actor, string[] wearers, string[] sensors, builtin_interfaces/Time start, "
    "builtin_interfaces/Time end, builtin_interfaces/Time first_seen"
}
PACKAGES = {
    kind.partition("/")[0]: messages
    for kinds, messages in ((zed.TYPES, ZED), (yolo.TYPES, YOLO), ([ros4hri.IDS_TYPE], ROS4HRI), (["har_ros"], OURS))
    for kind in kinds
}
