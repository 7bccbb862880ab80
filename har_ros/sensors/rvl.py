"""RVL, the lossless depth codec of compressedDepth (Wilson, 2017).

The stream is a list of numbers: a count of zero pixels, a count of other pixels, a difference for each of those, and
so on. A number is nibbles of three bits each, lowest first, with the fourth bit set while more follow.
"""

import numpy as np

from har_ros.errors import HarError
from har_ros.skeleton import Array

CORRUPT = "the RVL depth image is corrupt"
MAX_NIBBLES = 9  # enough to count the pixels of the largest image


def decode(data: bytes, pixel_count: int) -> Array:
    """(pixel_count,) uint16."""
    numbers = _numbers(data)
    listed, runs, at, done = numbers.data, [], 0, 0
    while done < pixel_count and at + 1 < len(listed):
        zeros, others = listed[at], listed[at + 1]
        runs.append((zeros, others))
        at, done = at + 2 + others, done + zeros + others
    if done != pixel_count or at > len(numbers):
        raise HarError(CORRUPT)
    lengths = np.array(runs)
    is_second = np.tile([False, True], len(lengths))
    is_valid = np.repeat(is_second, lengths.ravel())
    lengths[:, 0] = 2
    zigzag = numbers[:at][np.repeat(is_second, lengths.ravel())]
    pixels = np.zeros(pixel_count, np.uint16)
    pixels[is_valid] = np.cumsum((zigzag >> 1) ^ -(zigzag & 1), dtype=np.int32)
    return pixels


def _numbers(data: bytes) -> Array:
    """Nibbles fill each little-endian 32-bit word from its top."""
    octets = np.frombuffer(data, "<u4", len(data) // 4).astype(">u4").view(np.uint8)
    nibbles = np.stack([octets >> 4, octets & 15], axis=1).ravel()
    ends = np.flatnonzero(nibbles < 8)
    sizes = np.diff(ends, prepend=-1)
    if sizes.max(initial=0) > MAX_NIBBLES:
        raise HarError(CORRUPT)
    numbers = nibbles[ends].astype(np.int32)
    for back in range(1, sizes.max(initial=0)):
        longer = np.flatnonzero(sizes > back)
        numbers[longer] = numbers[longer] << 3 | nibbles[ends[longer] - back] & 7
    return numbers
