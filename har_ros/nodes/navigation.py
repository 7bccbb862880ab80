"""How the example planner moves a robot: by Nav2's goals, or by velocity commands."""

import math
from time import monotonic
from typing import Any

from action_msgs.srv import CancelGoal
from geometry_msgs.msg import Pose, PoseStamped, Twist, TwistStamped
from rclpy.node import Node
from std_msgs.msg import Header

from har_ros.nodes import installed

CANCELLING_S = 0.5  # a goal that is still on its way escapes the first request
SETTLING_S = 1.0  # Nav2 also drops a goal that arrives while it cancels


class Navigator:
    """Sends goals on `goal_pose`, and cancels them at the `navigate_to_pose` action beside wherever that leads."""

    def __init__(self, node: Node) -> None:
        self._goals = node.create_publisher(PoseStamped, "goal_pose", 10)
        beside = node.resolve_topic_name("goal_pose").rpartition("/")[0]
        self._cancel = node.create_client(CancelGoal, f"{beside}/navigate_to_pose/_action/cancel_goal")
        self._cancelled_s = -math.inf

    @property
    def is_ready(self) -> bool:
        return monotonic() - self._cancelled_s > SETTLING_S

    def go(self, frame_id: str, pose: Pose) -> None:
        """Without a stamp: Humble looks it up in TF for each new plan, and TF remembers only 10 s."""
        self._goals.publish(PoseStamped(header=Header(frame_id=frame_id), pose=pose))

    def cancel(self) -> None:
        self._cancelled_s = monotonic()
        self.update()

    def update(self) -> None:
        if monotonic() - self._cancelled_s < CANCELLING_S and self._cancel.service_is_ready():
            self._cancel.call_async(CancelGoal.Request())  # a goal sent by topic has no id; this names them all


class Base:
    """Sends `cmd_vel` in the type that its subscriber takes: TurtleBot 4 on Jazzy, and Kilted, want it stamped."""

    def __init__(self, node: Node) -> None:
        self._node, self._topic = node, node.resolve_topic_name("cmd_vel")
        self._commands = node.create_publisher(Twist, "cmd_vel", 10)

    def update(self) -> None:
        wanted = {one.topic_type for one in self._node.get_subscriptions_info_by_topic(self._topic)}
        kind = next((one for one in (TwistStamped, Twist) if installed.type_of(one) in wanted), None)
        if kind not in (None, self._commands.msg_type):
            self._node.destroy_publisher(self._commands)
            self._commands = self._node.create_publisher(kind, "cmd_vel", 10)

    def drive(self, forward_m_s: float) -> None:
        command: Any = Twist()
        command.linear.x = forward_m_s
        if self._commands.msg_type is TwistStamped:
            head = Header(stamp=self._node.get_clock().now().to_msg(), frame_id="base_link")
            command = TwistStamped(header=head, twist=command)
        self._commands.publish(command)
