"""`har doctor` on a live graph: collect what the nodes say of themselves, and compare it with what is published."""

from time import monotonic
from typing import Any

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.executors import SingleThreadedExecutor

from har_ros.bringup.graph import STAGES
from har_ros.doctor.diagnostics import LEAST_FRAMES_HZ, Diagnostic, rate_diagnostic
from har_ros.doctor.view import LiveView
from har_ros.nodes.inputs import MIXED
from har_ros.parameter_file import NAMESPACE
from har_ros.recordings.topics import IMAGE_TYPES
from har_ros.sensors.drivers import DRIVERS

DISCOVERY_S = 5.0  # a busy machine may take this much longer to find a node


def check_graph(namespace: str, seconds: float) -> list[Diagnostic]:
    robot = f"/{namespace.strip('/')}".rstrip("/")
    names = {name: f"{robot}/{NAMESPACE}/{name}" for name in STAGES}
    view = LiveView(f"{robot}/{NAMESPACE}")
    statuses, published = _listen(seconds, set(names.values()), view)
    own = {name: statuses[full] for name, full in names.items() if full in statuses}
    diagnostics = []
    if not own:
        diagnostics.append(
            Diagnostic(f"no node reports in {robot}/{NAMESPACE}; launch har.launch.py, with this ROS_DOMAIN_ID")
        )
    for name in STAGES if own else ():
        if name not in own:
            diagnostics.append(
                Diagnostic(f"{name}: it is not running; look at the launch's output, or set use_respawn:=true")
            )
        elif own[name].message == "not active":
            diagnostics.append(
                Diagnostic(f"{name}: it is not active; `ros2 lifecycle set` it to configure, then activate")
            )
        else:
            diagnostics.append(Diagnostic(f"{name}: {own[name].message}", own[name].level != DiagnosticStatus.OK))
    rate_hz = (
        float({pair.key: pair.value for pair in own["tracker"].values}["output rate (Hz)"]) if "tracker" in own else 0
    )
    if rate_hz:
        remedy = "raise the driver's frame rate (start_driver:=true does), or lower pose_side_px"
        return [*diagnostics, rate_diagnostic("frames tracked", rate_hz, LEAST_FRAMES_HZ, remedy), *view.diagnostics()]
    if any(status.message.startswith(MIXED) for status in own.values()):  # the preset is right, then
        return diagnostics
    return [*diagnostics, _on_camera(published, robot)]


def _listen(seconds: float, expected: set[str], view: LiveView) -> tuple[dict[str, Any], dict[str, str]]:
    """Each node's last status, and each published topic's type."""
    context = rclpy.Context()
    rclpy.init(context=context)
    try:
        node, statuses = rclpy.create_node("har_doctor", context=context), {}
        node.create_subscription(
            DiagnosticArray, "/diagnostics", lambda one: statuses.update({s.name: s for s in one.status}), 50
        )
        view.listen(node)
        executor, until_s = SingleThreadedExecutor(context=context), monotonic() + seconds
        executor.add_node(node)

        def published() -> dict[str, str]:
            return {
                topic: kinds[0] for topic, kinds in node.get_topic_names_and_types() if node.count_publishers(topic)
            }

        def is_incomplete() -> bool:
            """Discovery can be slow, so wait longer before saying that a node or the camera is missing."""
            complains = any(one.level != DiagnosticStatus.OK for name, one in statuses.items() if name in expected)
            return bool(expected - statuses.keys()) or (complains and not _images(published()))

        while monotonic() < until_s or (monotonic() < until_s + DISCOVERY_S and is_incomplete()):
            executor.spin_once(0.1)
        return statuses, published()
    finally:
        rclpy.shutdown(context=context)


def _images(published: dict[str, str]) -> list[str]:
    return [topic for topic, kind in published.items() if kind in IMAGE_TYPES and f"/{NAMESPACE}/" not in topic]


def _on_camera(published: dict[str, str], robot: str) -> Diagnostic:
    for name, driver in DRIVERS.items():
        if robot + (driver.colour or driver.markers) in published:
            return Diagnostic(
                f"no frames are tracked, and the topics that are published fit camera:={name}; launch with that"
            )
    if images := _images(published):
        return Diagnostic(f"no frames are tracked; name one of {', '.join(images)} in colour_topic:=")
    return Diagnostic("no camera publishes anything; start its driver, or launch with start_driver:=true")
