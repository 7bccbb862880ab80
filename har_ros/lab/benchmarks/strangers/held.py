"""A real gesture whose pose is then held for ten seconds. It should be one event, from the start to the end."""

from dataclasses import replace

import numpy as np

from har_ros.features.geometry import neck
from har_ros.lab.benchmarks.strangers.scoring import meaning
from har_ros.lab.benchmarks.streams import JITTER_M, joints_of
from har_ros.lab.datasets.clip import Clip, frames_of
from har_ros.labels import LABELS
from har_ros.models.model import Model
from har_ros.pipeline import events_in
from har_ros.skeleton import WRISTS, length

HELD_S, LATEST_START_S, EARLIEST_END_S, RATE_HZ = 10, 1.5, 9, 15


def is_held_gesture(clip: Clip) -> bool:
    label = LABELS.get(meaning(clip, clip.spans[0]).label)
    return bool(label and (label.kind, label.duration) == ("action", "held"))


def is_one_event_when_held(clip: Clip, model: Model) -> bool:
    """It is held where a hand is furthest from where it ends, once the clip's first quarter is over."""
    joints, stamps_s = joints_of(clip), np.array([frame.stamp_s for frame in clip.frames])
    hands = joints[:, 0, WRISTS] - neck(joints)
    first = len(joints) // 4
    peak = first + int(np.nan_to_num(length(hands[first:] - hands[-1])).max(axis=1).argmax())
    held = joints[peak] + np.random.default_rng(0).normal(0, JITTER_M, (HELD_S * RATE_HZ, *joints.shape[1:]))
    held_s = stamps_s[peak] + np.arange(len(held)) / RATE_HZ
    frames = frames_of(
        np.concatenate([joints[:peak], held, joints[peak:]]),
        np.concatenate([stamps_s[:peak], held_s, stamps_s[peak:] + HELD_S]),
    )
    events = [one for one in events_in(frames, model) if one.label == meaning(clip, clip.spans[0]).label]
    events = [replace(one, first_seen_s=one.first_seen_s - held_s[0], end_s=one.end_s - held_s[0]) for one in events]
    return len(events) == 1 and events[0].first_seen_s <= LATEST_START_S and events[0].end_s >= EARLIEST_END_S
