"""Real footage that is for checks only. Every other clip of each set may serve for tuning.

TV Human Interactions (Patron-Perez et al. 2010), surveillance fights (Aktı, Tataroğlu and Ekenel 2019), Intel's
sample videos (CC BY 4.0), and hands from KeenBean024/ElderWatch and sdb1228/ASLFlashCards.
"""

from dataclasses import dataclass
from pathlib import Path

from har_ros.lab.datasets.files import find

TV, SURVEILLANCE, EVERYDAY = "tv_interactions", "surveillance_fights", "everyday_video"
FIGHT = "fight"
SIGNING, HAND_SHAPES = "signing", "hand_shapes.mp4"
# When the right hand holds each shape. Model-labelled.
HAND_SHAPES_S = (
    ("fist", 0.65, 1.2),
    ("index", 1.35, 2.0),
    ("open", 2.15, 2.8),
    ("other", 3.2, 4.15),
    ("other", 4.55, 5.6),
)
# When each of six visitors comes into view and has left it. Each walks in, stands and walks out. Model-labelled.
VISITS_S = ((6.0, 20.5), (22.5, 45.5), (50.0, 70.5), (74.0, 88.0), (92.0, 120.5), (123.0, 139.4))
WALK_S = 4.5  # within this time of either end


@dataclass(frozen=True)
class CheckVideo:
    path: Path
    label: str  # the set's own class, in lower case


def labelled(data: Path, tuning: bool) -> list[CheckVideo]:
    half = slice(int(not tuning), None, 2)
    videos = [CheckVideo(path, path.stem.partition("_")[0].lower()) for path in find(data, TV, "*.mp4")[half]]
    return videos + [CheckVideo(path, path.parent.name.lower()) for path in find(data, SURVEILLANCE, "*.mp4")[half]]


def visitors(data: Path) -> Path:
    return find(data, EVERYDAY, "one-by-one-person-detection.mp4")[0]


def bottles(data: Path) -> Path:
    return find(data, EVERYDAY, "bottle-detection.mp4")[0]


def unlabelled(data: Path) -> list[Path]:
    """Those in which nobody meets anyone, or is on the floor."""
    return [*find(data, EVERYDAY, "*.mp4"), *find(data, SIGNING, "*.mp4"), data / HAND_SHAPES]
