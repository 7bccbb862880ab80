"""A bag, a video or a CSV, opened and ready to run through the pipeline."""

import math
import mimetypes
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from har_ros.errors import HarError
from har_ros.faults import Faults
from har_ros.observations import Event, ImuSample, Switching
from har_ros.pipeline import Input, Output, Perception, recognise
from har_ros.progress import say
from har_ros.recognition.recognizer import Recognizer
from har_ros.recordings import storage
from har_ros.recordings.bag import Bag
from har_ros.recordings.clock import Clock
from har_ros.recordings.csv_options import CsvOptions, is_table
from har_ros.recordings.imu_table import ImuTable
from har_ros.recordings.switch_table import SwitchTable, is_switch_table
from har_ros.recordings.topics import Topics
from har_ros.recordings.video import Video
from har_ros.sensors.transforms import Transforms
from har_ros.settings import Settings
from har_ros.social.observer import Observer


@dataclass(frozen=True)
class Reading:
    """How recordings are to be read."""

    settings: Settings = field(default_factory=Settings)
    topics: Topics = field(default_factory=Topics)
    max_rate_hz: float = math.inf  # of the camera, to mimic a slower robot
    csv: CsvOptions = field(default_factory=CsvOptions)


@dataclass
class Recording:
    path: Path
    start_s: float
    duration_s: float
    has_images: bool
    perception: Perception
    _inputs: Iterable[Input]

    def __post_init__(self) -> None:
        self.clock = Clock(self.start_s)

    def inputs(self, advance: Callable[[float], None] = lambda _: None) -> Iterator[Input]:
        sensed = None
        for sensed in self._inputs:
            advance((sensed.received_s - self.start_s) / max(self.duration_s, 1e-3))
            yield sensed
        if sensed is None:
            cause = next(iter(self.perception.faults.counts), "it is empty")
            raise HarError(f"nothing in {self.path} can be used: {cause}")

    def recognise(
        self,
        recognizer: Recognizer,
        advance: Callable[[float], None] = lambda _: None,
        observer: Observer | None = None,
    ) -> Iterator[tuple[Output, list[Event]]]:
        """Each output, and the events that it ended or withdrew, in seconds from the first message."""
        for output in recognise(self.inputs(advance), self.perception, recognizer, observer):
            closed = [self.clock.relative(event) for event in output.events if event.phase != "started"]
            for evidence in output.evidence:
                self.clock.follow(evidence)
            yield output, closed

    def warnings(self) -> list[str]:
        return self.perception.faults.warnings(self.path)


@contextmanager
def open_recording(path: Path, reading: Reading) -> Iterator[Recording]:
    faults, transforms = Faults(), Transforms()
    perception = Perception(reading.settings, transforms, faults)
    if storage.is_bag(checked(path)):
        with open_bag(path, faults) as bag:
            topics = bag.topics(reading.settings, reading.topics)
            inputs = _thinned(bag.inputs(reading.settings, topics, transforms), reading.max_rate_hz)
            yield Recording(path, bag.start_s, bag.duration_s, bool(topics.colour), perception, inputs)
    elif is_table(path) and is_switch_table(path):
        switches = SwitchTable(path, faults)
        yield Recording(path, switches.start_s, switches.duration_s, False, perception, switches)
    elif is_table(path):
        table = ImuTable(path, reading.settings.imu, faults, reading.csv)
        yield Recording(path, 0.0, table.duration_s, False, perception, table)
    else:
        if reading.settings.body.pose == "markers":
            raise HarError(f"pose is set to markers, but {path} is not a bag")
        video = Video(path, faults)
        yield Recording(path, 0.0, video.duration_s, True, perception, _thinned(video, reading.max_rate_hz))


@contextmanager
def open_bag(path: Path, faults: Faults) -> Iterator[Bag]:
    with storage.opened(checked(path), faults) as files:
        yield Bag(path, files, faults)


def checked(path: Path) -> Path:
    if not path.exists():
        raise HarError(f"{path} does not exist")
    if not path.is_file() and not path.is_dir():
        raise HarError(f"{path} is neither a file nor a folder")
    if path.is_file() and not path.stat().st_size:
        raise HarError(f"{path} is empty")
    return path


def labels_path(recording: Path) -> Path:
    """`INPUT.csv`. For a file, the extension may also be replaced: `walk.csv` for `walk.mp4`."""
    recording = recording if recording.name not in ("", "..") else recording.resolve()
    added, replaced = recording.with_name(f"{recording.name}.csv"), recording.with_suffix(".csv")
    return (
        replaced
        if recording.is_file() and replaced != recording and not added.exists() and replaced.exists()
        else added
    )


def with_labels(recordings: list[Path], labels: Path | None, csv: CsvOptions) -> list[tuple[Path, Path]]:
    """Each recording with its labels file, both known to exist. A pattern may take in labels and second files too."""
    recordings = [
        one for path in recordings for one in (_labelled_in(path) if _is_collection(path) and not labels else [path])
    ]
    beside = {labels_path(path).resolve() for path in recordings}
    beside |= {
        second.resolve()
        for path in recordings
        for second in csv.second_files(path).values()
        if second.resolve() != path.resolve()
    }
    recordings = [path for path in dict.fromkeys(recordings) if path.resolve() not in beside]
    csv.check([checked(path) for path in recordings])
    if labels and len(recordings) > 1:
        raise HarError("--labels is for a single recording; with several, each needs its own INPUT.csv beside it")
    pairs = [(path, labels or labels_path(path)) for path in recordings]
    for path, own in pairs:
        if not own.is_file():
            raise HarError(f"{path} has no labels file {own}; `har run --labels` writes a draft")
    return pairs


def _is_collection(path: Path) -> bool:
    """A bag's folder may have lost its metadata, and is then known by its labels."""
    return path.is_dir() and not (path / storage.METADATA).exists() and not labels_path(path).exists()


def _labelled_in(folder: Path) -> list[Path]:
    """The recordings in a folder and in its folders. One without labels is left out, with a warning."""
    found = list(_recordings_in(folder))
    beside = {labels_path(path) for path in found}
    for path in (one for one in found if one not in beside and not labels_path(one).is_file()):
        say(f"warning: {path} is left out, since it has no labels file {labels_path(path).name}")
    if not (labelled := [path for path in found if path not in beside and labels_path(path).is_file()]):
        raise HarError(f"{folder} has no labels file {labels_path(folder)}, and holds no recording that has one")
    return labelled


def _recordings_in(folder: Path) -> Iterator[Path]:
    for path in sorted(one for one in folder.iterdir() if not one.name.startswith(".")):
        if _is_collection(path):
            yield from (
                ()
                if path.is_symlink() and path.resolve() in (folder.resolve(), *folder.resolve().parents)
                else _recordings_in(path)
            )
        elif (
            storage.is_bag(path)
            or is_table(path)
            or (mimetypes.guess_type(path)[0] or "").startswith("video")
            or path.suffix.lower() in (".mkv", ".mts")
        ):
            yield path


def _thinned(inputs: Iterable[Input], max_rate_hz: float) -> Iterator[Input]:
    due_s = -math.inf
    for sensed in inputs:
        if isinstance(sensed, ImuSample | Switching):
            yield sensed
        elif sensed.received_s >= due_s - 1e-3:
            due_s = max(due_s + 1 / max_rate_hz, sensed.received_s + 0.5 / max_rate_hz)
            yield sensed
