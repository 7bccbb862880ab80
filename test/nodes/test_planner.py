"""Both documented planners, over real DDS."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from geometry_msgs.msg import Twist, TwistStamped
from har_ros.action import WaitForEvent
from live import messages
from rclpy.action import ActionServer, CancelResponse
from staging import EPOCH_S
from std_msgs.msg import String

from har_ros import msg
from har_ros.bringup import graph, starter
from har_ros.labels import LABELS, Roles
from har_ros.nodes import convert
from har_ros.nodes.inputs import LATCHED
from har_ros.observations import Event

ROOT = Path(__file__).parents[2]


def event(number, phase, label, **who):
    return convert.MESSAGES.event(Event(number, phase, "action", label, 0.9, *[EPOCH_S] * 4, **who), "")


def attention(has_approach=True, **fields):
    person = msg.Attention(id=4, engagement=msg.Attention.ENGAGED, has_approach=has_approach, **fields)
    person.approach.position.x = 1.5
    return msg.Attentions(header=convert.header(EPOCH_S, "odom"), people=[person])


class Nav2:
    """A stand-in server with the real action definition. A goal lasts until it is cancelled, or is told to arrive."""

    def __init__(self, probe):
        self.kind = pytest.importorskip("nav2_msgs.action").NavigateToPose
        self.probe, self.goals, self.cancels = probe, [], []
        cancel = lambda handle: self.cancels.append(handle) or CancelResponse.ACCEPT  # noqa: E731
        ActionServer(
            probe.node,
            self.kind,
            "/navigate_to_pose",
            self._finish,
            handle_accepted_callback=self.goals.append,
            cancel_callback=cancel,
        )

    def _finish(self, handle):
        handle.succeed()
        return self.kind.Result()

    def arrive(self):
        self.goals[-1].execute()

    def show(self, message, until, what):
        self.probe.until(lambda: self.probe.play([(0.1, "/har/attention", message)]) and until(), what)


def answering(probe, *labels):
    """A stand-in for the tracker's action, which meets its goals with these events in turn. It returns the goals."""
    goals, answers = [], iter(labels)

    def finish(handle):
        goals.append(handle.request)
        if label := next(answers, None):
            handle.succeed()
        else:
            handle.abort()
        return WaitForEvent.Result(
            outcome="found" if label else "timed_out", event=event(9, "started", label or "", people=(4,))
        )

    ActionServer(probe.node, WaitForEvent, "/har/wait_for_event", finish)
    return goals


@pytest.mark.parametrize("command", [Twist, TwistStamped])
def test_the_planner_greets_a_wave_and_backs_away_until_a_fight_is_withdrawn(environment, probe, command):
    def speeds():
        return [getattr(one, "twist", one).linear.x for one in messages(driven)]

    with starter.running([graph.NodeSpec("planner")], environment) as nodes:
        said, driven = probe.hear(String, "/har/say"), probe.hear(command, "/har/cmd_vel")
        roles = probe.node.create_publisher(msg.LabelRoles, "/har/label_roles", LATCHED)
        roles.publish(convert.MESSAGES.roles(Roles.of(LABELS)))
        probe.until(roles.get_subscription_count, "the planner")
        probe.offer({"/har/events": msg.ActivityEvent})
        script = [
            (0, event(1, "started", "wave")),
            (0, event(2, "started", "punch")),
            (0.6, event(2, "withdrawn", "punch")),
        ]
        probe.play((time_s, "/har/events", message) for time_s, message in script)
        probe.until(lambda: driven and speeds()[-1] == 0, "a stop")
        probe.play([(0, "/har/events", event(3, "started", "kick"))])
        probe.until(lambda: speeds()[-1] < 0, "another retreat")
        nodes["planner"].terminate()
        probe.until(lambda: speeds()[-1] == 0, "a stop as the planner ends")
        probe.play([(0, "/har/events", event(n, "ended", "wave")) for n in (1, 3)])
    assert [one.data for one in messages(said)] == ["Hello!"] and speeds()[0] < 0


def test_the_planner_goes_asks_and_waits_obeys_a_stop_and_looks_for_a_wearer_who_falls(environment, probe):
    nav2, questions = Nav2(probe), answering(probe, "thumbs_up")
    with starter.running([graph.NodeSpec("planner", {"navigate_action": "/navigate_to_pose"})], environment):
        said = probe.hear(String, "/har/say")
        alarms = probe.node.create_publisher(msg.Alarms, "/har/alarms", LATCHED)
        probe.offer({"/har/attention": msg.Attentions, "/har/activities": msg.Activities})
        probe.play([(0, "/har/activities", msg.Activities(activities=[msg.Activity(people=[4], wearer="ann")]))])
        nav2.show(attention(), lambda: nav2.goals, "a goal")
        probe.play((n / 10, "/har/attention", attention()) for n in range(3))
        [goal] = (one.request.pose for one in nav2.goals)
        assert (goal.pose.position.x, goal.header) == (1.5, convert.header(0, "odom")) and not nav2.cancels
        nav2.show(attention(has_approach=False, gesture_at_robot="stop"), lambda: nav2.cancels, "a cancellation")
        nav2.show(attention(gesture_at_robot="beckon"), lambda: len(nav2.goals) == 2, "another goal")
        assert not said
        nav2.arrive()
        probe.until(lambda: len(said) == 2, "a question and a reply")
        assert [(one.labels, one.person) for one in questions] == [(["thumbs_up", "thumbs_down"], 4)]

        probe.play([(0, "/har/attention", msg.Attentions())])
        alarms.publish(msg.Alarms(alarms=[msg.Alarm(id=1, wearers=["ann"])]))
        probe.until(lambda: len(said) == 3 and len(nav2.goals) == 3, "a search")
        alarms.publish(msg.Alarms())
        probe.until(lambda: nav2.cancels[-1] is nav2.goals[2], "the search to be called off")
    assert "fetch" in messages(said)[1].data and "ann" in messages(said)[2].data


def test_the_manuals_planner_waits_for_a_wave_and_then_for_an_answer(environment, probe):
    script, questions = (
        (ROOT / "docs" / "planner.md").read_text().split("```python")[1].split("```")[0],
        answering(probe, "wave", "thumbs_down"),
    )
    with subprocess.Popen(
        [sys.executable, "-c", script], env=os.environ | environment, stdout=subprocess.PIPE, text=True
    ) as planner:
        try:
            probe.until(lambda: planner.poll() is not None, "the script")
        finally:
            planner.kill()
        assert "thumbs_down" in planner.stdout.read()
    assert [(one.at_robot, one.person) for one in questions] == [(True, 0), (False, 4)]
