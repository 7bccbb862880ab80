from dataclasses import replace

import numpy as np
import pytest

from har_ros.lab.benchmarks.streams import Staging, stream_of
from har_ros.pipeline import events_in


@pytest.mark.parametrize("label", ["clap", "sit_down"], ids=["wrist", "thigh"])
def test_a_gyroscope_in_degrees_gives_the_labels_of_the_accelerometer_alone(model, utd, label):
    samples = stream_of([utd(label)], Staging(camera=False)).inputs

    def labels(gyroscope_gain):
        gains = np.repeat([1, gyroscope_gain], 3)
        inputs = [replace(one, reading=one.reading * gains) for one in samples]
        return [(event.label, event.phase) for event in events_in(inputs, model)]

    assert labels(57.3) == labels(0)
    assert (label, "ended") in labels(0)
