"""Every source and every feed. A new kind of evidence is a file beside this one, and a line in each of these."""

from typing import Any

from har_ros.sources import appearance, crops, hands, skeletons, switches, wearables
from har_ros.sources.appearance import AppearanceFeed
from har_ros.sources.clock import Clock, Feed
from har_ros.sources.crops import CropFeed
from har_ros.sources.hands import HandFeed
from har_ros.sources.skeletons import SkeletonFeed
from har_ros.sources.source import SequenceSource, Source
from har_ros.sources.subjects import Subject
from har_ros.sources.switches import SwitchFeed
from har_ros.sources.thumbnails import ThumbnailFeed
from har_ros.sources.wearables import WearableFeed

SOURCES: dict[str, Source[Any]] = {
    one.name: one
    for one in (
        *skeletons.SOURCES,
        *hands.SOURCES,
        *wearables.SOURCES,
        *appearance.SOURCES,
        *crops.SOURCES,
        *switches.SOURCES,
    )
}
SEQUENCE_SOURCES: dict[str, SequenceSource[Any]] = {
    name: one for name, one in SOURCES.items() if isinstance(one, SequenceSource)
}
FALLS = "_falls"


def falls_of(source: str) -> str:
    """A manifest's name for the expert that looks for falls in that source."""
    return f"{source}{FALLS}"


def source_of(name: str) -> Source[Any]:
    """What the expert with that name in a manifest reads."""
    return SOURCES[name.removesuffix(FALLS)]


class Histories:
    """The last few seconds of every feed, on one clock."""

    def __init__(self, timeout_s: float) -> None:
        self.people, self.wearables = SkeletonFeed(), WearableFeed()
        self.hands, self.crops = HandFeed(self.people), CropFeed(self.people)
        self.appearances, self.thumbnails, self.switches = AppearanceFeed(), ThumbnailFeed(), SwitchFeed()
        self._feeds: dict[type[Feed], Feed] = {type(feed): feed for feed in vars(self).values()}
        self.clock = Clock(list(self._feeds.values()), timeout_s)

    def feed_of(self, source: Source[Any]) -> Feed:
        return self._feeds[source.feed]

    def interacting(self, distance_m: float, busy: set[skeletons.Pair]) -> list[Subject]:
        """Every subject that may have an interaction. See `near_pairs`."""
        self.crops.pairs = pairs = self.people.near_pairs(distance_m, busy)
        return list(
            dict.fromkeys([*(Subject("pair", one) for one in pairs), *self.crops.interacting(), Subject("scene")])
        )
