"""Synthetic and real inputs for tests."""

from dataclasses import replace

import numpy as np

from har_ros.lab.benchmarks.bags import MESSAGES, write_bag
from har_ros.observations import Bodies, Body, ImuSample
from har_ros.pipeline import events_in
from har_ros.recordings.labels import write_labels
from har_ros.sensors.drivers import Driver
from har_ros.settings import Settings
from har_ros.skeleton import unlevel
from har_ros.teaching.synthesis.motions import AT_EASE

EPOCH_S = 1.6e9
MARKERS_ONLY = Driver("", "", "", "")
WEARABLE = "/wearable/imu"


def person(x=0.0, z=3.0):
    """(13, 3) optical joints of someone at ease who faces the camera."""
    return unlevel(AT_EASE * (-1, -1, 1)) + (x, -0.4, z)


def frame(stamp_s, *people, **body):
    return Bodies(stamp_s, stamp_s, [Body(joints, 1.0 - np.isnan(joints[:, 0]), **body) for joints in people])


def ended(inputs, model, settings=None):
    return [event for event in events_in(inputs, model, settings) if event.phase == "ended"]


def with_all_labels(**recognizer):
    return Settings().changed("recognizer", {"enabled_labels": ["all"], **recognizer})


def labels(events):
    return [event.label for event in events]


def changed(inputs, kind, change):
    """`change` applied to the inputs of one kind; it may return None to drop one."""
    mapped = (change(one) if isinstance(one, kind) else one for one in inputs)
    return sorted(filter(None, mapped), key=lambda one: one.received_s)


def later(inputs, seconds):
    return [replace(one, stamp_s=one.stamp_s + seconds, received_s=one.received_s + seconds) for one in inputs]


def cues_of(inputs, messages=MESSAGES, start_s=EPOCH_S):
    for one in inputs:
        if isinstance(one, ImuSample):
            yield (
                one.received_s,
                WEARABLE,
                messages.imu(one.reading, messages.header(start_s + one.stamp_s, one.placement)),
            )
        else:
            people = {body.source_id + 1: body.joints for body in one.bodies}
            yield one.received_s, MARKERS_ONLY.markers, messages.markers(people, messages.header(start_s + one.stamp_s))


def bag_of(stream, path, **options):
    """The stream as a bag, with its ground truth beside it."""
    write_bag(path, cues_of(stream.inputs), EPOCH_S, **options)
    write_labels(path.with_name(f"{path.name}.csv"), stream.truth)
    return path
