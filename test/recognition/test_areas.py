from dataclasses import replace

import numpy as np
import pytest
from falling import faller, tipped, watched
from staging import frame, person

from har_ros.areas import areas_from
from har_ros.errors import HarError
from har_ros.lens import Lens
from har_ros.observations import Thumbnail
from har_ros.pipeline import Perception, recognise
from har_ros.recognition.recognizer import Recognizer
from har_ros.sensors.transforms import OPTICAL_QUATERNION, Transforms
from har_ros.settings import Settings
from har_ros.social.observer import Observer

AROUND_THE_FALL = "2.4 -0.2, 3.6 -0.2, 3.6 1.2, 2.4 1.2"  # the camera looks along x, from 1 m up


def watch(frames, model, robot_x=None, **tracker):
    """The scenes, and the events that are over."""
    settings, transforms = Settings().changed("tracker", tracker), Transforms()
    transforms.add("odom", "", 0, np.r_[0, 0, 1, OPTICAL_QUATERNION], static=True)
    if robot_x is not None:
        transforms.add("odom", "base_link", 0, np.r_[robot_x, 0, 0, 0, 0, 0, 1], static=True)
    outputs = list(
        recognise(frames, Perception(settings, transforms), Recognizer(settings.recognizer, model), Observer())
    )
    return [one for output in outputs for one in output.scenes], [
        one for output in outputs for one in output.events if one.phase != "started"
    ]


@pytest.mark.parametrize(
    ("name", "is_an_alarm"), [("hall", True), ("next_to_bed", True), ("Bed_2", False), ("couch sofa", False)]
)
def test_lying_is_no_alarm_in_a_bed_or_on_a_sofa_and_events_say_where_they_are(model, name, is_an_alarm):
    scenes, events = watch(watched(lambda t: [faller(t)], 9), model, areas=[f"{name}: {AROUND_THE_FALL}"])
    alarming = {one.label: one.areas for one in events if one.label in ("fall", "on_floor")}
    assert alarming == (dict.fromkeys(("fall", "on_floor"), (name,)) if is_an_alarm else {})
    people = scenes[-1].people
    assert people.area_names(people.people[0]) == name.split()[:1]


def test_leaving_a_bed_is_an_event_and_being_lost_in_it_or_walking_past_it_is_none(model):
    def leavings(people_at):
        events = watch(watched(people_at, 9), model, areas=[f"bed: {AROUND_THE_FALL}"])[1]
        return [(one.people, one.areas) for one in events if one.label == "leave_bed"]

    assert leavings(lambda t: [tipped(90 * np.clip(3 - t / 2, 0, 1))]) == [((1,), ("bed",))]
    assert not leavings(lambda t: [tipped(90)] * (t < 4)) and not leavings(lambda t: [person(x=t / 2 - 2.5)])


def test_an_ignored_area_holds_nobody_in_the_fixed_frame_or_in_the_image(model):
    frames = watched(lambda t: [person(x=-0.5), person(x=1)], 1)
    with_lens = [replace(one, lens=Lens.typical(320, 240)) for one in frames]
    for shown, areas in (
        (frames, {"areas": [f"mirror ignore: {AROUND_THE_FALL}"]}),
        (with_lens, {"image_areas": ["ignore: 0 0, .5 0, .5 1, 0 1"]}),
    ):
        assert [round(one.position[1]) for one in watch(shown, model, **areas)[0][-1].people.people] == [-1]


def test_distances_are_from_base_link_unless_that_is_switched_off(model):
    frames = watched(lambda t: [person()], 1)
    distances_m = [
        watch(frames, model, 0.5, robot_frame=name)[0][-1].cues[0].distance_m for name in ("base_link", "none")
    ]
    assert distances_m == pytest.approx([2.5, 3], abs=0.05)


def test_an_approach_pose_keeps_out_of_a_desk_that_depth_shows():
    lens, perception, observer = Lens.typical(64, 48), Perception(Settings()), Observer()
    rays = lens.rays(lens.pixels())
    depth_m = np.minimum(6, 1 / np.maximum(rays[..., 1], 1e-3))
    top_m = 0.25 / np.maximum(rays[..., 1], 1e-3)
    with_desk = np.where((top_m > 1.4) & (top_m < 2.3) & (np.abs(rays[..., 0] * top_m) < 0.5), top_m, depth_m)
    spots = []
    for number in range(12):
        observer.occupancy = observer.occupancy.seeing(
            Thumbnail(number / 10, 0, depth_m, with_desk if number > 8 else depth_m, lens)
        )
        scene = observer.scene(*perception.update(frame(number / 10, person())))
        spots += [pose[:3, 3] for pose in scene.approaches]
    assert np.allclose(spots[4][::2], (0, 1.8), atol=0.15) and (abs(spots[-1][0]) > 0.8 or spots[-1][2] < 1.1)


@pytest.mark.parametrize(
    "text",
    [
        "areas: ['Desk: (0, 0); (2, 0); (2, 1.5)']",
        "areas: {Desk: [0, 0, 2, 0, 2, 1.5]}",
        "areas: {Desk: [[0, 0], [2, 0], [2, 1.5]]}",
    ],
)
def test_each_way_to_write_an_area_gives_the_same(tmp_path, text):
    (tmp_path / "areas.yaml").write_text(f"tracker: {{ros__parameters: {{{text}}}}}")
    [area] = areas_from(Settings.read(tmp_path / "areas.yaml").tracker.areas, ())
    assert (area.name, area.kind, area.corners.tolist()) == ("Desk", "", [[0, 0], [2, 0], [2, 1.5]])


@pytest.mark.parametrize(
    ("setting", "text", "cause"),
    [
        ("areas", "desk 0 0, 1 0, 1 1", "is not like"),
        ("areas", "cot crib: 0 0, 1 0, 1 1", "kinds are"),
        ("areas", "desk: 0 0, 1 0", "corners"),
        ("areas", "desk: 0 0, 1 1, 1 0, 0 1", "in their order"),
        ("areas", "desk: 0,5 0,5; 1,5 0,5; 1,5 1,5", "decimal commas"),
        ("areas", "desk: 0 0, 1 0, nan 1", "corners"),
        ("image_areas", "door: 10 10, 200 10, 200 90", "shares of the image"),
    ],
)
def test_an_area_that_would_be_misread_is_refused(setting, text, cause):
    with pytest.raises(HarError, match=cause):
        Settings().changed("tracker", {setting: [text]})
