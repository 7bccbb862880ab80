"""Both documented planners, over real DDS."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from action_msgs.srv import CancelGoal
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
from live import messages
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
    """Listens where Nav2 does."""

    def __init__(self, probe, namespace=""):
        self.probe, self.goals, self.cancels = probe, probe.hear(PoseStamped, f"{namespace}/goal_pose"), []
        service = f"{namespace}/navigate_to_pose/_action/cancel_goal"
        probe.node.create_service(CancelGoal, service, lambda request, reply: self.cancels.append(request) or reply)
        probe.until(lambda: probe.node.count_publishers(f"{namespace}/goal_pose"), "the planner")

    def show(self, message, until, what):
        self.probe.until(lambda: self.probe.play([(0.1, "/har/attention", message)]) and until(), what)

    def check_that_a_stop_holds_until_the_next_call(self):
        self.show(attention(), lambda: self.goals, "a goal")
        self.probe.play((n / 10, "/har/attention", attention()) for n in range(3))
        assert not self.cancels
        self.show(attention(has_approach=False, gesture_at_robot="stop"), lambda: self.cancels, "a cancellation")
        [goal] = messages(self.goals)
        assert (goal.pose.position.x, goal.header) == (1.5, convert.header(0, "odom"))
        self.show(attention(gesture_at_robot="beckon"), lambda: len(self.goals) == 2, "another goal")


@pytest.mark.parametrize("command", [Twist, TwistStamped])
def test_the_planner_greets_a_wave_and_backs_away_until_a_fight_is_withdrawn(environment, probe, command):
    def speeds():
        return [getattr(one, "twist", one).linear.x for one in messages(driven)]

    with starter.running([graph.NodeSpec("planner")], environment) as nodes:
        said, driven, nav2 = probe.hear(String, "/har/say"), probe.hear(command, "/har/cmd_vel"), Nav2(probe, "/har")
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
        probe.until(lambda: driven and speeds()[-1] == 0 and nav2.cancels, "a stop")
        probe.play([(0, "/har/events", event(3, "started", "kick"))])
        probe.until(lambda: speeds()[-1] < 0, "another retreat")
        nodes["planner"].terminate()
        probe.until(lambda: speeds()[-1] == 0, "a stop as the planner ends")
        probe.play([(0, "/har/events", event(n, "ended", "wave")) for n in (1, 3)])
    assert [one.data for one in messages(said)] == ["Hello!"] and speeds()[0] < 0


def test_the_planner_obeys_a_stop_and_looks_for_a_wearer_who_falls_out_of_view(environment, probe):
    with starter.running([graph.NodeSpec("planner", remappings={"goal_pose": "/goal_pose"})], environment):
        said, nav2 = probe.hear(String, "/har/say"), Nav2(probe)
        probe.offer(
            {"/har/attention": msg.Attentions, "/har/events": msg.ActivityEvent, "/har/activities": msg.Activities}
        )
        probe.play([(0, "/har/activities", msg.Activities(activities=[msg.Activity(people=[4], wearer="ann")]))])
        nav2.check_that_a_stop_holds_until_the_next_call()
        probe.play(
            [
                (0, "/har/attention", msg.Attentions()),
                (0.3, "/har/events", event(1, "started", "fall", wearers=("ann",))),
            ]
        )
        probe.until(lambda: said and len(nav2.goals) == 3, "a search")
        nav2.cancels.clear()
        probe.play([(0, "/har/events", event(1, "withdrawn", "fall", wearers=("ann",)))])
        probe.until(lambda: nav2.cancels, "the search to be called off")
    assert "ann" in messages(said)[0].data and messages(nav2.goals)[2].pose.position.x == 1.5


def test_the_manuals_planner_goes_to_whoever_is_engaged_and_obeys_a_stop(environment, probe):
    script = (ROOT / "docs" / "planner.md").read_text().split("```python")[1].split("```")[0]
    with subprocess.Popen([sys.executable, "-c", script], env=os.environ | environment) as planner:
        try:
            nav2 = Nav2(probe)
            probe.offer({"/har/attention": msg.Attentions})
            nav2.check_that_a_stop_holds_until_the_next_call()
        finally:
            planner.kill()
