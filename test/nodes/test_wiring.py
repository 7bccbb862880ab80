import rclpy
from std_msgs.msg import String

from har_ros.nodes.inputs import Input
from har_ros.playback.wiring import is_heard


def test_a_publisher_is_heard_only_once_the_stage_has_seen_it_too(probe):
    stage = rclpy.create_node("tracker", context=probe.node.context)
    listening = Input(stage, String, "/words", print, depth=1)
    publisher = probe.node.create_publisher(String, "/words", 1)
    probe.until(lambda: publisher.get_subscription_count() and stage.count_publishers("/words"), "a match")
    assert not is_heard(probe.node, publisher)
    listening.follow()
    probe.until(lambda: is_heard(probe.node, publisher), "the stage to follow", 5)
    stage.destroy_node()
