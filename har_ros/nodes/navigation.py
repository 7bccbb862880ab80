"""How the example planner moves a robot: by Nav2's action, or by velocity commands."""

from typing import Any

from action_msgs.msg import GoalStatus
from geometry_msgs.msg import Pose, PoseStamped, Twist, TwistStamped
from rclpy.action import ActionClient
from rclpy.node import Node
from std_msgs.msg import Header

from har_ros.nodes import installed


class Errand:
    """One goal of an action, which can be cancelled even while it is still on its way to the server."""

    def __init__(self, client: ActionClient, goal: Any) -> None:
        self._sent = client.send_goal_async(goal)

    async def result(self) -> Any:
        """None unless it succeeded."""
        handle = await self._sent
        response = await handle.get_result_async() if handle.accepted else None
        return response.result if response and response.status == GoalStatus.STATUS_SUCCEEDED else None

    def cancel(self) -> None:
        if not self._sent.done():
            self._sent.add_done_callback(lambda _: self.cancel())
        elif self._sent.result().accepted:
            self._sent.result().cancel_goal_async()


class Navigator:
    """A client of NavigateToPose, where nav2_msgs is installed."""

    def __init__(self, node: Node, action: str) -> None:
        self._nav2: Any = installed.optional("nav2_msgs.action")
        self._client = self._nav2 and ActionClient(node, self._nav2.NavigateToPose, action)

    def go(self, frame_id: str, pose: Pose) -> Errand | None:
        """None without a server. It has no stamp: Humble looks that up in TF for each new plan, for only 10 s."""
        if not (self._client and self._client.server_is_ready()):
            return None
        return Errand(
            self._client, self._nav2.NavigateToPose.Goal(pose=PoseStamped(header=Header(frame_id=frame_id), pose=pose))
        )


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
