"""What all protocols share: the data, the folds, and the models that are trained for them."""

import hashlib
import pickle
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from har_ros.datasets import sbu, ut_interaction, utd_mhad, utkinect
from har_ros.datasets.clip import Clip
from har_ros.datasets.tracked import Tracked
from har_ros.errors import HarError
from har_ros.output import whole_file
from har_ros.parallel import in_parallel
from har_ros.recognition.model import Model
from har_ros.training import public
from har_ros.training.recipe import Recipe

T = TypeVar("T")
Figures = dict[str, Any]
# Design choices were made on these folds, so the main figures are also given without them.
DEVELOPMENT_FOLDS = {
    sbu.NAME: {"1", "2"},
    utd_mhad.NAME: {"1", "3"},
    ut_interaction.NAME: {"1", "2", "11", "12"},
    utkinect.NAME: {"1", "2"},
}


@dataclass(frozen=True)
class Bench:
    data: Path
    cache: Path
    recipe: Recipe = field(default_factory=Recipe)
    jobs: int = 1
    only_folds: tuple[str, ...] = ()
    pose: str = "movenet"
    classes: tuple[str, ...] = ()

    def clips(self, dataset: str) -> list[Clip]:
        return self._prepared(dataset)[0]

    def tracked(self, dataset: str) -> list[Tracked]:
        return self._prepared(dataset)[1]

    def folds(self, dataset: str) -> list[str]:
        return self.chosen(sorted({clip.fold for clip in self.clips(dataset)}, key=int))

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
        recipe = self.recipe
        parts = (name, recipe.method, recipe.effort, recipe.seed, recipe.pretraining, *recipe.without)
        folder = self._kept("-".join(str(part) for part in parts if part != ""))
        if not folder.exists():
            make().save(folder)
        return Model.load(folder)

    def model_without(self, dataset: str, folds: Iterable[str]) -> Model:
        """Trained on that data set alone, less those folds."""
        held = sorted(folds)
        clips = [one for one in self.tracked(dataset) if one.clip.fold not in held]
        return self.model("-".join([dataset, "without", *held]), lambda: public.build(clips, self.recipe))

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

    def _prepared(self, dataset: str) -> tuple[list[Clip], list[Tracked]]:
        return self.cached(
            dataset, lambda: (clips := public.load(dataset, self.data, self.jobs), public.track(clips, self.jobs))
        )


@lru_cache(maxsize=4)
def _read(path: Path) -> Any:
    return pickle.loads(path.read_bytes())


def by_fold(dataset: str, results: dict[str, T], summarise: Callable[[list[T]], Figures]) -> Figures:
    """The figures over all folds, and over those that played no part in development."""
    untouched = [result for fold, result in results.items() if fold not in DEVELOPMENT_FOLDS[dataset]]
    figures = summarise(list(results.values()))
    return figures | ({"without_development_folds": summarise(untouched)} if untouched else {})
