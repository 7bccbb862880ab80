"""What a costmap is sent, over real DDS."""

import numpy as np
from live import CAMERA, messages
from sensor_msgs.msg import PointCloud2
from staging import frame, person

from har_ros import msg
from har_ros.bringup import graph, starter
from har_ros.nodes import convert
from har_ros.observations import Event
from har_ros.sensors.stamps import seconds


def sides(heard):
    """Which sides of the camera the latest cloud has points on: -1 is left. The far ring does not count."""
    x, _, z = np.frombuffer(messages(heard)[-1].data, np.float32).reshape(-1, 3).T
    return set(np.sign(x[(np.hypot(x, z) < 8) & (z > 1)]))


def test_when_the_camera_stops_only_someone_on_the_floor_stays_marked(environment, probe):
    with starter.running([spec for spec in graph.stages(CAMERA, "", {}) if spec.name == "tracker"], environment):
        space, vacated = probe.hear(PointCloud2, "/har/space"), probe.hear(PointCloud2, "/har/vacated")
        people = probe.hear(msg.People, "/har/people")
        probe.offer({"/har/bodies": msg.Bodies, "/har/events": msg.ActivityEvent, "/har/activities": msg.Activities})
        frames = [frame(10 + n / 15, person(x=-1.5), person(x=1.5)) for n in range(15)]
        sent = [convert.bodies_message(one, convert.header(one.stamp_s, "camera")) for one in frames]
        probe.play((n / 15, "/har/bodies", one) for n, one in enumerate(sent))
        probe.until(lambda: people and messages(people)[-1].people and space and sides(space) == {-1, 1}, "both")
        left = min(messages(people)[-1].people, key=lambda one: one.position.x).id
        on_floor = Event(7, "started", "action", "on_floor", 0.9, 11, 11, 11, 11, (left,))
        probe.play([(0, "/har/events", convert.MESSAGES.event(on_floor, "camera"))])
        probe.play([(0, "/har/activities", msg.Activities(open_events=[7]))])
        probe.until(lambda: sides(space) == {-1} and 1 in sides(vacated), "the other one to be cleared")
        assert seconds(messages(space)[-1].header.stamp) > 13  # or TF would soon have forgotten it
        probe.play([(0, "/har/activities", msg.Activities())])  # as from a recognizer that has respawned
        probe.until(lambda: not sides(space) and -1 in sides(vacated), "the body to be cleared")
