"""What each data set's file declares, and the ways of making examples that several of them share."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from har_ros.features.geometry import GROUND, neck, unit
from har_ros.lab.datasets.clip import Clip
from har_ros.lab.datasets.tracked import TrackedClip
from har_ros.observations import UNKNOWN
from har_ros.skeleton import WRISTS, Array
from har_ros.sources.appearance import IMAGE_SOURCES
from har_ros.sources.skeletons import PERSON
from har_ros.teaching.annotation import Annotation, idle, shows
from har_ros.teaching.example import Example, TickSpan
from har_ros.teaching.tracklets import Tracklet

REACHING_M = 0.3
Classes = Mapping[str, Annotation]


@dataclass(frozen=True)
class Dataset:
    name: str  # of its folder or archive
    credit: str
    load: Callable[[Path], list[Clip]]
    classes: Classes  # by the data set's own name for each
    annotate: Callable[[TrackedClip, Classes], Iterator[Example]]
    tuning_people: frozenset[str]  # a third: settings are chosen on them, and figures reported on the others
    is_timed: bool = True  # False: a clip's label says what happens in it, but not when
    has_depth: bool = True

    @classmethod
    def untouched(cls, name: str, credit: str, load: Callable[[Path], list[Clip]], classes: Classes) -> "Dataset":
        """One that teaches nothing, and has no tuning people."""
        return cls(name, credit, load, classes, lambda *_: iter(()), frozenset(), is_timed=False)

    def examples(self, tracked: TrackedClip) -> list[Example]:
        """What a clip teaches."""
        named = {name: replace(one, own_class=(self.name, name)) for name, one in self.classes.items()}
        found = self.annotate(tracked, named)
        return [replace(one, dataset=self.name) for one in found if not _is_too_short(one)]


def _is_too_short(example: Example) -> bool:
    """One window of appearance holds its own history."""
    return bool(example.annotation.share) and len(example.trimmed()) < (1 if example.source in IMAGE_SOURCES else 3)


def one_person(tracked: TrackedClip, classes: Classes) -> Iterator[Example]:
    """For a trimmed clip."""
    if person := tracked.main(1):
        yield Example.throughout(PERSON, person.sequence, classes[tracked.clip.label])
    for placement, wearable in tracked.wearables.items():
        yield Example.throughout(placement, wearable.sequence, classes[tracked.clip.label])


def tick_spans(clip: Clip, tracklet: Tracklet, classes: Classes) -> list[TickSpan]:
    spans = ((tracklet.tick_of(one.start_s), tracklet.tick_of(one.end_s), classes[one.label]) for one in clip.spans)
    return [span for span in spans if span[1] - span[0] > 2]


def offers(pair: Array, share: float) -> Iterator[Example]:
    """Each of two who shake hands or hand something over: seen from the side, and from the partner's place."""
    for side in (0, 1):
        alone, partner = pair[:, [side]], neck(pair[:, 1 - side])
        yield replace(Example.throughout(PERSON, alone, idle(UNKNOWN, "walk")), keeps_view=True)
        toward = unit((partner - neck(alone[:, 0])) * GROUND)
        reach_m = np.einsum("twi,ti->tw", alone["joints"][:, 0, WRISTS] - neck(alone), toward)
        if np.fmax.reduce(reach_m.ravel()) > REACHING_M:
            alone = alone.copy()
            alone["camera"] = np.median(partner, axis=0)
            annotation = shows("offer", also=("walk",), share=share)
            yield replace(Example.throughout(PERSON, alone, annotation), keeps_view=True)


def appearances(tracked: TrackedClip, annotation_at: Callable[[str, Array], Array]) -> Iterator[Example]:
    """`annotation_at(source, ticks)` gives the frame labels of a clip that has images."""
    for source in IMAGE_SOURCES:
        ticks, windows = tracked.appearance_windows(source)
        if len(ticks):
            frame_labels = annotation_at(source, ticks)
            yield Example(source, windows, max(frame_labels, key=lambda one: one.share), frame_labels)
