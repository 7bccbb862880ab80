"""A model is a folder of data: a versioned manifest, ONNX networks, XGBoost's trees, and arrays. There is no pickle."""

import hashlib
import json
from collections.abc import Callable, Collection, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from har_ros.errors import HarError
from har_ros.labels import ALL, LEAVE_BED, Label
from har_ros.models import earlier_formats, experts
from har_ros.models.experts import Expert
from har_ros.models.hand_expert import HandExpert
from har_ros.models.image_experts import CropExpert, DescribedExpert
from har_ros.models.room_expert import RoomExpert
from har_ros.models.runtime import unpack_arrays
from har_ros.observations import IDLE, KINDS, UNKNOWN, Kind
from har_ros.output import whole_folder
from har_ros.skeleton import Array
from har_ros.sources.crops import DESCRIBED
from har_ros.sources.tiers import tier_masks

FORMAT = 3
MANIFEST = "manifest.json"
SHIPPED = Path(__file__).parent / "default"
# Arrays that the recognizer never opens: each class's average motion, for the demo; embeddings of known motion, which
# a new class is learned against; and the examples that users taught.
MOTIONS, BANK, EXAMPLES = "motions.npz", "bank.npz", "examples.npz"
ROOM_EXAMPLES = "room_examples.npz"
UNFITTED_SETTLING_S = 2.0  # the other methods often begin with a wrong label
MADE_UP = "made_up"  # in place of a source, for a synthetic one of the motions
TYPES: dict[str, type[Expert]] = {
    one.type: one
    for one in (
        experts.EmbeddingExpert,
        experts.DeepExpert,
        experts.ResamplingExpert,
        experts.DistancesExpert,
        experts.AppearanceExpert,
        experts.FallExpert,
        HandExpert,
        CropExpert,
        DescribedExpert,
        RoomExpert,
        *earlier_formats.EXPERTS,
    )
}
Converter = Callable[[str, str, list[str], Array, dict[str, bytes]], Expert]  # a type, then an expert's fields


@dataclass(frozen=True)
class DetectorFit:
    """The event detector's numbers for one kind of label. `har fit-detector` fits them."""

    odds: dict[str, float]  # against idle, by `Label.odds_group`, since experts are less sure of strangers
    mean_ticks: int  # a belief is the mean of this many ticks' probabilities
    end_belief: float  # an event ends once its belief has been below this
    quiet_ticks: int  # for this long
    settling_s: float  # a label that takes over within this time corrects the event, which is withdrawn
    # How often a label is right, by the logit of its highest belief: a slope and an offset, for each phase.
    started: tuple[float, float]
    ended: tuple[float, float]


@dataclass
class Model:
    labels: dict[str, Label]
    experts: dict[str, Expert]  # by source
    heads: list[Expert] = field(default_factory=list)  # taught by users, oldest first
    weights: dict[str, float] = field(default_factory=dict)  # in the pool, by source
    detectors: dict[Kind, DetectorFit] = field(default_factory=lambda: shipped_detectors())
    attachments: dict[str, bytes] = field(default_factory=dict)  # by file name
    training_data: list[str] = field(default_factory=list)
    scores: dict[str, Any] = field(default_factory=dict)
    belief_memory_s: float = 0.0  # of the EKF on beliefs, unless a setting says otherwise

    @property
    def kinds(self) -> dict[str, Kind]:
        return {LEAVE_BED: "action", **{name: label.kind for name, label in self.labels.items()}}

    def labels_of(self, kind: Kind) -> list[str]:
        """The states of a belief: idle, unknown, then the labels of that kind."""
        return [IDLE, UNKNOWN, *(name for name, label in self.labels.items() if label.kind == kind)]

    def tiers_of(self, kind: Kind) -> Array:
        """(tiers, labels) booleans over `labels_of` that kind."""
        return tier_masks([self.labels.get(name, Label(kind)).tier for name in self.labels_of(kind)])

    def enabled(self, chosen: Sequence[str]) -> list[str]:
        """The labels that can become events when `enabled_labels` is `chosen`."""
        if strange := set(chosen) - {*self.labels, UNKNOWN, LEAVE_BED, ALL}:
            raise HarError(f"enabled_labels names {min(strange)!r}, but the model has {', '.join(self.labels)}")
        if chosen and ALL not in chosen:
            return list(chosen)
        return [UNKNOWN, *(name for name, label in self.labels.items() if chosen or label.on_by_default)]

    def describing(self, enabled: Collection[str]) -> "Model":
        """Without the described labels that are off, since the best of them takes the belief of all."""
        experts = dict(self.experts)
        if isinstance(described := experts.pop(DESCRIBED, None), DescribedExpert) and set(described.labels) & set(
            enabled
        ):
            experts[DESCRIBED] = described.only(enabled)
        return replace(self, experts=experts)

    def arrays(self, attachment: str) -> dict[str, Array]:
        stored = unpack_arrays(self.attachments[attachment]) if attachment in self.attachments else {}
        return (
            stored
            if attachment == BANK
            else {key: earlier_formats.upgraded_sequence(one) for key, one in stored.items()}
        )

    def save(self, folder: Path) -> None:
        check_replaceable(folder)
        names: dict[bytes, str] = {}  # a head shares its network with the expert that it was built on

        def entry(expert: Expert, stem: str) -> dict[str, Any]:
            files = [names.setdefault(content, stem + suffix) for suffix, content in expert.files.items()]
            prior = expert.prior.astype(float).round(6).tolist()
            return {
                "source": expert.source,
                "type": expert.type,
                "labels": expert.labels,
                "prior": prior,
                "files": files,
            }

        manifest = {
            "format": FORMAT,
            "labels": {name: asdict(label) for name, label in self.labels.items()},
            "experts": [entry(expert, source) for source, expert in self.experts.items()],
            "heads": [entry(head, f"head{number}") for number, head in enumerate(self.heads, 1)],
            "weights": self.weights,
            "detectors": {kind: asdict(fit) for kind, fit in self.detectors.items()},
            "belief_memory_s": self.belief_memory_s,
            "training_data": self.training_data,
            "scores": self.scores,
        }
        files = {name: content for content, name in names.items()} | self.attachments
        manifest["sha256"] = {name: hashlib.sha256(files[name]).hexdigest() for name in sorted(files)}
        with whole_folder(folder) as draft:
            for name, content in files.items():
                (draft / name).write_bytes(content)
            (draft / MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, named: str | Path = "", convert: Converter | None = None) -> "Model":
        """The model in the folder `named`, or the shipped one. `convert` makes the experts of types not known here."""
        folder = Path(named).expanduser() if named else SHIPPED
        try:
            manifest = read_manifest(folder)
            files = {name: _read(folder, name, digest) for name, digest in manifest["sha256"].items()}
            pooled, heads = (
                [_expert(entry, files, folder, convert) for entry in manifest[part]] for part in ("experts", "heads")
            )
            labels = {
                name: Label(**entry | {key: tuple(entry.get(key, ())) for key in ("silences", "hand_shapes")})
                for name, entry in sorted(manifest["labels"].items())
            }
            return cls(
                labels,
                {expert.source: expert for expert in pooled},
                heads,
                weights=manifest["weights"],
                detectors=_detectors(manifest) if "detectors" in manifest else shipped_detectors(),
                attachments={name: files[name] for name in (MOTIONS, BANK, EXAMPLES, ROOM_EXAMPLES) if name in files},
                training_data=manifest["training_data"],
                scores=manifest["scores"],
                belief_memory_s=float(manifest["belief_memory_s"]),
            )
        except (ValueError, KeyError, TypeError, AttributeError, OSError, cv2.error) as error:
            cause = f"{type(error).__name__}: {str(error).partition(chr(10))[0]}"
            raise HarError(f"the model in {folder} is broken: {MANIFEST} cannot be used ({cause})") from error


def read_manifest(folder: Path) -> dict[str, Any]:
    """With the keys of the current format."""
    if not (folder / MANIFEST).is_file():
        raise HarError(f"{folder} is not a model folder: it has no {MANIFEST}")
    manifest: dict[str, Any] = json.loads((folder / MANIFEST).read_bytes())
    if manifest["format"] not in range(1, FORMAT + 1):
        raise HarError(f"the model in {folder} has format {manifest['format']}, which is newer; update har_ros")
    return manifest if manifest["format"] == FORMAT else earlier_formats.upgraded(manifest)


def shipped_detectors(with_odds: bool = False) -> dict[Kind, DetectorFit]:
    """Every new model, and one of an earlier format, gets these. The odds suit only the shipped recipe."""
    fits = _detectors(read_manifest(SHIPPED))
    return (
        fits
        if with_odds
        else {kind: replace(fit, odds={}, settling_s=UNFITTED_SETTLING_S) for kind, fit in fits.items()}
    )


def taught_labels(folder: Path) -> set[str]:
    """Those that users taught or described to the model in `folder`, if there is one."""
    manifest = read_manifest(folder) if (folder / MANIFEST).is_file() else {"heads": [], "labels": {}}
    taught = {name for head in manifest["heads"] for name in head["labels"] if name in manifest["labels"]}
    return taught | {
        name
        for name, label in manifest["labels"].items()
        if label.get("tier") in ("described", "room") and label["on_by_default"]
    }


def check_replaceable(folder: Path) -> None:
    """A model may take the place of nothing, an empty folder, or a folder that holds a model and no more."""
    if not folder.resolve().parent.is_dir():
        raise HarError(f"cannot write {folder}: the folder {folder.parent} does not exist")
    if not folder.exists():
        return
    try:
        names = {path.name for path in folder.iterdir()}
        if not names or names <= {MANIFEST, *read_manifest(folder)["sha256"]}:
            return
    except (OSError, ValueError, KeyError, TypeError, HarError):
        pass
    raise HarError(f"{folder} holds something other than a model, so it is not replaced; name another folder")


def _detectors(manifest: dict[str, Any]) -> dict[Kind, DetectorFit]:
    entries = {kind: manifest["detectors"][kind] for kind in KINDS}
    return {
        kind: replace(DetectorFit(**entry), started=tuple(entry["started"]), ended=tuple(entry["ended"]))
        for kind, entry in entries.items()
    }


def _read(folder: Path, name: str, digest: str) -> bytes:
    content = (folder / name).read_bytes() if (folder / name).is_file() else b""
    if hashlib.sha256(content).hexdigest() != digest:
        raise HarError(f"the model in {folder} is broken: {name} is missing or damaged")
    return content


def _expert(entry: dict[str, Any], files: dict[str, bytes], folder: Path, convert: Converter | None) -> Expert:
    own = {Path(name).suffix: files[name] for name in entry["files"]}
    fields = entry["source"], list(entry["labels"]), np.array(entry["prior"], float), own
    if entry["type"] in TYPES:
        expert = TYPES[entry["type"]](*fields)
    elif convert:
        expert = convert(entry["type"], *fields)
    else:
        raise HarError(
            f"the model in {folder} has a {entry['type']} expert that this har_ros cannot run. If release 0.1 made it, "
            f"run `har convert {folder} --out NEW` once; otherwise update har_ros"
        )
    expert.open_files()
    return expert
