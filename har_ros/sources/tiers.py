"""Labels of one tier compete, and those of different tiers do not: a person can walk and wave at once.

So probabilities over several tiers are marginals. Each tier's add up to 1 at most, and idle, which comes first, has
what all of them leave. One softmax over all labels is a special case of that.
"""

from collections.abc import Sequence

import numpy as np

from har_ros.skeleton import Array


def tier_masks(tiers: Sequence[object]) -> Array:
    """(tiers, labels) booleans, from each label's tier. Idle belongs to all of them."""
    names = np.array(tiers)
    masks = names == np.array(list(dict.fromkeys(tiers[1:])))[:, None]
    masks[:, 0] = True
    return masks


def by_tier(marginals: Array, masks: Array) -> Array:
    """(..., labels) to (..., tiers, labels): for each tier, probabilities that add up to 1."""
    rows = marginals[..., None, :] * masks
    rows[..., 0] = np.maximum(1 - rows[..., 1:].sum(axis=-1), 0)
    return rows


def marginals_of(rows: Array) -> Array:
    """The reverse of `by_tier`."""
    marginals = rows.sum(axis=-2)
    marginals[..., 0] = np.maximum(1 - marginals[..., 1:].sum(axis=-1), 0)
    return marginals


def without(probabilities: Array, ruled_out: Array) -> Array:
    """The share of the labels that are ruled out goes to idle, never to their rivals."""
    return marginals_of((probabilities * ~ruled_out)[..., None, :])
