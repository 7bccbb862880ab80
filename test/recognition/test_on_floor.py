"""`on_floor` ends when they are seen up, when their place is seen empty, or after a time without news. Never else."""

from dataclasses import replace

import numpy as np
import pytest
from falling import faller, sitting_on_the_floor, tipped, watched
from staging import person

from har_ros.api import Pipeline
from har_ros.lab.benchmarks.falls import held
from har_ros.lens import Lens
from har_ros.observations import Ground, People, Thumbnail
from har_ros.pipeline import events_in
from har_ros.recognition.vacancy import Background, Place
from har_ros.recordings.video import Video
from har_ros.settings import Settings
from har_ros.skeleton import Joint


def on_floor(inputs, model, settings=None):
    return [event for event in events_in(inputs, model, settings) if event.label == "on_floor"]


AFTER_THE_FALL = {
    "lost": lambda t: [],
    "stalls": lambda t: None if t < 12 or 15 < t < 25 else [faller(t)],
    "sits up": lambda t: [sitting_on_the_floor()],
    "looks seated once": lambda t: [sitting_on_the_floor()] * (t < 8.15),
    "reappears a step away": lambda t: [faller(t) + (0.7, 0, 0.3)] * (t > 8.3),
    "is passed": lambda t: [person(x=t - 12.8, z=2.4)] * (12 < t < 16),
    "is stepped over": lambda t: [person(x=t - 14)] * (11 < t < 17),
    "has a carer": lambda t: [person(x=-0.7, z=3.7)] * (t > 12),
}


@pytest.mark.parametrize("case", AFTER_THE_FALL)
def test_it_stays_open_and_stays_theirs(model, case):
    [event] = on_floor(watched(lambda t: [faller(t)] if t < 8 else AFTER_THE_FALL[case](t), 30), model)
    assert event.people == (1,) and event.end_s > 29.7


@pytest.mark.parametrize("has_depth", [False, True])
def test_it_ends_when_they_are_found_standing_where_they_lay(model, has_depth):
    frames = watched(lambda t: [faller(t)] if t < 8 else [person()] * (t > 20), 30, has_depth=has_depth)
    [event] = on_floor(frames, model)
    assert event.people == (1,) and 20 < event.end_s < 22


@pytest.mark.parametrize("later", [[], None], ids=["an empty view", "no frames"])
@pytest.mark.parametrize("timeout_s", [15, 60])
def test_it_ends_after_the_timeout(model, later, timeout_s):
    frames = watched(lambda t: [faller(t)] if t < 8 else [] if t > 79 else later, 80)
    changes = {} if timeout_s == 60 else {"on_floor_timeout_s": timeout_s}
    [event] = on_floor(frames, model, Settings().changed("recognizer", changes))
    assert event.end_s == pytest.approx(8 + timeout_s, abs=0.3)


def test_a_planner_keeps_hearing_where_they_lie():
    pipeline = Pipeline()
    for one in watched(lambda t: [faller(t)] if t < 8 else None if 12 < t < 20 else [], 30):
        people = pipeline.add_skeletons(one.stamp_s, [body.joints for body in one.bodies], "har13").people
        assert one.stamp_s < 7 or (people[0].on_floor_s > 0 and people[0].posture == "lying" and people[0].has_approach)
    np.testing.assert_allclose(people[0].body.joints[Joint.HEAD], faller(8)[Joint.HEAD], atol=0.05)


@pytest.mark.parametrize(
    "name", ["gmdcsa24/Subject 1/Fall/15.mp4", "home_falls/Fall03.mp4", "ur_fall/fall-01-cam0.mp4"]
)
def test_it_lasts_while_a_real_videos_last_frame_is_held(model, data, pose_model, name):
    [event] = on_floor(held(Video(data / name), 20), model)
    assert event.end_s > Video(data / name).duration_s + 19.5


@pytest.mark.parametrize("is_hidden", [False, True])
def test_it_ends_when_their_place_looks_as_before_but_not_when_it_is_hidden(model, data, pose_model, is_hidden):
    path = data / "home_falls" / "Fall03.mp4"
    room = next(iter(Video(path))).colour

    floor = (np.full_like(room, 200) if is_hidden else room)[420:]
    frames = held(Video(path), 15)
    changed = (
        replace(one, colour=np.vstack([one.colour[:420], floor])) if one.stamp_s > 10.2 else one for one in frames
    )
    [event] = on_floor(changed, model)
    assert (event.end_s > 19.5) if is_hidden else (10 < event.end_s < 14)


@pytest.mark.parametrize(("obstacle_m", "is_empty"), [(None, True), (2.9, False), (1.5, False)])
def test_depth_shows_bare_floor_only_where_nothing_lies_on_it_or_hides_it(obstacle_m, is_empty):
    lens = Lens.typical(64, 48)
    depth_m = np.minimum(1 / np.maximum(lens.rays(lens.pixels())[..., 1], 0.01), 6)
    if obstacle_m:
        depth_m[39:, 10:45] = np.minimum(depth_m[39:, 10:45], obstacle_m)
    thumbnail = Thumbnail(0, 0, np.zeros((48, 64), np.uint8), depth_m, lens)
    people, background = People(0, 0, [], ground=Ground(floor=np.array([0, -1, 0, 1.0]))), Background()
    place = Place(tipped(90), has_depth=True)
    for _ in range(3):
        background.update(thumbnail, people, [place])
        place.look(thumbnail, people, background)
    assert place.is_empty == is_empty
