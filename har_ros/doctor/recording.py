"""`har doctor` on a recording: run its beginning through perception, and say what came of it."""

from collections import defaultdict
from itertools import takewhile
from pathlib import Path

import numpy as np

from har_ros.doctor.diagnostics import LEAST_FRAMES_HZ, LEAST_SAMPLES_HZ, Diagnostic, rate_diagnostic
from har_ros.doctor.distance import why_nobody
from har_ros.errors import HarError
from har_ros.faults import Faults, is_harmless
from har_ros.models.model import Model
from har_ros.observations import Frame, ImuSample, People, Person
from har_ros.recordings import storage
from har_ros.recordings.recording import Reading, open_bag, open_recording
from har_ros.recordings.topics import IMU_TYPE
from har_ros.skeleton import KNEES, Array, Joint

KEPT_IMAGES = 10


def check_recording(path: Path, reading: Reading, seconds: float) -> list[Diagnostic]:
    diagnostics: list[Diagnostic] = []
    if storage.is_bag(path):
        with open_bag(path, Faults()) as bag:
            try:
                found = bag.topics(reading.settings, reading.topics)
            except HarError as error:
                return [Diagnostic(str(error))]
            diagnostics += [Diagnostic(f"{role}: {topic}", False) for role, topic in vars(found).items() if topic]
            others = [
                topic
                for topic, kind in bag.types.items()
                if kind == IMU_TYPE and topic not in bag.wearables(reading.settings)
            ]
            diagnostics += [
                Diagnostic(f"{topic} is not taken for a wearable; if it is one, name it with --imu-topic", False)
                for topic in others
            ]

    arrivals_s: dict[str, list[float]] = defaultdict(list)
    people: list[Person] = []
    lenses, images = [], dict[int, Array]()  # one image for each second
    with open_recording(path, reading) as recording:
        for sensed in takewhile(lambda one: one.received_s - recording.start_s < seconds, recording.inputs()):
            arrivals_s[sensed.placement if isinstance(sensed, ImuSample) else "frames"].append(sensed.received_s)
            if isinstance(sensed, Frame) and len(images) < KEPT_IMAGES:
                images.setdefault(int(sensed.received_s - recording.start_s), sensed.colour)
            if isinstance(sensed, Frame) and sensed.depth_m is not None:
                lenses.append(sensed.lens is not None)
            people += [
                person
                for one in recording.perception.update(sensed)
                if isinstance(one, People)
                for person in one.people
            ]
    diagnostics += [
        Diagnostic(f"{cause} ({count} times)", not is_harmless(cause))
        for cause, count in recording.perception.faults.counts.items()
    ]

    experts = Model.load(reading.settings.recognizer.model).experts
    for name, times_s in arrivals_s.items():
        rate_hz = (len(times_s) - 1) / max(np.ptp(times_s), 1e-3)
        if name == "frames":
            diagnostics += [
                rate_diagnostic(name, rate_hz, LEAST_FRAMES_HZ, "raise the driver's frame rate"),
                _on_people(people) if people else why_nobody(list(images.values())[::2], reading.settings.body),
            ]
        else:
            diagnostics.append(
                rate_diagnostic(f"{name} samples", rate_hz, LEAST_SAMPLES_HZ, "set the wearable to 50 Hz")
            )
            if name not in experts:
                diagnostics.append(Diagnostic(f"the model has no expert for {name}; the shipped model has one"))
    if lenses and not any(lenses):
        diagnostics.append(
            Diagnostic("there is depth but no camera info, so sizes are off; record the colour camera's camera_info")
        )
    return diagnostics


def _on_people(people: list[Person]) -> Diagnostic:
    measured = np.mean([person.has_depth for person in people])
    legs, heads = (np.mean([not np.isnan(one.joints[part]).all() for one in people]) for part in (KNEES, Joint.HEAD))
    shares = f"{measured:.0%} of poses have depth, {legs:.0%} show legs, {heads:.0%} a head"
    hint = "; people are too near for their gaze to be known" if heads < 0.5 else ""
    return Diagnostic(f"{len({person.id for person in people})} people tracked; {shares}{hint}", False)
