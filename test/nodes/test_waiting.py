"""The action, the alarms, areas, a costmap and switches, through the single process over real DDS."""

import json
from pathlib import Path

import live
import numpy as np
import pytest
from action_msgs.msg import GoalStatus
from falling import faller, watched
from har_ros.action import WaitForEvent
from har_ros.srv import Acknowledge
from live import CAMERA, messages
from nav_msgs.msg import OccupancyGrid, Odometry
from rclpy.action import ActionClient
from std_msgs.msg import Bool
from visualization_msgs.msg import MarkerArray

from har_ros import msg
from har_ros.bringup import graph, starter
from har_ros.lab.benchmarks.streams import Staging, stream_of
from har_ros.nodes import convert
from har_ros.nodes.inputs import LATCHED
from har_ros.observations import Switching
from har_ros.recordings.labels import Span
from har_ros.sensors.messages import FRAME_ID
from har_ros.sensors.transforms import OPTICAL_QUATERNION
from har_ros.teaching.room import RoomLog, with_room

AREAS = ["lobby: 1 -2, 4 -2, 4 2, 1 2", "stairs: 6 0, 7 0, 7 1"]


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """Its own, since it leaves alarms behind."""
    return starter.private_environment(tmp_path_factory.mktemp("ros_home"))


def stages(**recognizer):
    parameters = {"body": {"pose": "markers"}, "tracker": {"areas": AREAS}, "recognizer": recognizer}
    return graph.in_one_process(graph.stages(CAMERA, "/odom", parameters, "/costmap"))


def mount(probe):
    """The camera stands still, 1 m up, and looks along x."""
    probe.wait_for_links()
    probe.offer({CAMERA.markers: MarkerArray, "/odom": Odometry})
    odometry = Odometry(header=convert.header(2**31 - 1, "odom"), child_frame_id=FRAME_ID)
    pose = odometry.pose.pose
    pose.position.z, (pose.orientation.x, pose.orientation.y, pose.orientation.z, pose.orientation.w) = (
        1.0,
        OPTICAL_QUATERNION.tolist(),
    )
    probe.play([(0, "/odom", odometry)])


def test_several_goals_wait_at_once_and_each_ends_in_its_own_way(environment, probe, utd, model, tmp_path):
    switchings = [Switching(100.0 * n, f"/home/{'door' if n % 2 else 'fridge'}", True) for n in range(60)]
    spans = [Span(one.stamp_s, one.stamp_s + 1, "snack") for one in switchings[::2]]
    with_room(model, [RoomLog(switchings, spans, 6000)]).save(tmp_path / "model")
    wishes = {
        "aimed": {"labels": ["wave", "stop"], "area": "lobby", "at_robot": True},
        "by the first": {"labels": ["wave"], "person": 1},
        "by another": {"labels": ["wave"], "person": 2},
        "elsewhere": {"labels": ["wave"], "area": "stairs"},
        "of the room": {"labels": ["snack"]},
        "impatient": {"labels": ["clap"], "timeout_s": 1.0},
        "misspelt": {"labels": ["wav"]},
    }
    with starter.running(stages(model=str(tmp_path / "model")), environment):
        client, feedback = ActionClient(probe.node, WaitForEvent, "/har/wait_for_event"), []
        attention, whereabouts = (
            probe.hear(msg.Attentions, "/har/attention"),
            probe.hear(msg.Whereabouts, "/har/whereabouts"),
        )
        mount(probe)
        probe.offer({"/home/fridge": Bool, "/costmap": OccupancyGrid})
        probe.until(client.server_is_ready, "the action")
        sent = {
            name: client.send_goal_async(WaitForEvent.Goal(**wish), lambda one: feedback.append(one.feedback))
            for name, wish in wishes.items()
        }
        probe.until(lambda: all(one.done() for one in sent.values()), "the goals")
        ends = {name: one.result().get_result_async() for name, one in sent.items()}

        grid = OccupancyGrid(header=convert.header(0, "odom"), data=np.repeat([[0], [100]], 400).tolist())
        grid.info.width, grid.info.height, grid.info.resolution, grid.info.origin.position.y = 20, 40, 0.25, -5.5
        probe.play([(0, "/costmap", grid)])
        live.play(probe, stream_of([utd("wave")], Staging(wearable=False)).inputs)
        probe.play([(0, "/home/fridge", Bool(data=True))])
        for name in ("by another", "elsewhere"):
            sent[name].result().cancel_goal_async()
        probe.until(lambda: all(one.done() for one in ends.values()), "the results")

    results = {name: one.result().result for name, one in ends.items()}
    assert [one.outcome for one in results.values()] == [
        "found",
        "found",
        "cancelled",
        "cancelled",
        "found",
        "timed_out",
        "refused",
    ]
    assert [one.result().status == GoalStatus.STATUS_SUCCEEDED for one in ends.values()] == [
        one.outcome == "found" for one in results.values()
    ]
    found = results["aimed"]
    assert (found.event.label, found.areas, found.at_robot) == ("wave", ["lobby"], True) and 2 < found.position.x < 4
    assert "wave" in results["misspelt"].message and any(
        one.camera_alive and list(one.people) == [1] for one in feedback
    )
    assert {tuple(one.areas) for message in messages(whereabouts) for one in message.people} == {("lobby",)}
    assert [one.approach.position.y for message in messages(attention) for one in message.people][-1] < -0.5


def test_an_alarm_outlasts_a_dead_camera_and_a_killed_node_until_it_is_acknowledged(environment, probe):
    alarms = probe.hear(msg.Alarms, "/har/alarms", LATCHED)

    def listed():
        return [(one.observed, one.areas) for one in messages(alarms)[-1].alarms] if alarms else None

    with starter.running(stages(), environment) as nodes:
        mount(probe)
        live.play(probe, watched(lambda t: [faller(t)], 7, source_id=0)[15:])
        probe.until(lambda: listed() == [(False, ["lobby"])], "an alarm that is not observed")
        before = messages(alarms)[-1].alarms[0]
        nodes["stages"].kill()
    alarms.clear()
    with starter.running(stages(alarms_file="none"), environment):  # as in a replay
        probe.until(lambda: listed() == [], "no alarm")
    with starter.running(stages(), environment):
        probe.until(listed, "the alarm")
        assert messages(alarms)[-1].alarms == [before] and before.frame_id == "odom"
        assert not live.call(probe, Acknowledge, "/har/acknowledge", id=before.id + 1).success
        assert live.call(probe, Acknowledge, "/har/acknowledge", id=before.id).success
        probe.until(lambda: listed() == [], "its end")
    [kept] = Path(environment["ROS_HOME"]).glob("har_ros/*alarms.json")
    assert [one["is_acknowledged"] for one in json.loads(kept.read_text())["alarms"]] == [True]
