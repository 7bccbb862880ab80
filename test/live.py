"""Drive a running graph from a test."""

import time

from diagnostic_msgs.msg import DiagnosticArray
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from sensor_msgs.msg import Imu
from staging import WEARABLE, cues_of, frame, person
from visualization_msgs.msg import MarkerArray

from har_ros import msg
from har_ros.playback.playlists import MESSAGES
from har_ros.sensors.drivers import Driver

CAMERA = Driver("", "", "/colour", "/info", "/depth")
SENSORS = {CAMERA.markers: MarkerArray, WEARABLE: Imu}


def play(probe, inputs, start_s=None, rate=1.0):
    start_s = time.time() if start_s is None else start_s
    probe.play(list(cues_of(inputs, MESSAGES, start_s)), rate)


def play_out(probe, inputs, start_s=None):
    """Play, and wait until the recognizer has been through it all and has ended its events."""
    activities = probe.hear(msg.Activities, "/har/activities")
    play(probe, inputs, start_s)
    probe.until(lambda: any(one.camera_alive for one in messages(activities)), "the recognizer")
    probe.until(lambda: not (messages(activities)[-1].camera_alive or messages(activities)[-1].open_events), "the end")


def standing(seconds, start_s=0.0):
    return [frame(start_s + number / 15, person(), source_id=0) for number in range(round(seconds * 15))]


def messages(heard):
    return [message for _, message in heard]


def ended(heard):
    return [event for event in messages(heard) if event.phase == msg.ActivityEvent.ENDED]


def diagnostics(probe):
    """A function that waits until a node's diagnostics mention some words."""
    heard = probe.hear(DiagnosticArray, "/diagnostics")

    def says(node, words):
        def found():
            statuses = (status for report in messages(heard) for status in report.status if status.name.endswith(node))
            return any(
                words in f"{status.message} {[(pair.key, pair.value) for pair in status.values]}" for status in statuses
            )

        probe.until(found, f"{node} to say {words!r}")

    return says


def call(probe, service, name, **request):
    client = probe.node.create_client(service, name)
    probe.until(client.service_is_ready, name)
    future = client.call_async(service.Request(**request))
    probe.until(future.done, name)
    return future.result()


def set_parameter(probe, node, name, value):
    parameters = [Parameter(name, value=value).to_parameter_msg()]
    return call(probe, SetParameters, f"{node}/set_parameters", parameters=parameters).results[0]
