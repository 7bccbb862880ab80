"""What a data set's class means in our labels, and how much that says about each tick."""

from dataclasses import dataclass

from har_ros.observations import IDLE, UNKNOWN

ANY = "*"  # in `also`: every label


@dataclass(frozen=True, eq=False)
class Annotation:
    """Few data sets say exactly when something happens, so training picks the ticks that fit best."""

    labels: tuple[str, ...]  # any of these is right
    also: tuple[str, ...] = ()  # these may really occur too, so they are neither taught nor counted as false
    share: float = 0.7  # of the ticks with motion, at least this many show `labels`; the others may be idle
    aimed: str = ""  # the interaction that one person's motion would be if it were aimed at someone
    own_class: tuple[str, str] = ("", "")  # a data set and its own name for this, which is learned as a side task

    @property
    def label(self) -> str:
        return self.labels[0]

    def loosened(self) -> "Annotation":
        """The same may be going on, or nothing."""
        return idle(*self.labels, *self.also)


def shows(*labels: str, also: tuple[str, ...] = (), share: float = 0.7, aimed: str = "") -> Annotation:
    return Annotation(labels, also, share, aimed)


def other_motion(*also: str, aimed: str = "") -> Annotation:
    """Lively motion for which there is no label."""
    return Annotation((UNKNOWN,), also, 0.4, aimed)


def idle(*also: str) -> Annotation:
    return Annotation((IDLE,), also, 0)
