import os
import struct
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

from har_ros.errors import HarError
from har_ros.faults import Faults
from har_ros.observations import Frame
from har_ros.pipeline import Output
from har_ros.recordings.annotated_video import SUFFIXES, AnnotatedVideo, is_annotated_video
from har_ros.recordings.video import Video

NOISE = np.random.default_rng(0).integers(0, 255, (60, 48, 64, 3), np.uint8)


def written(path):
    """Six seconds at 10 frames a second."""
    writer = cv2.VideoWriter(
        str(path), cv2.VideoWriter.fourcc(*("MJPG" if path.suffix == ".avi" else "mp4v")), 10, (64, 48)
    )
    for image in NOISE:
        writer.write(image)
    writer.release()
    return path


def patch(path, after, skipped, new):
    data = path.read_bytes()
    at = (data.rindex if after == b"elst" else data.index)(after) + len(after) + skipped
    path.write_bytes(data[:at] + new + data[at + len(new) :])


def test_a_lossless_trim_is_not_damage(tmp_path):
    path = written(tmp_path / "trimmed.mp4")
    patch(path, b"elst", 8, struct.pack(">II", 3000, 3 * 10240))  # the edit list shows 3 s, from 3 s on
    assert len(list(Video(path, faults := Faults()))) == 30 and not faults.counts


def test_sound_that_outlasts_the_picture_is_not_damage(tmp_path):
    path = written(tmp_path / "long.mkv")
    patch(path, b"\x44\x89\x88", 0, struct.pack(">d", 9000))  # the duration of the longest track
    assert len(list(Video(path, faults := Faults()))) == 60 and not faults.counts


@pytest.mark.parametrize("suffix", [".mkv", ".avi"])
@pytest.mark.parametrize("keeps_its_length", [False, True])
def test_half_a_video_is_refused(tmp_path, suffix, keeps_its_length):
    data = written(path := tmp_path / f"half{suffix}").read_bytes()
    path.write_bytes(data[: len(data) // 2].ljust(len(data) * keeps_its_length, b"\0"))
    with pytest.raises(HarError, match="cut off or damaged"):
        Video(path)


def test_a_hole_in_the_middle_is_named(tmp_path):
    data = written(path := tmp_path / "hole.mkv").read_bytes()
    third = len(data) // 3
    path.write_bytes(data[:third] + bytes(third) + data[2 * third :])
    Video(path, faults := Faults())
    assert "no frames from" in "".join(faults.counts)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_an_annotated_video_plays_and_is_known_as_ours_under_a_latin_1_name(tmp_path, suffix):
    annotated = AnnotatedVideo(path := tmp_path / (os.fsdecode(b"caf\xe9") + suffix), 0)
    for number in range(4):
        annotated.add(Output(Frame(number / 30, number / 30, NOISE[number])))
    annotated.close()
    assert len(list(Video(path))) == 4 and is_annotated_video(path)
    assert not is_annotated_video(written(tmp_path / f"theirs{suffix}"))
    with av.open(str(path)) as container:
        assert ((codec := container.streams.video[0].codec_context).name, codec.pix_fmt) == ("h264", "yuv420p")


def test_pixels_that_are_not_square_are_made_so(tmp_path):
    with av.open(str(path := tmp_path / "anamorphic.mp4"), "w") as container:
        stream = container.add_stream("h264", 10, width=64, height=48)
        stream.codec_context.sample_aspect_ratio = Fraction(3, 2)
        for image in NOISE[:5]:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, "bgr24")))
        container.mux(stream.encode())
    assert {frame.colour.shape for frame in Video(path)} == {(48, 96, 3)}
