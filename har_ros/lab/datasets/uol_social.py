"""ISR-UoL 3D Social Activity (Coppola et al. 2016): two people repeat one activity for about a minute."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from har_ros.features.geometry import neck
from har_ros.lab.datasets.clip import FROM_CORNELL, Clip
from har_ros.lab.datasets.dataset import Classes, Dataset, offers
from har_ros.lab.datasets.files import find, reading
from har_ros.lab.datasets.tracked import TrackedClip
from har_ros.labels import ON_FOOT
from har_ros.observations import UNKNOWN
from har_ros.skeleton import WRISTS, unlevel
from har_ros.sources.skeletons import PAIR, PERSON
from har_ros.teaching.annotation import idle, other_motion, shows
from har_ros.teaching.example import Example

NAME = "uol_social"
RATE_HZ = 30
CLASSES = {
    "handshake": shows("handshake", also=ON_FOOT, share=0.5),
    "hug": shows("hug", also=ON_FOOT, share=0.4),
    "help_to_walk": other_motion(*ON_FOOT),
    "help_to_stand_up": other_motion(*ON_FOOT),
    "fight": shows("punch", "push", "kick", also=ON_FOOT, share=0.4),
    "push": shows("push", also=ON_FOOT, share=0.25),
    "conversation": idle(),
    "call_attention": idle(UNKNOWN, *ON_FOOT),
}
# What each of the two does on their own.
ALONE = {
    "conversation": idle("walk"),
    "help_to_walk": idle("walk", "bend", UNKNOWN),
    "help_to_stand_up": idle("walk", "bend", "stand_up", UNKNOWN),
    "call_attention": idle("walk", "wave", "raise_hand", "beckon"),
}
CALLING = shows("wave", "raise_hand", also=("walk", "beckon"), share=0.3)
# In these, most of a person's joints repeat one value for half of the time or more.
FROZEN = ("a02_s06", "a03_s04_t02", "a03_s07_t03", "a04_s02_t03", "a05_s10", "a06_s05", "a06_s06")


def load(data: Path) -> list[Clip]:
    """A fold is a sitting. The same few people recur between sittings, unnamed."""
    clips = []
    for path in find(data, NAME, "a*_user1.txt"):
        with reading(path):
            activity, sitting = map(int, re.findall(r"\d+", path.stem)[:2])
            tables = [np.loadtxt(path.with_name(path.name.replace("user1", user))) for user in ("user1", "user2")]
            count = min(map(len, tables))
            joints = np.stack([table[:count].reshape(-1, 15, 6)[:, FROM_CORNELL, :3] for table in tables], axis=1)
            name, label = path.stem.removesuffix("_user1"), list(CLASSES)[activity - 1]
            clips.append(Clip.of_joints(NAME, name, str(sitting), label, unlevel(joints), np.arange(count) / RATE_HZ))
    return clips


def annotate(tracked: TrackedClip, classes: Classes) -> Iterator[Example]:
    name, pair = tracked.clip.label, tracked.main(2)
    if pair is None or tracked.clip.name in FROZEN:
        return
    poses = pair.sequence
    examples = [Example.throughout(PAIR, poses, classes[name])]
    if name == "handshake":
        examples += offers(poses, share=0.4)
    else:
        caller = (poses["joints"][:, :, WRISTS, 2] > neck(poses)[..., 2:] + 0.1).sum(axis=(0, 2)).argmax()
        for side in (0, 1):
            is_calling = name == "call_attention" and side == caller
            annotation = CALLING if is_calling else ALONE.get(name, idle("walk", UNKNOWN))
            examples.append(Example.throughout(PERSON, poses[:, [side]], annotation))
    yield from (piece for example in examples for piece in example.pieces())


CREDIT = "ISR-UoL 3D Social Activity (Coppola et al. 2016)"
DATASET = Dataset(NAME, CREDIT, load, CLASSES, annotate, frozenset({"1", "4", "7"}), is_timed=False)
