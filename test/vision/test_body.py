import functools
import http.server
import threading
from dataclasses import replace
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from staging import person

from har_ros.errors import HarError
from har_ros.faults import Faults
from har_ros.lab.benchmarks.bench import Bench
from har_ros.lab.benchmarks.camera.lifting import lifting
from har_ros.observations import Body, Frame
from har_ros.recordings.video import Video
from har_ros.settings import BodySettings, CameraSettings
from har_ros.simulation import rig
from har_ros.skeleton import ANKLES, HIPS, KNEES, WRISTS, length
from har_ros.vision import downloads
from har_ros.vision.body import BodyFinder
from har_ros.vision.camera import hsi_channel, prepare
from har_ros.vision.cuts import Cuts
from har_ros.vision.lifting import Lifter
from har_ros.vision.movenet import MoveNet
from har_ros.vision.pose import BACKENDS, load_backend
from har_ros.vision.silhouettes import Silhouettes

TEXTURE = np.kron(np.random.default_rng(0).integers(0, 40, (30, 40, 1)), np.ones((16, 16, 3))).astype(np.uint8)


def detection(joints):
    return np.column_stack([rig.LENS.project(joints), np.ones(13)])


def depth_of(*people):
    return rig.film(list(people))[1] * np.float32(0.001)


def test_hsi_ignores_brightness_except_in_intensity():
    colour = np.array([[[20, 40, 120], [40, 80, 240], [200, 20, 20], [90, 90, 90]]], np.uint8)
    hue, saturation, intensity = (
        hsi_channel(colour, name)[0].astype(int) for name in ("hue", "saturation", "intensity")
    )
    assert abs(hue[0] - hue[1]) <= 1 and hue[2] == 170
    assert abs(saturation[0] - saturation[1]) <= 3 and saturation[3] == 0
    assert list(intensity) == [60, 120, 80, 90]


def test_a_large_portrait_frame_shrinks_with_its_lens_and_smaller_depth():
    frame = prepare(Frame(0, 0, np.zeros((1280, 720, 3), np.uint8), np.ones((640, 360), np.float32)), CameraSettings())
    assert frame.colour.shape[:2] == frame.depth_m.shape == frame.channel.shape == (320, 180)
    assert (frame.lens.cx, frame.lens.cy) == (90, 160)


def test_a_hand_beside_its_pixel_never_lands_on_the_wall():
    joints, missed = person(), detection(person())
    missed[WRISTS, 0] += (40, -40)
    [body] = Lifter(0.2, Faults()).lift(missed[None], rig.LENS, depth_of(joints))
    assert body.has_depth and np.abs(body.joints - joints)[:, 2].max() < 0.12


def test_without_depth_distance_comes_from_proportions_even_for_an_upper_body():
    seen = detection(person(z=2.5))
    seen[KNEES + ANKLES, 2] = 0.05
    [body] = Lifter(0.2, Faults()).lift(np.array([seen, seen + (2, 2, 0)]), rig.LENS, None)  # and a duplicate
    assert not body.has_depth and np.isnan(body.joints[ANKLES]).all()
    assert body.joints[0, 2] == pytest.approx(2.5, rel=0.1)


@pytest.mark.parametrize(("shift_px", "trusted"), [(0, True), (22, False)])
def test_unregistered_depth_is_noticed(shift_px, trusted):
    faults, depth_m = Faults(), np.roll(depth_of(person()), shift_px, axis=1)
    lifter = Lifter(0.2, faults)
    bodies = [lifter.lift(detection(person())[None], rig.LENS, depth_m)[0] for _ in range(30)]
    assert bodies[-1].has_depth == trusted == (not faults.counts)


@pytest.mark.parametrize(
    ("factor", "note"), [(1, ""), (0.1, "multiplied by 10"), (100, "multiplied by 0.01"), (4, "several times too far")]
)
def test_the_unit_of_depth_is_found_from_the_size_of_people(monkeypatch, factor, note):
    backend = SimpleNamespace(
        score_thresholds=MoveNet.score_thresholds,
        detect=lambda _: (np.pad(detection(person()), ((0, 5), (0, 0)))[None], np.ones(1)),
    )
    monkeypatch.setitem(BACKENDS, "movenet", lambda _: backend)
    finder, colour = (
        BodyFinder(BodySettings(appearance_rate_hz=0, hand_looks_hz=0), faults := Faults()),
        rig.film([person()])[0],
    )
    frame = prepare(Frame(0, 0, colour, depth_of(person()) * factor, rig.LENS), CameraSettings(max_side_px=640))
    for number in range(35):
        [body] = finder.update(replace(frame, stamp_s=number), with_silhouettes=False).bodies.bodies
        assert body.has_depth == (factor != 4) and body.joints[0, 2] == pytest.approx(3, abs=0.3)
    assert len(faults.counts) == bool(note) and note in "".join(faults.counts)


def test_lifting_from_real_depth_keeps_its_accuracy(data, tmp_path):
    figures = lifting(Bench(data, tmp_path, only_folds=("5", "6")))
    assert figures["median_error_m"] < 0.05 and figures["beyond_30_cm"] < 0.02


def filmed(stamp_s, people, light=1.0, pan_px=0):
    """A frame without depth, and where its people truly are."""
    colour, depth_mm = rig.film(people)
    truth = depth_mm != rig.film([])[1]
    colour = np.where(truth[..., None], colour, colour - np.roll(TEXTURE, pan_px, axis=1))
    return prepare(Frame(stamp_s, stamp_s, (colour * light).astype(np.uint8), lens=rig.LENS), CameraSettings()), truth[
        ::2, ::2
    ]


def test_someone_there_from_the_start_and_still_for_a_minute_has_a_silhouette_and_leaves_no_ghost():
    stage, body = Silhouettes(30), Body(person(), np.ones(13))
    frame, truth = filmed(0, [person()])
    for second in range(61):
        mask = stage.update(replace(frame, stamp_s=second), [body]) == 1
        assert (mask & truth).sum() / (mask | truth).sum() > 0.6
    frame, truth = filmed(61, [person(x=1.2)])
    mask = stage.update(frame, [Body(person(x=1.2), np.ones(13))]) == 1
    assert (mask & truth).sum() / (mask | truth).sum() > 0.75


def test_without_skeletons_only_what_moves_is_a_silhouette():
    stage = Silhouettes(30)
    for number, change in enumerate([{}, {}, {"light": 0.6}, {"light": 0.6}, {}]):
        assert not stage.update(filmed(number / 10, [], **change)[0], None).any()
    frame, truth = filmed(0.6, [person()])
    assert ((stage.update(frame, None) > 0) & truth).sum() > 0.6 * truth.sum()


def test_light_and_panning_create_no_people(pose_model):
    finder = BodyFinder(BodySettings(), Faults())
    for number in range(12):
        found = finder.update(filmed(number / 10, [], light=1 - 0.4 * (number > 5), pan_px=9 * number)[0])
        assert not found.bodies.bodies and not np.any(found.silhouettes)


def test_a_cut_is_noticed_but_motion_and_dimming_are_not(data):
    shots = [
        list(Video(data / "ut_interaction" / name))
        for name in ("segmented_set1/45_8_5.avi", "segmented_set2/0_11_4.avi")
    ]
    frames, cuts = shots[0][::3] + shots[1][::3], Cuts()
    found = [
        cuts.update(replace(frame, colour=frame.colour // (1 + number % 2))) for number, frame in enumerate(frames)
    ]
    assert list(np.flatnonzero(found)) == [len(shots[0][::3])]


def test_real_video_gives_two_skeletons_silhouettes_and_sparse_appearance(data, pose_model):
    finder = BodyFinder(BodySettings(), Faults())
    frames = list(Video(data / "ut_interaction" / "segmented_set1" / "8_2_0.avi"))[30:60]
    found = [finder.update(prepare(frame, CameraSettings())) for frame in frames]
    assert all(len(one.bodies.bodies) == 2 and set(np.unique(one.silhouettes)) == {0, 1, 2} for one in found)
    assert 1.2 < length(np.diff(found[0].bodies.bodies[0].joints[[0, 11]], axis=0))[0] < 1.9
    looks = [one.appearance for one in found if one.appearance]
    assert 2 <= len(looks) <= 3 and all(len(look.brisk) > 10 and len(look.sift) > 10 for look in looks)


@pytest.mark.parametrize("model_file", [downloads.POSE_MODEL, downloads.HAND_MODEL])
def test_a_network_is_downloaded_once_and_checked(data, tmp_path, monkeypatch, model_file):
    monkeypatch.setattr(downloads, "cache_folder", lambda: tmp_path)
    server = http.server.HTTPServer(
        ("127.0.0.1", 0), functools.partial(http.server.SimpleHTTPRequestHandler, directory=data)
    )
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}"
    for wrong, cause in (("README.md", "SHA-256"), ("nothing", model_file.variable)):
        with pytest.raises(HarError, match=cause):
            model_file.fetch(f"{url}/{wrong}")
    assert not list(tmp_path.iterdir())
    path = model_file.fetch(f"{url}/models/{model_file.file_name}")
    server.shutdown()
    server.server_close()
    assert model_file.fetch(f"{url}/gone") == path


def test_distant_people_are_found_by_zooming_in(data, pose_model):
    finder, counts = BodyFinder(BodySettings(), Faults()), []
    for frame in list(Video(data / "ut_interaction" / "segmented_set1" / "8_2_0.avi"))[20:80:3]:
        small = cv2.resize(frame.colour, None, fx=0.6, fy=0.6, interpolation=cv2.INTER_AREA)
        margins = (100, 620 - len(small), 800, 480 - small.shape[1])
        wide = prepare(
            replace(frame, colour=cv2.copyMakeBorder(small, *margins, cv2.BORDER_REPLICATE)), CameraSettings()
        )
        bodies = finder.update(wide).bodies.bodies
        counts.append(len(bodies))
    assert np.mean(np.array(counts[5:]) == 2) > 0.85
    assert all(200 < wide.lens.project(body.joints[0])[0] < 260 for body in bodies)
    assert (load_backend(BodySettings()).detect(wide.colour)[1] > 0.2).sum() < 2


def test_legs_that_the_network_folds_into_a_close_up_are_unseen():
    seen = detection(person(z=1.2) + (0, 0.25, 0))
    seen[KNEES + ANKLES, 1] = rig.LENS.height - 12
    [body] = Lifter(0.2, Faults()).lift(seen[None], rig.LENS, None)
    assert np.isnan(body.joints[KNEES + ANKLES]).all() and not np.isnan(body.joints[HIPS]).any()


def test_without_skeletons_someone_who_walks_off_leaves_no_ghost():
    stage = Silhouettes(30)
    for number, x in enumerate(np.linspace(0, 1.2, 10)):
        frame, truth = filmed(number / 10, [person(x=x)])
        mask = stage.update(frame, None) > 0
    assert not mask[:, :190].any() and (mask & truth).sum() > 0.6 * truth.sum()


def test_portrait_video_gives_the_same_skeletons(data, pose_model):
    frame = list(Video(data / "ut_interaction" / "segmented_set1" / "8_2_0.avi"))[45]
    above = frame.colour.shape[1] // 2
    tall = replace(frame, colour=cv2.copyMakeBorder(frame.colour, above, above // 2, 0, 0, cv2.BORDER_REPLICATE))
    assert tall.colour.shape[0] > 1.3 * tall.colour.shape[1]

    def pixels(shot):
        prepared = prepare(shot, CameraSettings())
        bodies = BodyFinder(BodySettings(), Faults()).update(prepared).bodies.bodies
        lens = prepared.lens.resized(*shot.colour.shape[1::-1])
        return np.array(sorted((lens.project(body.joints) for body in bodies), key=lambda one: one[0, 0]))

    gaps_px = length(pixels(tall) - (0, above) - pixels(frame))
    assert gaps_px.shape == (2, 13) and np.median(gaps_px) < 0.03 * len(frame.colour)
