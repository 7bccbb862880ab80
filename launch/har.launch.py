"""har_ros on a robot: a Kinect-style camera and, if there is one, a wearable."""

from typing import Any

from har_ros.bringup import graph, launching
from har_ros.errors import HarError
from har_ros.sensors import drivers
from har_ros.sensors.formats.ros4hri import TRACKED
from launch import LaunchDescription

ARGUMENTS: launching.Declared = {
    "camera": ("azure_kinect", f"Sets the camera's topics: {', '.join(drivers.DRIVERS)}."),
    "start_driver": ("false", "Also start the camera's driver, with settings that work."),
    "colour_topic": ("", "Instead of the preset's. It may end in /compressed."),
    "depth_topic": ("", "Instead of the preset's, or none. It must be registered to colour."),
    "info_topic": ("", "Instead of the preset's."),
    "markers_topic": ("", "Instead of the preset's: another package's skeletons, of any known type."),
    "layout": ("", "Of body markers, such as coco17. Empty: found from their number."),
    "imu_topic": ("", "The wearables' topics, joined by commas. Empty: /wearable/imu."),
    "imu_placement": ("", "Where each is worn, such as right_wrist. Empty: as its frame_id says."),
    "fixed_frame": ("", "The TF frame to track people in. Empty: odom if TF leads there."),
    "odometry_topic": ("", "nav_msgs/Odometry, for a robot that does not put it on TF."),
    "costmap_topic": ("", "A nav_msgs/OccupancyGrid that approach poses avoid, or none. Empty: Nav2's global costmap."),
    "record": ("", "Record the inputs, camera images included, in a new bag in this folder."),
    "nodes": (",".join(graph.STAGES), "Which nodes run here, to spread them over machines."),
}


def actions(arguments: launching.Arguments) -> list[Any]:
    def listed(name: str) -> list[str] | str:
        return [entry.strip() for entry in arguments[name].split(",")] if arguments[name] else ""

    if strange := set(listed("nodes")) - set(graph.STAGES):
        raise HarError(f"nodes names {min(strange)!r}; the nodes are {', '.join(graph.STAGES)}")
    preset = drivers.driver(arguments["camera"])
    camera, odometry = launching.in_namespace(preset, arguments), arguments["odometry_topic"]
    costmap = arguments["costmap_topic"] or arguments.within("/global_costmap/costmap")
    costmap = "" if costmap == "none" else costmap
    parameters: dict[str, dict[str, Any]] = {
        "body": {"pose": "" if camera.colour else "markers", "layout": arguments["layout"]},
        "imu": {"topics": listed("imu_topic"), "placements": listed("imu_placement")},
        # Ours must not be mixed with the ROS4HRI bodies that are the input.
        "tracker": {
            "fixed_frame": arguments["fixed_frame"],
            "ros4hri_root": "/har/humans" * camera.markers.endswith(TRACKED),
        },
        "recognizer": {"model": arguments["model"]},
    }
    specs = [spec for spec in graph.stages(camera, odometry, parameters, costmap) if spec.name in listed("nodes")]
    if arguments["record"]:
        specs.append(graph.recorder(arguments["record"], camera, odometry))
    driver = launching.start_driver(preset, arguments) if arguments.flag("start_driver") else []
    return launching.start(specs, arguments) + driver


def generate_launch_description() -> LaunchDescription:
    return launching.description(ARGUMENTS, actions)
