"""Lenses, infrared and pictures of people, with real colour and depth."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from har_ros.faults import Faults
from har_ros.lab.benchmarks.bags import MESSAGES
from har_ros.lab.datasets import rgbd
from har_ros.lens import Distortion, Lens
from har_ros.observations import People
from har_ros.pipeline import Perception
from har_ros.recordings.topics import IMAGE_TYPES, Topics, find_topics
from har_ros.sensors.camera_info import decode_lens
from har_ros.sensors.rgbd import RgbdDecoder
from har_ros.settings import CameraSettings, Settings
from har_ros.skeleton import segments
from har_ros.vision import upright

HEADER = MESSAGES.header(1)
DISTORTIONS = [
    Distortion("plumb_bob", (-0.3, 0.1, 0.01, -0.02, 0)),
    Distortion("rational_polynomial", (0.5, -2.6, 0, 0, 1.5, 0.4, -2.5, 1.4)),
    Distortion("equidistant", (0, 0, 0, 0)),
    Distortion("equidistant", (-0.01, 0.04, -0.04, 0.007)),
]
WIDE = Lens(848, 480, 400, 400, 424, 240)


@pytest.fixture(scope="module")
def frames(data, pose_model):
    return rgbd.realsense(data)[:8]


def people_in(frames):
    perception = Perception(Settings())
    return [one for frame in frames for one in perception.update(frame) if isinstance(one, People)][-1].people


def positions(frames):
    return np.reshape(sorted(one.position.tolist() for one in people_in(frames)), (-1, 3))


def decoded(frames, info, encoding="bgr8", topic="/color/image_raw"):
    decoder = RgbdDecoder(CameraSettings(), Faults(), topic)
    decoder.add_info(info)
    for one in frames:
        head = MESSAGES.header(1 + one.stamp_s)
        decoder.add(MESSAGES.image(one.colour, encoding, head), one.stamp_s, is_depth=False)
        yield from map(decoder.decode, decoder.add(MESSAGES.image(one.depth_m, "32FC1", head), one.stamp_s, True))


@pytest.mark.parametrize("distortion", DISTORTIONS)
def test_rays_undo_the_projection_also_in_a_turned_image(distortion):
    lens = replace(WIDE, distortion=distortion)
    points = np.c_[np.random.default_rng(0).uniform(-0.6, 0.6, (20, 2)), np.ones(20)]
    columns, rows = lens.project(points).T
    np.testing.assert_allclose(lens.rays(np.c_[columns, rows]), points, atol=1e-3)
    np.testing.assert_allclose(lens.turned().rays(np.c_[rows, 848 - columns]) @ upright.rotation(1), points, atol=1e-3)
    assert decode_lens(MESSAGES.info(lens, HEADER), Faults()) == lens


@pytest.mark.parametrize("distortion", DISTORTIONS[::2])
def test_people_at_the_edge_of_a_wide_lens_are_where_they_are(frames, distortion):
    lens, turn = replace(WIDE, distortion=distortion), cv2.Rodrigues(np.array([0, 0.55, 0]))[0]
    rays = lens.rays(lens.pixels()) @ turn
    where = np.nan_to_num(frames[0].lens.project(rays), nan=-1).astype(np.float32)
    seen = [
        replace(
            one,
            colour=cv2.remap(one.colour, where, None, cv2.INTER_LINEAR),
            depth_m=np.float32(cv2.remap(one.depth_m, where, None, cv2.INTER_NEAREST) / rays[..., 2]),
        )
        for one in frames
    ]
    np.testing.assert_allclose(
        positions(decoded(seen, MESSAGES.info(lens, HEADER))) @ turn, positions(frames), atol=0.1
    )


def test_a_region_of_interest_moves_nobody(frames):
    info = MESSAGES.info(frames[0].lens, HEADER)
    info.roi = MESSAGES.make("sensor_msgs/RegionOfInterest", x_offset=200, width=440, height=480)
    cropped = [replace(one, colour=one.colour[:, 200:], depth_m=one.depth_m[:, 200:]) for one in frames]
    np.testing.assert_allclose(positions(decoded(cropped, info)), positions(frames), atol=0.05)


def test_a_rectified_image_has_the_projection_matrix_and_no_distortion(frames):
    info = MESSAGES.info(replace(frames[0].lens, distortion=DISTORTIONS[0]), HEADER)
    info.p = np.array([500.0, 0, 320, 0, 0, 500, 240, 0, 0, 0, 1, 0])
    assert next(decoded(frames, info, topic="/kinect2/image_color_rect")).lens == Lens(640, 480, 500, 500, 320, 240)


def test_a_distortion_that_cannot_be_undone_is_named():
    decode_lens(MESSAGES.info(replace(WIDE, distortion=Distortion("omni", (0.9,))), HEADER), faults := Faults())
    assert "omni" in "".join(faults.counts)


@pytest.mark.parametrize(("gain", "offset"), [(3.9, 0), (4, 29000)], ids=["infrared", "thermal"])
def test_sixteen_bit_grey_shows_the_same_people(frames, gain, offset):
    grey = [replace(one, colour=np.uint16(one.colour.mean(axis=2) * gain + offset)) for one in frames]
    found = positions(decoded(grey, MESSAGES.info(frames[0].lens, HEADER), "mono16"))
    np.testing.assert_allclose(found, positions(frames), atol=0.05)


@pytest.mark.parametrize(
    ("encodings", "colour", "depth"),
    [
        ({"/ir/image_raw": "mono16", "/depth/image_raw": "16UC1"}, "/ir/image_raw", "/depth/image_raw"),
        ({"/sd/image_ir": "16UC1", "/sd/image_depth": "16UC1"}, "/sd/image_ir", "/sd/image_depth"),
        ({"/lepton/image": "mono16", "/image_raw": "bgr8"}, "/image_raw", ""),
        ({"/Depth_0/image": "mono16", "/Color_0/image": "rgb8"}, "/Color_0/image", "/Depth_0/image"),
    ],
)
def test_infrared_is_not_taken_for_depth(encodings, colour, depth):
    def samples(topic):
        return iter([MESSAGES.make("sensor_msgs/Image", encoding=encodings[topic])])

    assert find_topics(dict.fromkeys(encodings, IMAGE_TYPES[0]), samples, Topics()) == Topics(colour, depth)


@pytest.mark.parametrize("wall_deg", [0, 35])
@pytest.mark.parametrize(("relief_m", "count"), [(0, 0), (0.12, 2)], ids=["a picture", "people against the wall"])
def test_people_who_are_flat_on_a_wall_are_nobody(frames, wall_deg, relief_m, count):
    lens, rng = frames[0].lens, np.random.default_rng(0)
    wall_m = 2.5 / (1 + np.tan(np.radians(wall_deg)) * lens.rays(lens.pixels())[..., 0])
    bodies = np.zeros(wall_m.shape, np.uint8)
    for one in people_in(frames):
        cv2.polylines(bodies, list(np.int32(lens.project(segments(one.joints)))), False, 1, 45)
    shown = [
        replace(one, depth_m=np.float32(wall_m - relief_m * bodies + rng.normal(0, 0.01, wall_m.shape)))
        for one in frames
    ]
    assert len(positions(shown)) == count
