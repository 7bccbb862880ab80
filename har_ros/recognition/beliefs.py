"""Say what was believed at a tick and why, for whoever asks why something was missed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from har_ros.labels import FALL
from har_ros.observations import IDLE, Belief
from har_ros.recognition.falls import Suspect
from har_ros.recognition.fusion import Prediction
from har_ros.skeleton import Array, Joint
from har_ros.sources.catalogue import FALLS, Histories
from har_ros.sources.subjects import Subject

LEAST = 0.01


def belief_of(
    subject: Subject, histories: Histories, prediction: Prediction, labels: Sequence[str], allowed: Array, pooled: Array
) -> Belief:
    """`allowed` are the prediction's probabilities less what was ruled out, and `pooled` the detector's belief."""
    joints = [histories.people[one][-1] for one in subject.people]
    is_seen = np.all(
        [~np.isnan(one["joints"][:, 0]) & (one["hidden"] < 0.5) for one in joints] or [np.zeros(len(Joint))], axis=0
    )
    said = np.sum([said.over(labels) for said in prediction.said.values()], axis=0)
    return Belief(
        histories.clock.stamp_s,
        subject.kind,
        subject.people,
        subject.wearer,
        notable(dict(zip(labels, pooled.tolist(), strict=True))),
        {
            name: notable(dict(zip(one.labels, one.values.tolist(), strict=True)))
            for name, one in prediction.said.items()
        },
        tuple(
            name
            for name, own, left in zip(labels, said, allowed, strict=True)
            if name != IDLE and own > 10 * LEAST and not left
        ),
        tuple(joint.name.lower() for joint in Joint if is_seen[joint]),
    )


def with_falls(belief: Belief, falls: Mapping[Suspect, Mapping[str, float]]) -> Belief:
    """The experts on falls are not pooled with the others. The highest of theirs counts."""
    own = (
        one
        for who, one in falls.items()
        if belief.people == (who.person,) or (not who.person and belief.wearer in who.wearers)
    )
    if belief.kind != "action" or not (said := next(own, None)):
        return belief
    experts = {f"{sensor}{FALLS}": notable({IDLE: 1 - one, FALL: one}) for sensor, one in said.items()}
    return replace(belief, pooled=belief.pooled | notable({FALL: max(said.values())}), experts=belief.experts | experts)


def notable(probabilities: Mapping[str, float]) -> dict[str, float]:
    return {label: round(one, 3) for label, one in probabilities.items() if one >= LEAST}
