"""Synthetic gestures in every direction and of every length, and arm movements that are none."""

from dataclasses import replace

from har_ros.observations import UNKNOWN
from har_ros.teaching.synthesis.gestures import HANDS_AHEAD, Gesture

_WAVE = Gesture((0.3, 1.4), (-0.1, 1.2), (0.5, 0.9), (0.9, 3), (0.05, 0.45, 0), (0.8, 2.8), two_handed=0.2)
_AHEAD = Gesture((-0.3, 0.8), (-0.2, 0.6), (0.6, 0.9), (0.8, 2.5), strokes_hz=(0.4, 0.9))
_GREETING = Gesture((0.3, 1.4), (0.1, 1.1), (0.4, 0.8), (0.8, 2.5))
GESTURES = {
    "point": [Gesture((-0.4, most), (-0.25, 0.2), (0.95, 1), lunge=0.7) for most in (0.3, 1.7)],
    "stop": [Gesture((-0.25, 0.3), (0.12, 0.5), (0.65, 1), two_handed=0.15, lunge=0.6, at_the_robot=True)],
    "offer": [Gesture((-0.6, 0.3), (-0.85, -0.15), (0.72, 1), (0.3, 2), lunge=1.2, at_the_robot=True)],
    "raise_hand": [Gesture((0.2, 1.5), (0.8, 1.5), (0.65, 1))],
    "wave": [
        _WAVE,
        replace(_WAVE, bearing_rad=(-0.2, 0.8), elevation_rad=(0.3, 1.1), extension=(0.4, 0.65), two_handed=0),
        replace(_GREETING, stroke=(0.03, 0.2, 0), strokes_hz=(1.5, 3.2), hold_s=(1.2, 3)),  # mostly from the wrist
        Gesture((1.1, 1.6), (0.6, 1.3), (0.75, 1), (1.8, 4), strokes_hz=(0.5, 1.3), sweep_rad=1.1, two_handed=0.7),
    ],
    "beckon": [Gesture((-0.2, 0.4), (-0.35, 0.25), (0.55, 0.8), (0.8, 3), (0.3, 0.05, -0.15), (0.9, 2.2))],
    "clap": [HANDS_AHEAD],
    "phone": [Gesture((-1.2, 0.3), (0.5, 1.4), (0.2, 0.45), (1, 4), elbow_out=(0.1, 1.5), lunge=0)],
    "drink": [Gesture((-0.9, -0.25), (0.35, 0.95), (0.45, 0.7), (0.8, 2.5), elbow_out=(0.4, 3), lunge=-0.3)],
    # Each of these has a gesture's pose or its motion, but not both.
    UNKNOWN: [
        replace(
            HANDS_AHEAD, bearing_rad=(-0.3, 0.3), stroke=(-0.2, 0, 0.7), strokes_hz=(0.4, 1.2)
        ),  # both hands up and down
        replace(HANDS_AHEAD, bearing_rad=(-1.3, -0.7), stroke=(0, 0, 0), hold_s=(0.3, 2)),  # crossed arms
        replace(_GREETING, extension=(0.6, 1), two_handed=1),  # both arms up, and still
        replace(_AHEAD, stroke=(0, 0.9, 0), hold_s=(0.3, 0.8)),  # one sweep
        replace(_AHEAD, stroke=(0, 0.5, 0.5), in_step=False),  # shapes in the air
        replace(_AHEAD, stroke=(0.1, 0, 0.6), strokes_hz=(0.6, 2)),  # hammering
        replace(_AHEAD, elevation_rad=(0.4, 0.9), stroke=(0.25, 0, -0.05), strokes_hz=(1.5, 3)),  # knocking
    ],
}
