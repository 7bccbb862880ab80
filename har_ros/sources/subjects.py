"""Whom a belief is about."""

from dataclasses import dataclass

from har_ros.observations import Kind


@dataclass(frozen=True)
class Subject:
    """A person or a wearer who is out of view, for actions; a pair or, with no skeletons, the scene, for the rest."""

    kind: Kind
    people: tuple[int, ...] = ()
    wearer: str = ""

    @classmethod
    def person(cls, person: int) -> "Subject":
        return cls("action", (person,))

    @classmethod
    def unseen(cls, wearer: str) -> "Subject":
        return cls("action", wearer=wearer)

    @classmethod
    def pair(cls, people: tuple[int, int]) -> "Subject":
        return cls("interaction", people)

    @classmethod
    def scene(cls) -> "Subject":
        return cls("interaction")
