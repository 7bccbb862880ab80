"""A model is a folder of data: a versioned manifest, arrays, and XGBoost's own format."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from har_ros.errors import HarError
from har_ros.observations import IDLE, UNKNOWN, Kind
from har_ros.output import whole_folder
from har_ros.recognition.expert import Expert, method_class
from har_ros.skeleton import Array

FORMAT = 1
FEATURES = "channels-2"  # names what the experts' inputs mean; a change to `channels` or `words` needs a new name
MANIFEST, MOTIONS = "manifest.json", "motions.npz"
SHIPPED = Path(__file__).parents[1] / "models" / "default"


@dataclass(frozen=True)
class Label:
    kind: Kind
    typical_s: float  # the median length of its training examples


@dataclass
class Model:
    labels: dict[str, Label]
    experts: dict[str, Expert]  # by source
    heads: list[Expert] = field(default_factory=list)  # taught by users, oldest first
    weights: dict[str, float] = field(default_factory=dict)  # in the pool, by source, where they were learned
    motions: dict[str, Array] = field(default_factory=dict)  # class averages, by "source/label"
    training_data: list[str] = field(default_factory=list)
    scores: dict[str, Any] = field(default_factory=dict)

    @property
    def kinds(self) -> dict[str, Kind]:
        return {name: label.kind for name, label in self.labels.items()}

    def labels_of(self, kind: Kind) -> list[str]:
        """The states of a belief: idle, unknown, then the labels of that kind."""
        return [IDLE, UNKNOWN, *(name for name, label in self.labels.items() if label.kind == kind)]

    def save(self, folder: Path) -> None:
        check_replaceable(folder)
        with whole_folder(folder) as draft:
            np.savez_compressed(draft / MOTIONS, **self.motions)  # type: ignore[arg-type]
            heads = {f"head{number}": head for number, head in enumerate(self.heads, 1)}
            manifest = {
                "format": FORMAT,
                "features": FEATURES,
                "labels": {name: asdict(label) for name, label in self.labels.items()},
                "experts": [_store(expert, draft / source) for source, expert in self.experts.items()],
                "heads": [_store(head, draft / name) for name, head in heads.items()],
                "weights": self.weights,
                "training_data": self.training_data,
                "scores": self.scores,
                "sha256": {path.name: _digest(path) for path in sorted(draft.iterdir())},
            }
            (draft / MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, named: str | Path = "") -> "Model":
        """The model in the folder `named`, or the shipped one."""
        folder = Path(named).expanduser() if named else SHIPPED
        if not (folder / MANIFEST).is_file():
            raise HarError(f"{folder} is not a model folder: it has no {MANIFEST}")
        try:
            return cls._read(folder, json.loads((folder / MANIFEST).read_bytes()))
        except (ValueError, KeyError, TypeError, AttributeError, OSError) as error:
            cause = f"{type(error).__name__}: {str(error).partition(chr(10))[0]}"
            raise HarError(f"the model in {folder} is broken: {MANIFEST} cannot be used ({cause})") from error

    @classmethod
    def _read(cls, folder: Path, manifest: dict[str, Any]) -> "Model":
        if (manifest["format"], manifest.get("features")) != (FORMAT, FEATURES):
            raise HarError(
                f"the model in {folder} has format {manifest['format']} with features {manifest.get('features')}, "
                f"but this har_ros reads format {FORMAT} with {FEATURES}; update har_ros, or train the model again"
            )
        for name, digest in manifest["sha256"].items():
            if not (folder / name).is_file() or _digest(folder / name) != digest:
                raise HarError(f"the model in {folder} is broken: {name} is missing or damaged")
        labels = {name: Label(entry["kind"], float(entry["typical_s"])) for name, entry in manifest["labels"].items()}
        experts, heads = ([_restore(entry, folder) for entry in manifest[part]] for part in ("experts", "heads"))
        with np.load(folder / MOTIONS) as motions:
            notes = (manifest["weights"], dict(motions), manifest["training_data"], manifest["scores"])
        return cls(labels, {expert.source: expert for expert in experts}, heads, *notes)


def check_replaceable(folder: Path) -> None:
    """A model may take the place of nothing, an empty folder, or a folder that holds a model and no more."""
    if not folder.resolve().parent.is_dir():
        raise HarError(f"cannot write {folder}: the folder {folder.parent} does not exist")
    if not folder.exists():
        return
    try:
        names = {path.name for path in folder.iterdir()}
        if not names or names <= {MANIFEST, *json.loads((folder / MANIFEST).read_bytes())["sha256"]}:
            return
    except (OSError, ValueError, KeyError, TypeError):
        pass
    raise HarError(f"{folder} holds something other than a model, so it is not replaced; name another folder")


def _store(expert: Expert, stem: Path) -> dict[str, Any]:
    expert.save(stem)
    prior = dict(zip(expert.labels, expert.prior.astype(float).round(6).tolist(), strict=True))
    return {"files": stem.name, "source": expert.source, "method": expert.method, "prior": prior}


def _restore(entry: dict[str, Any], folder: Path) -> Expert:
    prior = np.array(list(entry["prior"].values()), float)
    return method_class(entry["method"]).load(folder / entry["files"], entry["source"], list(entry["prior"]), prior)


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
