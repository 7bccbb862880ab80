"""Bukht et al. 2024: distances between joints, chosen by grey wolves, classified by XGBoost.

Its other steps are stages that every method can use: HSI in `camera`, silhouettes, BRISK and SIFT in
`body`, the appearance expert, and the recognizer's EKF.
"""

import numpy as np

from har_ros.features.inputs import joint_distances
from har_ros.lab.training.method import Method, Progress
from har_ros.lab.training.methods.parts.grey_wolf import select_features
from har_ros.lab.training.methods.parts.trees import fit_trees, prior_of, sample_ticks
from har_ros.models.experts import ARRAYS, TREES, DistancesExpert, Expert
from har_ros.models.runtime import pack_arrays
from har_ros.sources.appearance import IMAGE_SOURCES
from har_ros.sources.skeletons import SKELETON_SOURCES
from har_ros.teaching.samples.training_set import TrainingSet

BATCHES, BATCH, ROUNDS = 42, 64, 70


class Bukht(Method):
    sources = (*SKELETON_SOURCES, *IMAGE_SOURCES)
    is_small = selects_appearance_features = True

    def fit(self, data: TrainingSet, progress: Progress) -> Expert:
        batches = (data.batch(BATCH) for _ in range(round(BATCHES * min(data.config.effort, 1)) + 1))
        described = ((joint_distances(one.sequences), one.targets(one.choose())) for one in batches)
        features, classes = sample_ticks(described, data.rng)
        progress(0.3)
        thirds = np.arange(len(features)) * 3 // len(features)  # so that one sample's ticks stay together
        columns = np.flatnonzero(select_features(features, classes, thirds, data.config.seed))
        progress(0.6)
        trees = fit_trees(features[:, columns], classes, len(data.labels), ROUNDS, data.config.seed)
        files = {ARRAYS: pack_arrays({"columns": columns}), TREES: trees}
        return DistancesExpert(data.source, data.labels, prior_of(classes, len(data.labels)), files)


METHOD = Bukht
