"""Coarse pictures of the room. No expert reads them: they show when the place of someone who fell is empty."""

from har_ros.observations import Evidence, People, Thumbnail
from har_ros.sources.clock import Clock, Feed

SAME_VIEW_S = 0.25  # a thumbnail is used only with a camera pose that is this recent


class ThumbnailFeed(Feed):
    def __init__(self) -> None:
        self._latest: Thumbnail | None = None

    def add(self, evidence: Evidence, now_s: float, clock: Clock) -> None:
        self._latest = evidence if isinstance(evidence, Thumbnail) else self._latest

    def take(self, frame: People) -> Thumbnail | None:
        """The latest, once, if it shows what `frame` does."""
        if self._latest is None or not 0 <= frame.stamp_s - self._latest.stamp_s + 1e-3 < SAME_VIEW_S:
            return None
        thumbnail, self._latest = self._latest, None
        return thumbnail
