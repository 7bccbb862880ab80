"""What all protocols share: the data, the folds, and the models that are trained for them."""

import hashlib
import pickle
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from har_ros.errors import HarError
from har_ros.evaluation.scoring import Score
from har_ros.lab.datasets import sbu
from har_ros.lab.datasets.catalogue import DATASETS, clips_of, tracked_of
from har_ros.lab.datasets.clip import Clip
from har_ros.lab.datasets.files import is_present
from har_ros.lab.datasets.tracked import TrackedClip
from har_ros.lab.training import public
from har_ros.models.model import Model
from har_ros.output import whole_file
from har_ros.parallel import in_parallel
from har_ros.sources.appearance import APPEARANCE
from har_ros.sources.skeletons import PAIR
from har_ros.teaching.config import TrainingConfig

T = TypeVar("T")
Figures = dict[str, Any]
# Design choices were made on these folds, so the main figures are also given without them. Every fold of SBU but the
# last holds some of its tuning people.
DEVELOPMENT_FOLDS = {name: dataset.tuning_people for name, dataset in DATASETS.items()} | {"sbu": frozenset("1234")}

EVENT_FIGURES = ("f1", "precision", "recall", "false_starts_per_activity", "delay_share", "closing_delay_s")


@dataclass(frozen=True)
class Bench:
    data: Path
    cache: Path
    config: TrainingConfig = field(default_factory=TrainingConfig)
    jobs: int = 1
    only_folds: tuple[str, ...] = ()
    pose: str = "movenet"
    classes: tuple[str, ...] = ()
    tuning: bool = False  # score the people on whom settings are chosen, not those on whom figures are reported

    def clips(self, dataset: str) -> list[Clip]:
        return clips_of(dataset, self.data)

    def tracked(self, dataset: str) -> list[TrackedClip]:
        return tracked_of(dataset, self.data, self.jobs)

    def training_clips(self, without: Collection[str] = ()) -> list[TrackedClip]:
        """Of the data sets that are there."""
        names = (name for name in DATASETS if name not in without and is_present(self.data, name))
        return [one for name in names for one in self.tracked(name)]

    def folds(self, dataset: str) -> list[str]:
        return self.chosen(sorted({one.clip.fold for one in self.tracked(dataset)}, key=int))

    def chosen(self, folds: Sequence[str]) -> list[str]:
        if strange := set(self.only_folds) - set(folds):
            raise HarError(f"there is no fold {min(strange)}; this protocol has {', '.join(folds)}")
        return list(self.only_folds or folds)

    def each(self, work: Callable[..., T], folds: Sequence[str], *arguments: Any) -> dict[str, T]:
        """`work(bench, fold, *arguments)` for each fold, in parallel."""
        tasks = [(self, fold, *arguments) for fold in folds]
        return dict(zip(folds, in_parallel("folds", work, tasks, self.jobs), strict=True))

    def model(self, name: str, make: Callable[[], Model]) -> Model:
        """The model `name`, trained unless an earlier protocol has left it in the cache."""
        config = self.config
        parts = (name, config.method, config.effort, config.seed, config.pretraining)
        folder = self._kept("-".join(str(part) for part in parts if part != ""))
        if not folder.exists():
            make().save(folder)
        return Model.load(folder)

    def model_without(self, dataset: str, folds: Iterable[str]) -> Model:
        """Trained on that data set alone, less those folds, and with all its labels on."""
        held = sorted(folds)
        clips = [one for one in self.tracked(dataset) if one.clip.fold not in held]
        sources = (PAIR, APPEARANCE) if dataset == sbu.NAME else ()  # its protocols score no single person
        model = self.model("-".join([dataset, "without", *held]), lambda: public.build(clips, self.config, sources))
        return replace(model, labels={name: replace(one, on_by_default=True) for name, one in model.labels.items()})

    def cached(self, name: str, make: Callable[[], T]) -> T:
        """What `make` makes of the data, made once for all processes."""
        path = self._kept(name, ".pickle")
        if not path.exists():
            with whole_file(path) as draft:
                draft.write_bytes(pickle.dumps(make()))
        made: T = _read(path)
        return made

    def _kept(self, name: str, suffix: str = "") -> Path:
        """A place in the cache that belongs to this data folder alone."""
        return self.cache / f"{name}-{hashlib.sha256(bytes(self.data.resolve())).hexdigest()[:8]}{suffix}"


@lru_cache(maxsize=4)
def _read(path: Path) -> Any:
    return pickle.loads(path.read_bytes())


def by_fold(dataset: str, results: dict[str, T], summarise: Callable[[list[T]], Figures]) -> Figures:
    """The figures over all folds, and over those that played no part in development."""
    untouched = [result for fold, result in results.items() if fold not in DEVELOPMENT_FOLDS[dataset]]
    figures = summarise(list(results.values()))
    return figures | ({"without_development_folds": summarise(untouched)} if untouched else {})


def event_figures(scores: list[Score]) -> Figures:
    total = Score.total(scores)
    figures = total.summary()
    return {name: figures[name] for name in EVENT_FIGURES} | {"activities": len(total.hits) + len(total.missed)}


def size_of(model: Model) -> Figures:
    return {"model_mb": sum(len(file) for expert in model.experts.values() for file in expert.files.values()) / 1e6}


def share(flags: Sequence[bool]) -> Figures:
    return {"count": int(sum(flags)), "of": len(flags), "share": float(sum(flags) / len(flags)) if flags else None}
