"""Skeletons, hands, labels and groups as markers, for RViz and Foxglove."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from har_ros.observations import Event, People, Person
from har_ros.sensors.messages import Messages
from har_ros.skeleton import Array, segments
from har_ros.social import overlay

DELETE_ALL, LINE_LIST, TEXT = 3, 5, 9
WHITE = (1.0, 1.0, 1.0, 0.7)


class Markers(Messages):
    def of(self, people: People, shown: list[overlay.Shown], open_events: Sequence[Event], head: Any) -> Any:
        markers = [self.make("visualization_msgs/Marker", header=head, action=DELETE_ALL)]
        for person, own in zip(people.people, shown, strict=True):
            markers += self._person(person, own, people, head, open_events)
        markers += self._lines("groups", overlay.group_lines(people, shown), 0.02, WHITE, header=head)
        markers += self._lines("areas", _outlines(people), 0.02, WHITE, header=head)
        return self.make("visualization_msgs/MarkerArray", markers=markers)

    def _person(
        self, person: Person, shown: overlay.Shown, people: People, head: Any, open_events: Sequence[Event]
    ) -> list[Any]:
        blue, green, red = (value / 255 for value in overlay.colour_of(person.id))
        colour, shared = (red, green, blue, 1.0 if person.visible else 0.4), {"header": head, "id": person.id % 2**31}
        above = self.make("geometry_msgs/Pose", position=self.point(person.position + 0.5 * people.axes[2]))
        labels = (event.label for event in open_events if person.id in event.people)
        text = " ".join([f"#{person.id}", *labels, *overlay.words_for(person, shown)])
        return [
            *self._lines("skeletons", segments(person.joints), 0.03, colour, **shared),
            self._marker("labels", TEXT, (0, 0, 0.15), colour, pose=above, text=text, **shared),
            *self._lines("rays", overlay.rays_of(person, shown), 0.015, colour, **shared),
            *self._lines("hands", overlay.hand_lines(person), 0.008, colour, **shared),
        ]

    def _lines(self, name: str, lines: Array, width_m: float, colour: Sequence[float], **fields: Any) -> list[Any]:
        """For (N, 2, 3) lines. RViz complains of a marker without any."""
        points = list(map(self.point, lines.reshape(-1, 3).tolist()))
        return [self._marker(name, LINE_LIST, (width_m, 0, 0), colour, points=points, **fields)] if points else []

    def _marker(self, name: str, kind: int, scale: Sequence[float], colour: Sequence[float], **fields: Any) -> Any:
        color = self.make("std_msgs/ColorRGBA", **dict(zip("rgba", colour, strict=True)))
        lifetime = self.make("builtin_interfaces/Duration", sec=1)
        return self.make(
            "visualization_msgs/Marker",
            ns=name,
            type=kind,
            scale=self.xyz(scale),
            color=color,
            lifetime=lifetime,
            **fields,
        )


def _outlines(people: People) -> Array:
    """(N, 2, 3): the sides of the areas that are in the fixed frame."""
    corners = (
        np.pad(one.corners, ((0, 0), (0, 1)))
        for one in people.areas
        if not one.is_in_image and people.camera is not None
    )
    return np.concatenate([np.empty((0, 2, 3)), *(np.stack([one, np.roll(one, 1, axis=0)], axis=1) for one in corners)])
