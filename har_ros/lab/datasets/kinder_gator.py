"""Kinder-Gator (Aloba et al. 2018): 58 motions by adults and children, who were told what to do but not shown."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from har_ros.lab.datasets.clip import FROM_KINECT_SDK, KINECT_TO_OPTICAL, Clip
from har_ros.lab.datasets.dataset import Classes, Dataset, one_person
from har_ros.lab.datasets.files import find, reading
from har_ros.lab.datasets.tracked import TrackedClip
from har_ros.skeleton import WRISTS, length
from har_ros.teaching.annotation import other_motion, shows
from har_ros.teaching.example import Example

NAME = "kinder_gator"
CHILDREN = frozenset({"103", "106", "169", "290", "337", "342", "474", "595", "644", "723"})
# Every clip begins with both arms coming down from a calibration pose. Lest that give its label away, it is shown
# both with and without.
MAX_LEAD_IN_TICKS = 15
CLASSES = {
    **dict.fromkeys(("raise_your_hand", "raise_your_other_hand"), shows("raise_hand")),
    **dict.fromkeys(("wave_your_hand", "wave_your_other_hand"), shows("wave")),
    **dict.fromkeys(("bow", "touch_your_toes"), shows("bend", share=0.6)),
    "walk_in_place": shows("walk"),
    "walk_in_place_as_fast_as_you_can": shows("walk", "jog"),
    **dict.fromkeys(("run_in_place", "run_in_place_as_fast_as_you_can"), shows("jog")),
    "point_at_the_camera": shows("point", share=0.55),
    "signal_someone_to_stop": shows("stop", share=0.55),
    "signal_someone_to_come_here": shows("beckon", share=0.55),
    "do_a_forward_lunge": shows("lunge", share=0.5),
    "draw_a_circle": shows("draw_circle_cw", "draw_circle_ccw", share=0.4),
    "draw_a_triangle": shows("draw_triangle", share=0.4),
    "draw_the_letter_x": shows("draw_x", share=0.4),
    **dict.fromkeys(("raise_your_arm_to_one_side", "raise_your_arm_to_the_other_side"), other_motion("point")),
    "push_an_imaginary_button_in_front_of_you": other_motion("point", "stop", "offer"),
    "punch": other_motion(aimed="punch"),
    **{
        f"kick_a_ball{how}{leg}": other_motion("walk", aimed="kick")
        for how in ("", "_as_far_as_you_can")
        for leg in ("", "_with_the_other_leg")
    },
    **{
        f"throw_a_ball{how}": shows("throw", share=0.4)
        for how in ("", "_as_far_as_you_can", "_with_your_other_arm", "_as_far_as_you_can_with_the_other_arm")
    },
    **{
        f"swipe_across_an_imaginary_screen_in_front_of_you_from_{way}": shows("swipe_left", "swipe_right", share=0.4)
        for way in ("right_to_left", "left_to_right")
    },
    **dict.fromkeys(
        (
            *(f"bend_your{which}_knee_while_raising_your_leg" for which in ("", "_other")),
            *(f"lift_your_leg_to_{side}_side" for side in ("one", "the_other")),
            *(f"put_your_hands_on_your_hips_and_{what}" for what in ("lean_to_the_side", "lean_to_the_other_side")),
            *(f"draw_{what}" for what in ("a_square", *(f"the_letter_{letter}" for letter in "ackm"))),
            *(f"make_the_letter_{letter}" for letter in "ymcakptx"),
            *("put_your_hands_on_your_hips_and_twist", "jump", "jump_as_high_as_you_can", "do_two_jumping_jacks"),
            *("fly_like_a_bird", "fly_like_an_airplane", "swim"),
        ),
        other_motion(),
    ),
    "climb_and_imaginary_ladder": other_motion("walk"),  # spelled so in the file names
}


def load(data: Path) -> list[Clip]:
    clips = []
    for path in find(data, NAME, "POSE-p*.csv"):
        with reading(path):
            [(person, words)] = re.findall(r"POSE-p(\d+)_\d+-(.*?)-+\d+$", path.stem)
            table = np.loadtxt(path, delimiter=",", skiprows=1, usecols=range(61))
            stamps_ms, rows = np.unique(table[:, 0], return_index=True)
            joints = table[rows, 1:].reshape(-1, 1, 20, 3)[:, :, FROM_KINECT_SDK] * KINECT_TO_OPTICAL
            label = words.lower().replace("-", "_")
            clips.append(Clip.of_joints(NAME, f"{person}/{label}", person, label, joints, stamps_ms / 1000))
    return clips


def annotate(tracked: TrackedClip, classes: Classes) -> Iterator[Example]:
    for example in one_person(tracked, classes):
        joints = example.sequence["joints"][:MAX_LEAD_IN_TICKS, 0]
        spread_m = length(joints[:, WRISTS[0]] - joints[:, WRISTS[1]])
        lead_in = int((spread_m < spread_m.min() + 0.1).argmax())
        yield example.cut(lead_in, len(example.sequence))
        frame_labels = example.frame_labels.copy()
        frame_labels[:lead_in] = other_motion().loosened()
        yield replace(example, frame_labels=frame_labels)


TUNING_PEOPLE = frozenset({"565", "888", "103", "337"})
DATASET = Dataset(NAME, "Kinder-Gator (Aloba et al. 2018)", load, CLASSES, annotate, TUNING_PEOPLE, is_timed=False)
