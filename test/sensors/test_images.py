from dataclasses import replace

import cv2
import numpy as np
import pytest
from pictures import COLOUR, colour_variants, depth_variants

from har_ros.errors import HarError
from har_ros.faults import Faults
from har_ros.recordings.recording import open_bag
from har_ros.sensors.images import DEPTH_HEADER, decode_colour, decode_depth, decode_lens, is_depth
from har_ros.simulation import rig
from har_ros.simulation.bags import MESSAGES

HEADER = MESSAGES.header(1)


def compressed(name, data):
    return MESSAGES.make("sensor_msgs/CompressedImage", format=name, data=np.frombuffer(data, np.uint8))


@pytest.mark.parametrize(("name", "message", "expected"), colour_variants(MESSAGES, HEADER))
def test_every_colour_encoding_gives_the_same_scene(name, message, expected):
    assert np.abs(decode_colour(message).astype(int) - expected).mean() < 3


@pytest.mark.parametrize(("name", "message", "expected"), depth_variants(MESSAGES, HEADER))
def test_every_depth_encoding_gives_the_same_metres(name, message, expected):
    np.testing.assert_allclose(decode_depth(message), expected, rtol=1e-6)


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
    assert decode_lens(MESSAGES.info(rig.LENS, HEADER)) == rig.LENS
    with pytest.raises(HarError, match="calibrate"):
        decode_lens(MESSAGES.make("sensor_msgs/CameraInfo"))
