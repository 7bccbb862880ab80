"""Ask a model's experts about people, pairs and wearables, and pool what they say."""

from collections.abc import Callable

import numpy as np

from har_ros.observations import CAMERA, Kind
from har_ros.recognition.alignment import Band
from har_ros.recognition.channels import PAIR, PERSON
from har_ros.recognition.expert import Expert
from har_ros.recognition.glimpse import APPEARANCE, SCENE, Look, glimpse_of
from har_ros.recognition.histories import Histories, Pair
from har_ros.recognition.model import Model
from har_ros.recognition.motion import last_ticks
from har_ros.recognition.pool import WEARABLE_WEIGHT, likelihood_ratios, log_pool, relabelled, spread, with_head
from har_ros.skeleton import Array

Scene = tuple[()]
WORTH_A_LOOK = 0.7  # appearance is consulted only below this belief in idle


class Panel:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._looked_at: Look | None = None
        self._on_look: dict[tuple[int, ...], Array] = {}  # opinions stand until there is a newer look
        self._actions = model.labels_of("action")

    def on_people(self, histories: Histories, engaged: set[int]) -> dict[int, Array]:
        """Those who are `engaged` in an interaction do nothing else, so the experts are spared them."""
        if PERSON not in self._model.experts:
            return {}
        ids = [person for person in histories.people if person not in engaged]

        def ask(expert: Expert) -> Array:
            return expert.predict(
                np.array([last_ticks(histories.people[id_], expert.context_ticks) for id_ in ids])[:, :, None]
            )

        idle = dict.fromkeys(histories.people, np.eye(len(self._actions))[0])
        return idle | dict(zip(ids, self._pooled(PERSON, "action", ask, len(ids)), strict=True))

    def on_pairs(self, histories: Histories, pairs: list[Pair]) -> dict[Pair | Scene, tuple[Array, list[str]]]:
        """For each pair, and for the scene when there are no skeletons: an opinion, and the sensors that spoke."""

        def ask(expert: Expert) -> Array:
            windows = np.array([histories.of_pair(pair, expert.context_ticks) for pair in pairs])
            both_orders = expert.predict(np.concatenate([windows, windows[:, :, ::-1]]))
            return log_pool(np.split(both_orders, 2), [0.5, 0.5])

        opinions: dict[Pair | Scene, tuple[Array, list[str]]] = {}
        labels, weight = self._model.labels_of("interaction"), self._model.weights.get(APPEARANCE, 0)
        for pair, belief in zip(pairs, self._pooled(PAIR, "interaction", ask, len(pairs)), strict=True):
            opinions[pair] = belief, [CAMERA]
            if weight and belief[0] < WORTH_A_LOOK and (look := self._on_looks(APPEARANCE, histories, pair)):
                opinions[pair] = relabelled(belief, labels, *look, weight), [CAMERA, APPEARANCE]
        if look := self._on_looks(SCENE, histories, ()):
            opinions[()] = spread(look[1], look[0].labels, labels), [APPEARANCE]
        return opinions

    def with_bands(self, belief: Array | None, bands: dict[Band, Array]) -> tuple[Array | None, list[str]]:
        """One wearer's actions, with the camera's `belief` if there is one, and the placements that spoke."""
        spoke = []
        for (_, placement), samples in bands.items():
            if (expert := self._model.experts.get(placement)) is None:
                continue
            opinion = expert.predict(last_ticks(samples, expert.context_ticks)[None])[0]
            if belief is None:
                belief = spread(opinion, expert.labels, self._actions)
            else:
                belief = belief * likelihood_ratios(belief, self._actions, expert, opinion, WEARABLE_WEIGHT)
            spoke.append(placement)
        return belief, spoke

    def _on_looks(self, source: str, histories: Histories, ids: tuple[int, ...]) -> tuple[Expert, Array] | None:
        expert = self._model.experts.get(source)
        if expert and (glimpse := glimpse_of(histories.looks, ids, histories.stamp_s)):
            if histories.looks[-1] is not self._looked_at:
                self._looked_at, self._on_look = histories.looks[-1], {}
            if ids not in self._on_look:
                self._on_look[ids] = expert.predict(np.array([[glimpse]]))[0]
            return expert, self._on_look[ids]
        return None

    def _pooled(self, source: str, kind: Kind, ask: Callable[[Expert], Array], count: int) -> Array:
        labels = self._model.labels_of(kind)
        beliefs = np.eye(len(labels))[[0] * count]
        if count and (expert := self._model.experts.get(source)):
            beliefs = spread(ask(expert), expert.labels, labels)
        for head in self._model.heads:
            if count and head.source == source:
                beliefs = with_head(beliefs, labels, head, ask(head))
        return beliefs
