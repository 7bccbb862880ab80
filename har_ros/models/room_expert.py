"""The expert on a room's switches. Every home is different, so there is one only once a user has taught it."""

from functools import cached_property

from har_ros.models.experts import Expert
from har_ros.skeleton import Array


class RoomExpert(Expert):
    """Trees on `SwitchFeed.features`."""

    type = "room"
    context_ticks = 1

    @cached_property
    def switches(self) -> list[str]:
        return self._arrays["switches"].tolist()

    def _classify(self, windows: Array) -> Array:
        return self._trees(windows)
