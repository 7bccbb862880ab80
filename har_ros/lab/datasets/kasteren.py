"""Van Kasteren et al. (2008): 25 days of 14 switches in one flat. This copy has only their onsets."""

from dataclasses import dataclass
from pathlib import Path

from har_ros.lab.datasets.files import find, reading
from har_ros.observations import IDLE, Switching
from har_ros.recordings.wall_clock import unix_time_of

NAME = "kasteren"


@dataclass(frozen=True)
class Row:
    day: str
    switching: Switching
    label: str  # the activity at that moment


def load(data: Path) -> list[Row]:
    with reading(path := find(data, NAME, "*.txt")[0]):
        lines = (line.split() for line in path.read_text(encoding="utf-8").splitlines() if line.strip())
        return [
            Row(
                day,
                Switching(unix_time_of(f"{day} {time}") or 0, name, state == "ON"),
                IDLE if label == "None" else label.lower(),
            )
            for day, time, name, _, state, label in lines
        ]
