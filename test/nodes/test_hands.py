"""Hands and heads over real DDS, and in a recording of that run."""

import time

import live
from hands import footage, shrunk
from live import CAMERA, messages
from sensor_msgs.msg import Image
from visualization_msgs.msg import MarkerArray

from har_ros import msg
from har_ros.api import recognise
from har_ros.bringup import graph, starter
from har_ros.playback.playlists import MESSAGES


def test_a_hand_that_needs_the_full_image_is_seen_live_and_in_the_recording(
    environment, probe, data, pose_model, tmp_path
):
    images = [
        shrunk(footage(data)[number], 0.4) for number in (*[2] * 15, 6, 8, *[36, 37, 38, 39] * 12, 88, *[92] * 15)
    ]
    specs = [*graph.in_one_process(graph.stages(CAMERA, "", {})), graph.recorder(str(tmp_path), CAMERA, "")]
    with starter.running(specs, environment):
        events, people = probe.hear(msg.ActivityEvent, "/har/events"), probe.hear(msg.People, "/har/people")
        hands, heads = probe.hear(msg.Hands, "/har/hands"), probe.hear(msg.Heads, "/har/heads")
        markers = probe.hear(MarkerArray, "/har/markers")
        probe.wait_for_links()
        probe.until(lambda: probe.node.count_subscribers("/har/frame") > 1, "the recorder")
        probe.offer({CAMERA.colour: Image})
        now_s = time.time()
        probe.play(
            (n / 10, CAMERA.colour, MESSAGES.image(one, "bgr8", MESSAGES.header(now_s + n / 10)))
            for n, one in enumerate(images)
        )
        probe.until(lambda: live.ended(events), "the gesture")
    assert "stop" in [one.label for one in live.ended(events)]
    assert "stop" in [one.label for one in recognise(next(tmp_path.iterdir()))]
    stamps = [one.header.stamp for one in messages(people)]
    shown = [
        one for one in messages(hands) if [(hand.side, hand.shape) for hand in one.hands] == [(msg.Hand.RIGHT, "open")]
    ]
    assert len(shown) > 15 and all(one.header.stamp in stamps for one in shown)
    assert any(head.looking_at_robot and head.from_face for one in messages(heads) for head in one.heads)
    assert {"hands", "rays"} <= {marker.ns for one in messages(markers) for marker in one.markers}
