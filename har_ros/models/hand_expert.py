"""The expert on hands. It knows what each label expects of the hand, and the outlines of those that users taught."""

from collections.abc import Collection, Mapping

import numpy as np
from scipy.special import expit

from har_ros.features import hands
from har_ros.hand import SHAPES
from har_ros.labels import Label
from har_ros.models.experts import ARRAYS, Expert
from har_ros.models.runtime import pack_arrays
from har_ros.observations import IDLE, UNKNOWN
from har_ros.skeleton import Array
from har_ros.sources.hands import HANDS

SURE = 0.97  # so that no belief is ever 1
DOUBT = 0.1  # what is left of a belief that the hand's shape contradicts
SAME_OUTLINE, OUTLINE_SPREAD = 0.24, 0.02  # the gap at which a hand stops being of a taught class, and how gradually


class HandExpert(Expert):
    """Of each label it says how likely the hand alone makes it, how well the hand suits it, and whether it yields.

    A taught motion does not yield to what the hand shows, since taught classes come first.
    """

    type = "hand"
    context_ticks = hands.WINDOW_TICKS

    @classmethod
    def of(
        cls, labels: Mapping[str, Label], taught: Collection[str] = (), outlines: Mapping[str, Array] | None = None
    ) -> "HandExpert":
        """`outlines` holds (N, 42) examples of each of the `taught` classes that is a shape of the hand."""
        outlines = outlines or {}
        known = {UNKNOWN: Label("action")} | {name: one for name, one in labels.items() if one.kind == "action"}
        known = {name: label for name, label in known.items() if label.tier in ("gesture", "activity")}
        own = [Label("action"), *known.values()]
        arrays = {
            "signs": np.array([[one.hand_sign == sign for sign in hands.SIGNS] for one in own]),
            "shapes": np.array([[shape in (one.hand_shapes or SHAPES) for shape in SHAPES] for one in own]),
            "is_shape": np.array([one.hand_sign == "taught" for one in own]),
            "yields": np.array([name not in taught or name in outlines for name in (IDLE, *known)]),
        }
        arrays |= {f"outlines/{number}": outlines[name] for number, name in enumerate(known, 1) if name in outlines}
        return cls(HANDS, [IDLE, *known], np.full(len(own), 1 / len(own)), {ARRAYS: pack_arrays(arrays)})

    def predict(self, windows: Array) -> Array:
        """(N, 3, labels)."""
        return self._classify(windows)

    def _classify(self, windows: Array) -> Array:
        return np.array([self._opinion(window) for window in windows])

    def _opinion(self, window: Array) -> Array:
        sides = [ticks for ticks in window.swapaxes(0, 1) if not np.isnan(ticks[:, hands.RELAXED]).all()]
        shown = self._arrays["signs"] @ np.max([hands.signs_of(ticks) for ticks in sides], axis=0)
        # The other hand may be the one that gestures, so only the higher one can contradict a label.
        higher = window[-1][window[-1, :, hands.IS_HIGHER] > 0][0]
        suits = np.nan_to_num(self._arrays["shapes"] @ higher[hands.SHAPE], nan=1)
        taught = np.zeros(len(self.labels))
        for number in range(len(self.labels)):
            if (outlines := self._arrays.get(f"outlines/{number}")) is not None:
                taught[number] = max(
                    hands.held(ticks, _likeness(ticks[-hands.HELD_TICKS :], outlines)) for ticks in sides
                )
                suits[number] = max(taught[number], np.nan_to_num(_likeness(higher[None], outlines)[0], nan=1))
        taught *= self._arrays["is_shape"]
        shown = np.maximum(2 * (taught + shown * (1 - taught.max())) - 1, 0)  # an even chance says nothing
        return np.array([SURE * shown / max(shown.sum(), 1), DOUBT + (1 - DOUBT) * suits, self._arrays["yields"]])

    @property
    def nothing(self) -> Array:
        return np.array([np.zeros(len(self.labels)), np.ones(len(self.labels)), self._arrays["yields"]])


def _likeness(readings: Array, outlines: Array) -> Array:
    return expit((SAME_OUTLINE - hands.outline_gaps(readings, outlines)) / OUTLINE_SPREAD)
