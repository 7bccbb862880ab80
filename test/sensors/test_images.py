from dataclasses import replace
from itertools import takewhile

import cv2
import numpy as np
import pytest
from pictures import COLOUR, DEPTH_MM, colour_variants, compressed, depth_variants

from har_ros.errors import HarError
from har_ros.faults import Faults
from har_ros.lab.benchmarks.bags import MESSAGES
from har_ros.recordings.recording import open_bag
from har_ros.sensors.camera_info import decode_lens
from har_ros.sensors.images import DEPTH_HEADER, decode_colour, decode_depth, is_depth
from har_ros.simulation import rig

HEADER = MESSAGES.header(1)


def rvl(pixels):
    """The codec as its paper gives it, a pixel at a time."""
    numbers, previous, left = [], 0, pixels.ravel().tolist()
    while left:
        zeros = len(list(takewhile(lambda value: not value, left)))
        values = list(takewhile(bool, left[zeros:]))
        numbers += [zeros, len(values)]
        for value in values:
            numbers.append(2 * (value - previous) if value >= previous else 2 * (previous - value) - 1)
            previous = value
        left = left[zeros + len(values) :]
    digits = "".join(
        "".join(f"{int(one) + 8:x}" for one in f"{number:o}"[:0:-1]) + f"{number:o}"[0] for number in numbers
    )
    words = [int(digits[at : at + 8].ljust(8, "0"), 16) for at in range(0, len(digits), 8)]
    return np.array([*pixels.shape[::-1], *words], "<u4").tobytes()


@pytest.mark.parametrize(("name", "message", "expected"), colour_variants(MESSAGES, HEADER))
def test_every_colour_encoding_gives_the_same_scene(name, message, expected):
    assert np.abs(decode_colour(message).astype(int) - expected).mean() < 3


@pytest.mark.parametrize(("name", "message", "expected"), depth_variants(MESSAGES, HEADER))
def test_every_depth_encoding_gives_the_same_metres(name, message, expected):
    np.testing.assert_allclose(decode_depth(message), expected, rtol=1e-6)


@pytest.mark.parametrize(("name", "padding"), [("nv12", 0), ("nv21", 0), ("NV21", 32)])
def test_semi_planar_colour_gives_the_same_scene(name, padding):
    planes = cv2.cvtColor(COLOUR, cv2.COLOR_BGR2YUV_I420 if name == "nv12" else cv2.COLOR_BGR2YUV_YV12)
    planes[120:] = planes[120:].reshape(2, -1).T.reshape(60, 160)
    message = replace(MESSAGES.image(np.pad(planes, ((0, 0), (0, padding))), name, HEADER), height=120, width=160)
    assert np.abs(decode_colour(message).astype(int) - COLOUR).mean() < 2
    with pytest.raises(HarError, match="bytes are not"):
        decode_colour(replace(message, data=message.data[:-1]))


@pytest.mark.parametrize(
    ("name", "header"), [("png", b""), ("", b""), ("16UC1", bytes(12)), ("compressedDepth", bytes(12))]
)
def test_png_depth_is_known_by_its_bytes(name, header):
    message = compressed(name, header + cv2.imencode(".png", DEPTH_MM)[1].tobytes())
    np.testing.assert_allclose(decode_depth(message), DEPTH_MM / 1000, rtol=1e-6)
    assert not is_depth(compressed("png", cv2.imencode(".png", COLOUR[..., 0])[1].tobytes()))


@pytest.mark.parametrize("holes", [0, 0.3, 1])
def test_rvl_depth_is_exact_and_a_cut_one_is_refused(holes):
    rng = np.random.default_rng(0)
    depth_mm = rng.choice([1, 2000, 2003, 65535], (12, 16)) * (rng.random((12, 16)) >= holes)
    data = bytes(12) + rvl(depth_mm)
    np.testing.assert_allclose(
        np.nan_to_num(decode_depth(compressed("16UC1; compressedDepth rvl", data))), depth_mm / 1000, rtol=1e-6
    )
    with pytest.raises(HarError, match="corrupt"):
        decode_depth(compressed("16UC1; compressedDepth rvl", data[:-4]))


def test_float_millimetres_become_metres_but_a_far_background_does_not():
    np.testing.assert_allclose(
        decode_depth(MESSAGES.image(DEPTH_MM.astype("f4"), "32FC1", HEADER)), DEPTH_MM / 1000, 1e-6
    )
    outdoors_m = np.where(DEPTH_MM < 4000, DEPTH_MM / 1000, 1000).astype("f4")
    np.testing.assert_array_equal(decode_depth(MESSAGES.image(outdoors_m, "32FC1", HEADER)), outdoors_m)


def test_float_depth_is_restored_from_compressed_depth():
    png = cv2.imencode(".png", np.array([[0, 4041]], np.uint16))[1].tobytes()
    depth_m = decode_depth(compressed("32FC1; compressedDepth png", DEPTH_HEADER.pack(0, 10100, -1009) + png))
    np.testing.assert_allclose(depth_m, [[np.nan, 2.0]])


def test_real_drivers_compressed_images_match_their_raw_ones(data):
    decoded = {}
    for name in ("raw", "compressed", "compressedDepth"):
        with open_bag(data / "rosbags" / "cras" / f"{name}.bag", Faults()) as bag:
            for topic, _, message in bag.messages(list(bag.types)):
                decoded[topic] = (decode_depth if is_depth(message) else decode_colour)(message).astype(float)
    twins = [(topic, topic.rpartition("/")[0]) for topic in decoded if "compressed" in topic]
    assert len(twins) == 5
    for topic, raw in twins:
        assert np.nanmean(np.abs(decoded[topic] - decoded[raw])) < (1e-6 if "depth" in raw else 6), (
            topic
        )  # JPEG loses some


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"data": np.zeros(100, np.uint8)}, "too short"),
        ({"step": 3}, "too short"),
        ({"width": 10**6, "height": 10**6}, "8192"),
        ({"width": 0}, "8192"),
        ({"encoding": "hsv8"}, "hsv8"),
        ({"encoding": "16UC1"}, "is depth"),
    ],
)
def test_a_bad_image_is_refused_by_cause(change, cause):
    with pytest.raises(HarError, match=cause):
        decode_colour(replace(MESSAGES.image(COLOUR, "bgr8", HEADER), **change))


def test_a_corrupt_or_huge_compressed_image_is_refused():
    with pytest.raises(HarError, match="corrupt"):
        decode_colour(compressed("jpeg", b"\xff\xd8 not much of a JPEG"))
    with pytest.raises(HarError, match="8192"):
        decode_colour(compressed("png", cv2.imencode(".png", np.zeros((1, 9000), np.uint8))[1].tobytes()))


def test_zero_camera_info_is_refused():
    assert decode_lens(MESSAGES.info(rig.LENS, HEADER), Faults()) == rig.LENS
    with pytest.raises(HarError, match="calibrate"):
        decode_lens(MESSAGES.make("sensor_msgs/CameraInfo"), Faults())
