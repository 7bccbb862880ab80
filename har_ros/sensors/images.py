"""Decode Image and CompressedImage messages."""

import io
import re
import struct
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
from PIL import Image

from har_ros.errors import HarError
from har_ros.sensors import rvl
from har_ros.skeleton import Array

MAX_SIDE_PX = 8192
DEPTH_ENCODINGS = ("16UC1", "32FC1", "mono16")
INFRARED = re.compile(r"(?<![a-z])ir(?![a-z])|infra|thermal", re.IGNORECASE)
DEPTH_HEADER = struct.Struct("<iff")  # of compressedDepth: a format, then A and B
RVL_HEADER = struct.Struct("<II")  # width and height
PNG_MAGIC = b"\x89PNG"
PNG_PIXELS, GREY_16 = slice(24, 26), bytes([16, 0])  # where a PNG gives its bit depth and colour type
FURTHEST_NEAR_M = 70  # a camera that watches people has something nearer in view; 16UC1 ends just below

# For each encoding: its element type, its channels, and OpenCV's conversion to BGR.
ENCODINGS: dict[str, tuple[str, int, int | None]] = {
    "bgr8": ("u1", 3, None),
    "8UC3": ("u1", 3, None),
    "rgb8": ("u1", 3, cv2.COLOR_RGB2BGR),
    "bgra8": ("u1", 4, cv2.COLOR_BGRA2BGR),
    "8UC4": ("u1", 4, cv2.COLOR_BGRA2BGR),
    "rgba8": ("u1", 4, cv2.COLOR_RGBA2BGR),
    "mono8": ("u1", 1, cv2.COLOR_GRAY2BGR),
    "8UC1": ("u1", 1, cv2.COLOR_GRAY2BGR),
    "mono16": ("u2", 1, cv2.COLOR_GRAY2BGR),
    "bgr16": ("u2", 3, None),
    "rgb16": ("u2", 3, cv2.COLOR_RGB2BGR),
    "yuv422": ("u1", 2, cv2.COLOR_YUV2BGR_UYVY),
    "uyvy": ("u1", 2, cv2.COLOR_YUV2BGR_UYVY),
    "yuv422_yuy2": ("u1", 2, cv2.COLOR_YUV2BGR_YUY2),
    "yuyv": ("u1", 2, cv2.COLOR_YUV2BGR_YUY2),
    "16UC1": ("u2", 1, cv2.COLOR_GRAY2BGR),
    "32FC1": ("f4", 1, None),
    "32FC2": ("f4", 2, None),
    **{
        f"bayer_{pattern}{bits}": (f"u{bits // 8}", 1, getattr(cv2, f"COLOR_Bayer{pattern.upper()}2BGR"))
        for pattern in ("rggb", "bggr", "gbrg", "grbg")
        for bits in (8, 16)
    },
}
# Full-size luma, then half as many rows of interleaved chroma.
SEMI_PLANAR = {"nv12": cv2.COLOR_YUV2BGR_NV12, "nv21": cv2.COLOR_YUV2BGR_NV21}
Unpacker = Callable[[Any], Array]


def unpack(message: Any) -> Array:
    """A raw image's pixels as they are, without row padding: what cv_bridge calls passthrough."""
    element, channels, _ = ENCODINGS[message.encoding]
    dtype = np.dtype(element).newbyteorder(">" if message.is_bigendian else "<")
    shape = (message.height, message.width, channels)
    strides = (message.step, channels * dtype.itemsize, dtype.itemsize)
    pixels: Array = np.ndarray(shape, dtype, message.data, strides=strides).astype(element, copy=False)
    return pixels[..., 0] if channels == 1 else pixels


def decode_colour(message: Any, unpacker: Unpacker = unpack, topic: str = "") -> Array:
    """(H, W, 3) BGR, of 8 or 16 bits."""
    if not hasattr(message, "format") and message.encoding.lower() in SEMI_PLANAR:
        return _decode_semi_planar(message)
    if encoding(message).startswith("32FC") or (encoding(message) == "16UC1" and is_depth(message, topic)):
        raise HarError(f"expected colour, but {encoding(message)} is depth")
    if hasattr(message, "format"):
        bayer = encoding(message).startswith("bayer")
        pixels = _decompress(message.data, cv2.IMREAD_UNCHANGED if bayer else cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH)
        if not bayer or pixels.ndim == 3 or encoding(message) not in ENCODINGS:
            return pixels
    else:
        pixels = unpacker(_checked(message))
    if (conversion := ENCODINGS[encoding(message)][2]) is not None:
        try:
            pixels = cv2.cvtColor(pixels, conversion)
        except cv2.error as error:
            raise HarError(f"a {encoding(message)} image cannot be {pixels.shape[1]} pixels wide") from error
    return pixels


def decode_depth(message: Any, unpacker: Unpacker = unpack, side_px: int = MAX_SIDE_PX) -> Array:
    """(H, W) float32 metres, NaN where invalid. Rows and columns are skipped, as far as `side_px` of them remain."""
    if encoding(message) not in DEPTH_ENCODINGS:
        raise HarError(f"expected depth (16UC1 or 32FC1), not {encoding(message)}")
    pixels = _decompress_depth(message) if hasattr(message, "format") else unpacker(_checked(message))
    if pixels.ndim != 2 or pixels.dtype == np.uint8:
        raise HarError("depth was compressed to 8 bits; use compressedDepth")
    step = max(max(pixels.shape) // side_px, 1)
    return valid_depth(
        pixels[step // 2 :: step, step // 2 :: step] * np.float32(0.001 if pixels.dtype == np.uint16 else 1)
    )


def valid_depth(depth_m: Array) -> Array:
    """In place: NaN where there is no measurement, and metres where a driver sent its floats in millimetres."""
    depth_m[~((depth_m > 0) & (depth_m < np.inf))] = np.nan
    sample = depth_m[::8, ::8]
    if (sample > FURTHEST_NEAR_M).sum() > 100 * (sample <= FURTHEST_NEAR_M).sum():
        depth_m *= np.float32(0.001)
    return depth_m


def encoding(message: Any) -> str:
    """That of the pixels. Where a compressed image's format does not name it, depth is known by its bytes."""
    if not hasattr(message, "format"):
        return str(message.encoding)
    named, start = message.format.partition(";")[0].strip(), bytes(message.data[:40])
    if named in ENCODINGS:
        return str(named)
    png = start if start.startswith(PNG_MAGIC) else start[DEPTH_HEADER.size :]
    return "16UC1" if png.startswith(PNG_MAGIC) and png[PNG_PIXELS] == GREY_16 else str(named)


def is_depth(message: Any, topic: str = "") -> bool:
    """Drivers send depth as mono16 and infrared as 16UC1 too, so for those the topic's name decides."""
    if encoding(message) in ("16UC1", "mono16") and INFRARED.search(topic):
        return False
    return encoding(message) in DEPTH_ENCODINGS and (encoding(message) != "mono16" or "depth" in topic.lower())


def _checked(message: Any) -> Any:
    if message.encoding not in ENCODINGS:
        raise HarError(f"the encoding {message.encoding!r} is not supported")
    check_size(message.width, message.height)
    element, channels, _ = ENCODINGS[message.encoding]
    if message.step < message.width * channels * int(element[1]) or len(message.data) < message.step * message.height:
        raise HarError(f"the data is too short for a {message.width}x{message.height} {message.encoding} image")
    return message


def _decode_semi_planar(message: Any) -> Array:
    width, height, size = message.width, message.height, len(message.data)
    check_size(width, height)
    step = width if 2 * message.step == 3 * width else message.step  # some drivers count the chroma into the step
    if width % 2 or height % 2 or step < width or size < step * height * 3 // 2:
        raise HarError(f"{size} bytes are not a {width}x{height} {message.encoding} image")
    planes: Array = np.ndarray((height * 3 // 2, width), np.uint8, message.data, strides=(step, 1))
    return cv2.cvtColor(planes, SEMI_PLANAR[message.encoding.lower()])


def check_size(width: int, height: int) -> None:
    if not 0 < min(width, height) <= max(width, height) <= MAX_SIDE_PX:
        raise HarError(f"the image is {width}x{height}; each side must be 1 to {MAX_SIDE_PX} pixels")


def _decompress(data: Any, flags: int) -> Array:
    try:
        check_size(*Image.open(io.BytesIO(data)).size)  # reads the header only
    except Image.DecompressionBombError as error:
        raise HarError(f"the image is larger than {MAX_SIDE_PX} pixels a side") from error
    except OSError as error:
        raise HarError("the compressed image is corrupt, or neither JPEG nor PNG") from error
    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    if pixels is None:
        raise HarError("the compressed image is corrupt")
    return pixels


def _decompress_depth(message: Any) -> Array:
    payload = message.data[DEPTH_HEADER.size :]
    if message.format.rstrip().endswith("rvl") and len(payload) >= RVL_HEADER.size:
        width, height = RVL_HEADER.unpack_from(payload)
        check_size(width, height)
        pixels = rvl.decode(bytes(payload[RVL_HEADER.size :]), width * height).reshape(height, width)
    elif bytes(payload[: len(PNG_MAGIC)]) == PNG_MAGIC:
        pixels = _decompress(payload, cv2.IMREAD_UNCHANGED)
    else:
        return _decompress(message.data, cv2.IMREAD_UNCHANGED)
    if encoding(message) != "32FC1":
        return pixels
    _, scale, offset = DEPTH_HEADER.unpack_from(message.data)
    return np.divide(scale, pixels - np.float32(offset), out=np.zeros(pixels.shape, np.float32), where=pixels > 0)
