"""Fuad and Unel 2018: small networks on the resampled skeleton and on IMU statistics, trained by conjugate gradient."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np
from scipy.optimize import minimize
from scipy.signal import savgol_filter
from scipy.special import softmax

from har_ros.recognition.channels import PAIR, PERSON, scaled_samples, window_joints
from har_ros.recognition.expert import Expert, Progress, is_named
from har_ros.recognition.motion import windows_at
from har_ros.settings import PLACEMENTS
from har_ros.skeleton import Array

if TYPE_CHECKING:
    from har_ros.training.course import Course

SKELETON_UNITS, IMU_UNITS = 86, 90
IMU_WINDOW = 3
LEAST_TICKS = 8
ITERATIONS = 200
DECAY = 1e-3  # without it both networks are so sure of themselves that pooling gains little
WINDOWS_PER_EPISODE = 2


@dataclass
class Fuad(Expert):
    arrays: dict[str, Array]  # the common length in ticks, the standardisation, and the network

    method = "fuad2018"
    context_ticks = 30
    sources = (PERSON, PAIR, *PLACEMENTS)

    @classmethod
    def fit(cls, course: "Course", progress: Progress) -> "Fuad":
        """The paper's trimmed clips, and, so that it can also follow a stream, windows of untrimmed episodes."""
        rng, labels = np.random.default_rng(course.recipe.seed), course.labels
        episodes, allowed = course.episodes(lambda rows: rows)
        examples = [(take.clip_rows(), labels.index(take.label)) for take in course.examples]
        ticks = max(min(len(rows) for rows, _ in examples), LEAST_TICKS)
        if course.recipe.steady:  # a lasting state has no natural length to be resampled from
            examples, ticks = [], cls.context_ticks
        clips = len(examples)
        for episode, marks in zip(episodes, allowed, strict=True):
            ends = rng.permutation(np.flatnonzero(marks.sum(axis=1) == 1))[:WINDOWS_PER_EPISODE]
            examples += zip(windows_at(episode, ends, cls.context_ticks), marks[ends].argmax(axis=1), strict=True)
        features = np.array([_features(course.source, rows, ticks) for rows, _ in examples])
        targets = np.eye(len(labels), dtype=np.float32)[[label for _, label in examples]]
        shares = np.full(len(examples), 0.5 / len(examples))
        shares[:clips] = 0.5 / max(clips, 1)
        mean, scale = features.mean(axis=0), features.std(axis=0) + 0.3 * features.std(axis=0).mean()
        units = SKELETON_UNITS if course.source in (PERSON, PAIR) else IMU_UNITS
        network = _conjugate_gradient(
            (features - mean) / scale, targets, shares.astype(np.float32), units, rng, progress
        )
        return cls(
            course.source,
            labels,
            shares @ targets / shares.sum(),
            {"ticks": np.array(ticks), "mean": mean, "scale": scale, **network},
        )

    def predict(self, windows: Array) -> Array:
        arrays = self.arrays
        features = np.array([_features(self.source, rows, int(arrays["ticks"])) for rows in windows])
        return _forward(_with_ones((features - arrays["mean"]) / arrays["scale"]), arrays["first"], arrays["second"])[1]

    def judge_clip(self, rows: Array) -> Array:
        opinion = self.predict(rows[None])[0] * is_named(self.labels)
        return opinion / opinion.sum()

    def save(self, stem: Path) -> None:
        np.savez_compressed(f"{stem}.npz", **self.arrays)  # type: ignore[arg-type]

    @classmethod
    def load(cls, stem: Path, source: str, labels: list[str], prior: Array) -> "Fuad":
        with np.load(f"{stem}.npz") as arrays:
            return cls(source, labels, prior, dict(arrays))


def _features(source: str, rows: Array, ticks: int) -> Array:
    if source in (PERSON, PAIR):
        frames = window_joints(rows[None]).reshape(len(rows), -1)
        frames /= np.linalg.norm(frames, axis=1, keepdims=True) + 1e-6  # a row is one frame
        return savgol_filter(_bicubic(frames, ticks), 5, 2, axis=0).ravel()
    windows = _bicubic(scaled_samples(rows).reshape(-1, 6), ticks * 5 // IMU_WINDOW * IMU_WINDOW).reshape(
        -1, IMU_WINDOW, 6
    )
    return np.concatenate([windows.mean(axis=1), windows.std(axis=1)]).ravel()


def _bicubic(table: Array, rows: int) -> Array:
    return cv2.resize(table, (table.shape[1], rows), interpolation=cv2.INTER_CUBIC)


def _with_ones(values: Array) -> Array:
    return np.pad(values, ((0, 0), (0, 1)), constant_values=1)


def _forward(inputs: Array, first: Array, second: Array) -> tuple[Array, Array]:
    hidden = _with_ones(np.tanh(inputs @ first))
    return hidden, softmax(hidden @ second, axis=1)


def _conjugate_gradient(
    features: Array, targets: Array, shares: Array, units: int, rng: np.random.Generator, progress: Progress
) -> dict[str, Array]:
    inputs = _with_ones(features)
    split, done = inputs.shape[1] * units, iter(range(1, ITERATIONS + 2))

    def unpacked(flat: Array) -> tuple[Array, Array]:
        flat = flat.astype(np.float32)
        return flat[:split].reshape(-1, units), flat[split:].reshape(units + 1, -1)

    def loss_and_slope(flat: Array) -> tuple[float, Array]:
        first, second = unpacked(flat)
        hidden, opinions = _forward(inputs, first, second)
        error = (opinions - targets) * shares[:, None]
        back = (error @ second.T * (1 - hidden**2))[:, :-1]
        loss = -shares @ np.log((opinions * targets).sum(axis=1, dtype=float) + 1e-12) + DECAY / 2 * flat @ flat
        return float(loss), np.concatenate([(inputs.T @ back).ravel(), (hidden.T @ error).ravel()]) + DECAY * flat

    start = rng.normal(0, 0.02, split + (units + 1) * targets.shape[1])
    # scipy's CG is Polak and Ribiere's.
    found = minimize(
        loss_and_slope,
        start,
        jac=True,
        method="CG",
        options={"maxiter": ITERATIONS},
        callback=lambda _: progress(next(done) / ITERATIONS),
    )
    return dict(zip(("first", "second"), unpacked(found.x), strict=True))


EXPERT = Fuad
