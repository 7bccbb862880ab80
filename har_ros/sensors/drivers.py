"""The camera drivers that har_ros knows: their topics, and how to start them with settings that work."""

from dataclasses import dataclass, field, replace
from typing import Any

from har_ros.errors import HarError


@dataclass(frozen=True)
class Driver:
    package: str
    executable: str
    colour: str
    info: str
    depth: str = ""
    markers: str = "/body_tracking_data"
    namespace: str = ""  # of the driver's node
    name: str | None = None
    parameters: dict[str, Any] = field(default_factory=dict)
    static_transform: str = ""  # for static_transform_publisher, where the driver leaves its frames to a launch file


AZURE = Driver(
    "azure_kinect_ros_driver",
    "node",
    "/rgb/image_raw",
    "/rgb/camera_info",
    "/depth_to_rgb/image_raw",
    parameters={"color_enabled": True, "color_resolution": "720P", "fps": 30, "point_cloud": False},
)
DRIVERS = {
    "azure_kinect": AZURE,
    # Without colour the driver leaves the processor to its body tracker.
    "azure_kinect_body": replace(
        AZURE, colour="", info="", depth="", parameters={"body_tracking_enabled": True, "fps": 30, "point_cloud": False}
    ),
    "kinect2": Driver(
        "kinect2_bridge",
        "kinect2_bridge_node",
        "/kinect2/qhd/image_color_rect",
        "/kinect2/qhd/camera_info",
        "/kinect2/qhd/image_depth_rect",
        parameters={"publish_tf": True, "base_name_tf": "kinect2"},
    ),
    # This driver cannot register its depth, so only colour is used.
    "kinect_ros2": Driver(
        "kinect_ros2", "kinect_ros2_node", "/kinect/image_raw", "/kinect/camera_info", namespace="kinect"
    ),
    "openni2": Driver(
        "openni2_camera",
        "openni2_camera_driver",
        "/camera/rgb/image_raw",
        "/camera/rgb/camera_info",
        "/camera/depth/image_raw",
        namespace="camera",
        parameters={
            "depth_registration": True,
            "rgb_frame_id": "camera_rgb_optical_frame",
            "depth_frame_id": "camera_depth_optical_frame",
        },
        static_transform="--frame-id camera_link --child-frame-id camera_rgb_optical_frame "
        "--y -0.045 --roll -1.5707963 --yaw -1.5707963",
    ),
    "realsense": Driver(
        "realsense2_camera",
        "realsense2_camera_node",
        "/camera/camera/color/image_raw",
        "/camera/camera/color/camera_info",
        "/camera/camera/aligned_depth_to_color/image_raw",
        namespace="camera",
        name="camera",
        parameters={
            "align_depth.enable": True,
            "enable_sync": True,
            "rgb_camera.color_profile": "640,480,30",
            # The node opens every stream unless told otherwise, and many hosts cannot open the IMU or carry them all.
            **{f"enable_{stream}": False for stream in ("infra", "infra1", "infra2", "gyro", "accel", "motion")},
        },
    ),
    "orbbec": Driver(
        "orbbec_camera",
        "orbbec_camera_node",
        "/camera/color/image_raw",
        "/camera/color/camera_info",
        "/camera/depth/image_raw",
        namespace="camera",
        name="camera",
        parameters={
            "enable_color": True,
            "enable_depth": True,
            "color_fps": 30,
            "depth_fps": 30,
            "depth_registration": True,
            "align_mode": "SW",
            "enable_frame_sync": True,
        },
    ),
    "oakd": Driver(
        "depthai_ros_driver",
        "camera_node",
        "/oak/rgb/image_raw",
        "/oak/rgb/camera_info",
        "/oak/stereo/image_raw",
        name="oak",
        parameters={
            "camera.i_pipeline_type": "RGBD",
            "camera.i_nn_type": "none",
            "camera.i_enable_imu": False,
            "camera.i_publish_tf_from_calibration": True,
            "stereo.i_align_depth": True,
        },
    ),
    # The robot starts its OAK-D itself, and sends only a square preview, to which no depth is registered.
    "turtlebot4": Driver("", "", "/oakd/rgb/preview/image_raw", "/oakd/rgb/preview/camera_info"),
    "webcam": Driver(
        "usb_cam",
        "usb_cam_node_exe",
        "/image_raw",
        "/camera_info",
        parameters={"pixel_format": "yuyv2rgb", "brightness": -1},  # -1 keeps the camera's own; the driver's is dark
    ),
    "v4l2_camera": Driver("v4l2_camera", "v4l2_camera_node", "/image_raw", "/camera_info"),
    "camera_ros": Driver(
        "camera_ros",
        "camera_node",
        "/camera/image_raw",
        "/camera/camera_info",
        name="camera",
        parameters={"width": 640, "height": 480},
    ),
    # These take another package's skeletons, so only recognition is left to do. That package is started as it says.
    "zed": Driver("", "", "", "", markers="/zed/zed_node/body_trk/skeletons"),
    "yolo": Driver("", "", "", "/camera/rgb/camera_info", markers="/yolo/tracking"),
    "yolo_3d": Driver("", "", "", "", markers="/yolo/detections_3d"),
    "ros4hri": Driver("", "", "", "/camera_info", markers="/humans/bodies/tracked"),
    "markers": Driver("", "", "", ""),
}


def driver(name: str) -> Driver:
    if name not in DRIVERS:
        raise HarError(f"there is no camera preset {name!r}; choose from {', '.join(DRIVERS)}")
    return DRIVERS[name]
