"""One synthetic scene in every encoding that drivers use."""

import cv2
import numpy as np
from staging import person

from har_ros.lab.benchmarks.bags import MESSAGES
from har_ros.simulation import rig

COLOUR, DEPTH_MM = (cv2.resize(image, (160, 120), interpolation=cv2.INTER_NEAREST) for image in rig.film([person()]))
COLOUR = cv2.GaussianBlur(COLOUR, (0, 0), 2)


def compressed(name, data):
    return MESSAGES.make("sensor_msgs/CompressedImage", format=name, data=np.frombuffer(data, np.uint8))


def colour_variants(messages, header):
    """Each as a name, a message and the BGR that it should give."""
    grey = cv2.cvtColor(COLOUR, cv2.COLOR_BGR2GRAY)
    bayer = COLOUR[..., 1].copy()
    bayer[::2, ::2], bayer[1::2, 1::2] = COLOUR[::2, ::2, 2], COLOUR[1::2, 1::2, 0]
    luma, blue, red = (
        COLOUR @ weights / 255 + base
        for weights, base in (((25, 129, 65), 16), ((112, -74, -38), 128), ((-18, -94, 112), 128))
    )
    yuyv = np.dstack([luma, np.where(np.arange(160) % 2, red, blue)]).round().astype(np.uint8)
    pixels = {
        "bgr8": COLOUR,
        "rgb8": COLOUR[..., ::-1],
        "bgra8": np.dstack([COLOUR, grey]),
        "yuv422_yuy2": yuyv,
        "yuv422": yuyv[..., ::-1],
        "bayer_rggb8": bayer,
    }
    variants = [(name, messages.image(image, name, header), COLOUR) for name, image in pixels.items()]
    padded = messages.image(np.pad(COLOUR, ((0, 0), (0, 3), (0, 0))), "bgr8", header)
    padded.width = 160
    return [
        *variants,
        ("padded", padded, COLOUR),
        ("mono8", messages.image(grey, "mono8", header), np.dstack([grey] * 3)),
    ]


def depth_variants(messages, header):
    depth_mm = np.full((120, 160), 2000, np.uint16)
    depth_mm[:10] = 0
    expected = np.where(depth_mm, 2.0, np.nan)
    metres = expected.astype(np.float32)
    metres[:5] = np.inf
    big_endian = messages.image(depth_mm.astype(">u2"), "16UC1", header)
    big_endian.is_bigendian = 1
    padded = messages.image(np.pad(depth_mm, ((0, 0), (0, 2))), "16UC1", header)
    padded.width = 160
    plain = {"16UC1": messages.image(depth_mm, "16UC1", header), "32FC1": messages.image(metres, "32FC1", header)}
    return [(name, one, expected) for name, one in (plain | {"big-endian": big_endian, "padded": padded}).items()]
