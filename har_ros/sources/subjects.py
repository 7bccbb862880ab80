"""Whom a belief is about."""

from dataclasses import dataclass
from typing import Literal

from har_ros.observations import Kind

# A `wearer` is someone who is out of view. The `scene` stands in for its people when there are no skeletons.
# Two people are `merged` while they have one skeleton between them.
About = Literal["person", "wearer", "pair", "merged", "scene", "room"]
KIND_OF: dict[About, Kind] = {
    "person": "action",
    "wearer": "action",
    "room": "action",
    "pair": "interaction",
    "merged": "interaction",
    "scene": "interaction",
}


@dataclass(frozen=True)
class Subject:
    about: About
    people: tuple[int, ...] = ()
    wearer: str = ""

    @property
    def kind(self) -> Kind:
        """Of the labels that it can have."""
        return KIND_OF[self.about]

    def may_share_with(self, other: "Subject") -> bool:
        """One hug may be that of a pair, of one merged skeleton and of the scene, in turn."""
        is_another_form = self != other and self.kind == other.kind == "interaction"
        overlaps = not self.people or not other.people or bool({*self.people} & {*other.people})
        return is_another_form and overlaps and {self.about, other.about} != {"pair"}

    @classmethod
    def person(cls, person: int) -> "Subject":
        return cls("person", (person,))

    @classmethod
    def unseen(cls, wearer: str) -> "Subject":
        return cls("wearer", wearer=wearer)
