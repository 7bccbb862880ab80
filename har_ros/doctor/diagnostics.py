"""What `har doctor` has to say, of a recording or a live graph."""

from dataclasses import dataclass

LEAST_FRAMES_HZ, LEAST_SAMPLES_HZ = 8, 20


@dataclass(frozen=True)
class Diagnostic:
    """One line of `har doctor`. A problem's text also says how to mend it."""

    text: str
    is_problem: bool = True


def rate_diagnostic(what: str, rate_hz: float, least_hz: float, remedy: str) -> Diagnostic:
    slow = bool(rate_hz < least_hz)
    text = f"{what}: {rate_hz:.0f} a second"
    return Diagnostic(f"{text}, where {least_hz:.0f} or more are needed; {remedy}" if slow else text, slow)
