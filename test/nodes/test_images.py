"""The image model and the doctor's look at the view, over real DDS."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hands import footage, shrunk
from live import CAMERA, messages
from sensor_msgs.msg import Image

from har_ros import msg
from har_ros.bringup import graph, starter
from har_ros.doctor.graph import check_graph
from har_ros.lab.training.images.footage import image_at
from har_ros.playback.playlists import MESSAGES


@pytest.fixture(scope="module")
def nodes(environment, image_model):
    stages = graph.stages(CAMERA, "", {"recognizer": {"alarms_file": "none"}})
    with starter.running(graph.in_one_process(stages), environment):
        yield


def show(probe, image, until, what):
    def has_come():
        probe.play([(0.1, CAMERA.colour, MESSAGES.image(image, "bgr8", MESSAGES.header(time.time())))])
        return until()

    if not probe.publishers:
        probe.wait_for_links()
        probe.offer({CAMERA.colour: Image})
    probe.until(has_come, what)


def test_the_doctor_says_that_someone_is_too_small(nodes, probe, data):
    image, people = shrunk(footage(data)[2], 0.07), probe.hear(msg.People, "/har/people")
    show(probe, image, lambda: len(people) > 15, "tracked frames")
    with ThreadPoolExecutor(1) as thread:
        said = thread.submit(check_graph, "", 3)
        show(probe, image, said.done, "the doctor")
    assert "too small" in " ".join(one.text for one in said.result())


def test_someone_who_is_found_on_the_floor_raises_an_alarm(nodes, probe, data):
    alarms, crops = probe.hear(msg.Alarms, "/har/alarms"), probe.hear(msg.Crops, "/har/crops")
    lying = image_at(data / "gmdcsa24" / "Subject 2" / "Fall" / "12.mp4", 99)
    show(probe, lying, lambda: alarms and messages(alarms)[-1].alarms, "an alarm")
    [alarm] = messages(alarms)[-1].alarms
    assert alarm.label == "on_floor" and alarm.has_position and any(one.crops for one in messages(crops))
