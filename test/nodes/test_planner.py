"""Both documented planners, over real DDS."""

import os
import subprocess
import sys
from pathlib import Path

from geometry_msgs.msg import PoseStamped, Twist
from live import messages
from staging import EPOCH_S
from std_msgs.msg import String

from har_ros import msg
from har_ros.bringup import graph, starter
from har_ros.nodes import convert
from har_ros.observations import Event

ROOT = Path(__file__).parents[2]


def event(number, phase, label, start_s=2.0):
    return convert.event_message(
        Event(
            number,
            phase,
            "action",
            label,
            0.9,
            EPOCH_S + start_s,
            EPOCH_S + start_s + 2,
            EPOCH_S + start_s + 1,
            EPOCH_S + start_s + 2,
        ),
        "",
    )


def test_the_planner_greets_a_wave_and_backs_away_until_a_fight_is_withdrawn(environment, probe):
    with starter.running([graph.NodeSpec("planner")], environment) as nodes:
        said, driven = probe.hear(String, "/har/say"), probe.hear(Twist, "/har/cmd_vel")
        probe.offer({"/har/events": msg.ActivityEvent})
        script = [
            (0, event(1, "started", "wave")),
            (0, event(2, "started", "punch")),
            (0.6, event(2, "withdrawn", "punch")),
        ]
        probe.play((time_s, "/har/events", message) for time_s, message in script)
        probe.until(lambda: driven and messages(driven)[-1].linear.x == 0, "a stop")
        probe.play([(0, "/har/events", event(3, "started", "kick"))])
        probe.until(lambda: messages(driven)[-1].linear.x < 0, "another retreat")
        nodes["planner"].terminate()
        probe.until(lambda: messages(driven)[-1].linear.x == 0, "a stop as the planner ends")
    assert [one.data for one in messages(said)] == ["Hello!"] and messages(driven)[0].linear.x < 0


def test_the_manuals_planner_goes_to_whoever_is_engaged(environment, probe):
    script = (ROOT / "docs" / "planner.md").read_text().split("```python")[1].split("```")[0]
    person = msg.Attention(id=4, engagement=msg.Attention.ENGAGED, has_approach=True)
    person.approach.position.x = 1.5
    with subprocess.Popen([sys.executable, "-c", script], env=os.environ | environment) as planner:
        try:
            goals = probe.hear(PoseStamped, "/goal_pose")
            probe.offer({"/har/attention": msg.Attentions})
            probe.until(lambda: probe.node.count_publishers("/goal_pose"), "the planner")
            probe.play((n / 2, "/har/attention", msg.Attentions(people=[person] * (n > 1))) for n in range(4))
            probe.until(lambda: goals, "a goal")
        finally:
            planner.kill()
    assert [one.pose.position.x for one in messages(goals)] == [1.5]
