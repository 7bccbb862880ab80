import shutil
from collections import Counter

import cv2
import numpy as np
import pytest
from staging import person

from har_ros.errors import HarError
from har_ros.features.geometry import facing, unit
from har_ros.lab.benchmarks.bench import Bench
from har_ros.lab.benchmarks.hmdb51 import splits
from har_ros.lab.benchmarks.streams import joints_of
from har_ros.lab.datasets import (
    cad60,
    files,
    florence,
    hapt,
    hmdb51,
    kard,
    kinder_gator,
    mocap,
    precog,
    sbu,
    uol_social,
    ut_interaction,
    utd_mhad,
    utkinect,
    webcam_waves,
)
from har_ros.lab.datasets.catalogue import track
from har_ros.lab.training import public
from har_ros.skeleton import Joint, level, segments
from har_ros.teaching.config import TrainingConfig
from har_ros.teaching.synthesis.motions import AT_EASE


def test_each_set_is_read_whole(clips, data):
    assert (len(clips(sbu)), len(clips(utd_mhad)), len(ut_interaction.videos(data))) == (282, 861, 218)
    assert sum(len(clip.spans) for clip in clips(utkinect)) == 199
    assert len({clip.fold for clip in clips(sbu)}) == 5
    assert [len(clips(one)) for one in (kard, kinder_gator, uol_social, precog, cad60)] == [540, 811, 151, 70, 36]


@pytest.mark.parametrize(
    ("dataset", "label"),
    [(kard, "clap"), (kinder_gator, "point_at_the_camera"), (utd_mhad, "clap"), (cad60, "cooking (chopping)")],
)
def test_left_and_right_are_the_persons_own_so_hands_work_in_front(clips, dataset, label):
    for clip in (clip for clip in clips(dataset) if clip.label == label):
        joints = level(joints_of(clip)[:, 0])
        ahead = np.einsum("ti,ti->t", joints[:, Joint.RIGHT_WRIST] - joints[:, Joint.RIGHT_SHOULDER], facing(joints))
        assert np.nanmean(ahead) > -0.01 and np.nanmean(joints[:, 0, 2] - joints[:, Joint.LEFT_HIP, 2]) > 0.2


def test_the_untouched_sets_that_are_here_are_read_whole_and_face_the_camera(data):
    clips = florence.load(data)
    assert (len(clips), len(webcam_waves.load(data))) == (215, 23)
    clapping = np.concatenate([level(joints_of(clip)[:, 0]) for clip in clips if clip.label == "clap"])
    assert (
        np.median(unit(facing(clapping))[:, 0]) < -0.8
        and np.median(clapping[:, 0, 2] - clapping[:, Joint.LEFT_HIP, 2]) > 0.4
    )


def test_motion_capture_is_staged_in_front_of_the_camera():
    [body] = (
        mocap.clip_of("set", "clip", "1", "idle", np.tile(AT_EASE[:, [1, 2, 0]] + (5, 1.4, 7), (4, 1, 1)), 30)
        .frames[0]
        .bodies
    )
    np.testing.assert_allclose(body.joints, person(z=2.5) + (0, 0.1, 0), atol=1e-6)


def test_published_archives_read_like_folders(data, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "cache_folder", lambda: tmp_path / "cache")
    shutil.make_archive(tmp_path / "sbu" / "s01s02", "zip", data / "sbu", "s01s02")
    assert [clip.name for clip in sbu.load(tmp_path)] == [clip.name for clip in sbu.load(data) if "s01s02" in clip.name]


def test_a_set_that_is_half_unpacked_is_read_whole_and_once(data, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "cache_folder", lambda: tmp_path / "cache")
    for pair in ("s01s02", "s01s03"):
        shutil.make_archive(tmp_path / "sbu" / pair, "zip", data / "sbu", pair)
    shutil.copytree(data / "sbu" / "s01s02", tmp_path / "sbu" / "s01s02")
    expected = [clip.name for clip in sbu.load(data) if clip.name.startswith(("s01s02", "s01s03"))]
    assert sorted(clip.name for clip in sbu.load(tmp_path)) == expected


def test_hapt_is_read_from_its_zip(data):
    recordings = hapt.load(data)
    assert (len(recordings), len({clip.fold for clip in recordings})) == (61, 30)
    assert {span.label for span in recordings[0].spans} == set(hapt.BASIC_LABELS)


def test_hmdb51s_official_splits_and_a_choice_of_classes(data, pose_model):
    assert Counter(role for _, role in hmdb51.listed(data, "1").values()) == {"train": 3570, "test": 1530}
    [(path, label, role)] = hmdb51.videos(data, "1", ["punch"])
    clip = hmdb51.clip(path, label, role)
    assert clip.label == "punch" and any(frame.bodies for frame in clip.frames)


@pytest.mark.parametrize("pose", ["movenet", "none"])
def test_hmdb51_is_trained_and_scored_by_its_split_files(data, pose_model, tmp_path, pose):
    """Each of two clips stands for a class's training and test videos alike, so this shows only that it runs."""
    (tmp_path / "hmdb51").mkdir()
    for label in ("punch", "golf"):
        [video] = (data / "hmdb51" / "clips").glob(f"*_{label}_*.avi")
        for role in "12":
            shutil.copy(video, tmp_path / "hmdb51" / f"{label}{role}.avi")
        (tmp_path / "hmdb51" / f"{label}_test_split1.txt").write_text(
            f"{label}1.avi 1 \n{label}2.avi 2 \nother.avi 0 \n"
        )
    assert splits(Bench(tmp_path, tmp_path, TrainingConfig(effort=0.1), only_folds=("1",), pose=pose))["accuracy"] == 1


def test_a_missing_or_damaged_set_is_named(tmp_path):
    with pytest.raises(HarError, match="no sbu folder"):
        sbu.load(tmp_path)
    (tmp_path / "sbu").mkdir()
    with pytest.raises(HarError, match=r"no skeleton_pos\.txt"):
        sbu.load(tmp_path)
    (tmp_path / "sbu" / "skeleton_pos.txt").write_text("1,2,x")
    with pytest.raises(HarError, match="damaged"):
        sbu.load(tmp_path)


def test_sbus_images_are_read_when_they_are_there(data, tmp_path):
    """The images are synthetic: stick figures, drawn where the published skeletons say that the people are."""
    for category in ("03", "05"):
        take = shutil.copytree(data / "sbu/s01s02" / category / "001", tmp_path / "sbu/s01s02" / category / "001")
        for row in np.loadtxt(take / "skeleton_pos.txt", delimiter=","):
            image = np.full((480, 640, 3), 200, np.uint8)
            for joints in row[1:].reshape(2, 15, 3)[:, sbu.JOINTS, :2] * (640, 480):
                cv2.polylines(image, list(segments(joints).astype(np.int32)), False, (90, 30, 30), 18)
            cv2.imwrite(str(take / f"rgb_{row[0]:06.0f}.png"), image)
    tracked = track(sbu.load(tmp_path), 1)
    window = tracked[0].appearance_windows("appearance")[1][-1]
    rows, columns = np.nonzero(window.appearances[-1].silhouettes)
    spots = np.column_stack([columns / 80, rows / 60])
    assert ((spots >= window.box[:2]) & (spots <= window.box[2:])).all(axis=1).mean() > 0.95
    model = public.build(tracked, TrainingConfig("bukht2024", 0.02), ["appearance"])
    assert model.experts["appearance"].labels == ["idle", "handshake", "kick"]
