"""What the deep methods share: training with PyTorch, and running without it."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from scipy.special import softmax

from har_ros.errors import HarError
from har_ros.methods.parts.layers import Layers, Tensor
from har_ros.methods.parts.pretraining import STEM_TAPS, STEM_WIDTH, pretrained_stem
from har_ros.recognition.channels import PAIR, PERSON, window_joints, window_samples
from har_ros.recognition.expert import Expert, Progress
from har_ros.recognition.motion import SAMPLES_PER_TICK, windows_at
from har_ros.skeleton import Array

if TYPE_CHECKING:
    from har_ros.training.course import Course

BATCH = 64
USUAL_STEPS_PER_EPISODE = 0.5
LEARNING_RATE, WEIGHT_DECAY, SMOOTHING = 4e-3, 0.05, 0.03
# Most ticks are idle or could be either of two classes. They teach little, so they are drawn less often.
IDLE_CHANCE, DOUBTFUL_CHANCE = 0.25, 0.15
PRETRAINING_WINDOWS = 6000
SKELETON_TICKS = 32
WEARABLE_TICKS = 26  # 2.6 s, the window of the wearable literature


@dataclass
class DeepExpert(Expert):
    """A subclass writes its network in `forward`, and nothing else."""

    weights: dict[str, Array]

    steps_per_episode: ClassVar[dict[str, float]] = {}  # by source, where a network's cost calls for it

    @staticmethod
    @abstractmethod
    def forward(net: Layers, x: Tensor) -> Tensor:
        """(N, T, joints, 3) joints or (N, samples, channels) readings, to (N, features) for the read-out."""

    @staticmethod
    def stem(net: Layers, samples: Tensor) -> Tensor:
        """A wearable network's first layer, which can be pre-trained. It gives (N, ticks, features)."""
        return net.relu(net.dense(net.patches(samples, STEM_TAPS, SAMPLES_PER_TICK), STEM_WIDTH))

    @staticmethod
    def inputs(source: str, windows: Array) -> Array:
        if source in (PERSON, PAIR):
            return window_joints(windows)
        return window_samples(windows[:, -WEARABLE_TICKS:])

    @classmethod
    def logits(cls, net: Layers, x: Tensor, classes: int) -> Tensor:
        return net.dense(net.dropout(cls.forward(net, x), 0.2), classes)

    @classmethod
    def check_trainable(cls) -> None:
        _torch()

    @classmethod
    def fit(cls, course: "Course", progress: Progress) -> "DeepExpert":
        torch = _torch()
        device, rng = "cuda" if torch.cuda.is_available() else "cpu", np.random.default_rng(course.recipe.seed)
        torch.manual_seed(course.recipe.seed)
        episodes, allowed = course.episodes(lambda rows: rows)
        chances = np.where(allowed.sum(axis=-1) > 1, DOUBTFUL_CHANCE, np.where(allowed[..., 0], IDLE_CHANCE, 1))
        odds = np.cumsum(chances)

        def tensor(values: Array) -> Tensor:
            return torch.tensor(np.asarray(values), dtype=torch.float32, device=device)

        def loss() -> Tensor:
            which, ends = np.divmod(np.searchsorted(odds, odds[-1] * rng.random(BATCH)), episodes.shape[1])
            windows = episodes[which[:, None], np.maximum(ends[:, None] + np.arange(1 - cls.context_ticks, 1), 0)]
            x = tensor(cls.inputs(course.source, windows))
            logs = cls.logits(Layers(weights, torch, tensor, course.recipe.seed), x, len(course.labels)).log_softmax(-1)
            right = (logs - 1e4 * tensor(~allowed[which, ends])).logsumexp(-1)
            return -(1 - SMOOTHING) * right.mean() - SMOOTHING * logs.mean()

        weights: dict[str, Tensor] = {}
        if course.recipe.pretraining and course.source not in (PERSON, PAIR):
            labelled = [take.rows for take in course.takes if take.source == course.source]
            recordings = course.recipe.unlabelled.get(course.source, labelled)
            stem = pretrained_stem(course.recipe.pretraining, _some_windows(recordings, rng), rng)
            weights = {name: tensor(values) for name, values in zip(("1_matrix", "2_bias"), stem, strict=True)}
        loss()  # the first pass creates the weights
        learned = [values.requires_grad_() for name, values in weights.items() if not name.endswith("fixed")]
        steps = max(round(cls.steps_per_episode.get(course.source, USUAL_STEPS_PER_EPISODE) * len(episodes)), 20)
        optimiser = torch.optim.AdamW(learned, weight_decay=WEIGHT_DECAY, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, total_steps=steps, pct_start=0.15)
        for step in range(steps):
            optimiser.zero_grad()
            loss().backward()
            torch.nn.utils.clip_grad_norm_(learned, 2.0)
            optimiser.step()
            schedule.step()
            progress((step + 1) / steps)
        exported = {name: values.detach().cpu().numpy() for name, values in weights.items()}
        return cls(course.source, course.labels, course.prior(allowed, chances), exported)

    def predict(self, windows: Array) -> Array:
        return softmax(self.logits(Layers(self.weights), self.inputs(self.source, windows), len(self.labels)), axis=-1)

    def save(self, stem: Path) -> None:
        np.savez_compressed(f"{stem}.npz", **self.weights)  # type: ignore[arg-type]

    @classmethod
    def load(cls, stem: Path, source: str, labels: list[str], prior: Array) -> "DeepExpert":
        with np.load(f"{stem}.npz") as weights:
            return cls(source, labels, prior, dict(weights))


def _some_windows(recordings: Sequence[Array], rng: np.random.Generator) -> Array:
    """A network's inputs at random moments of (T, 5, 6) recordings."""
    rows = np.concatenate(recordings)
    return window_samples(windows_at(rows, rng.integers(len(rows), size=PRETRAINING_WINDOWS), WEARABLE_TICKS))


def _torch() -> Any:
    try:
        import torch
    except ImportError as error:
        raise HarError(
            "training this method needs PyTorch: run `pip install '.[deep]'` in har_ros, or `pip install torch`; "
            "with ./dev, `./dev pip install torch`"
        ) from error
    return torch
