"""Lift joints from pixels to metres: with depth where it can be trusted, else by a guess."""

from functools import cached_property

import numpy as np

from har_ros.faults import Faults
from har_ros.lens import Lens
from har_ros.observations import CLOTHING_PARTS, Body
from har_ros.skeleton import (
    ANKLES,
    BONE_LENGTHS_M,
    BONES,
    ELBOWS,
    HIPS,
    JOINT_COUNT,
    KNEES,
    SHOULDERS,
    TORSO,
    WRISTS,
    Array,
    centre,
)
from har_ros.vision.close_ups import is_too_near
from har_ros.vision.depth_guess import DepthGuesser, distance_from_proportions
from har_ros.vision.head import head_direction
from har_ros.vision.pictures import depths_at, is_flat
from har_ros.vision.pose import FACE, JOINTS

MIN_JOINTS = 4
SIZES = (0.45, 1.5)  # against an average adult: a small child; a tall adult, or a wrong lens
KNEE_ROOM, ANKLE_ROOM = 0.6, 1.1  # how much image there must be below the hips, in trunk lengths
# Depth sees the skin, and a joint lies this far behind it.
BEHIND_SKIN_M = np.array([0.07, 0.07, 0.07, 0.05, 0.05, 0.03, 0.03, 0.11, 0.11, 0.06, 0.06, 0.05, 0.05])
# Each limb joint, the joint that it hangs from, and the bone between them; parents come first.
LIMBS = [
    (child, parent, size) for (parent, child), size in zip(BONES[3:].tolist(), BONE_LENGTHS_M[3:].tolist(), strict=True)
]
SEARCH_RADIUS_M = 0.10
TORSO_REACH_M = 0.35  # how far head, shoulders and hips can be from the middle of the torso, in depth
# Sample offsets in a unit disc, nearest first.
_grid = np.stack(np.meshgrid(*[np.linspace(-1, 1, 7)] * 2), axis=-1).reshape(-1, 2)
DISC = _grid[np.argsort(np.hypot(*_grid.T), kind="stable")][:29]
NEAREST_SAMPLES = 9
ALONG = np.arange(2, 8)[:, None, None] / 8  # where on a line between two joints clothing is sampled
CLOTHING_ENDS = np.array(
    [(SHOULDERS, HIPS[::-1]), (HIPS, KNEES), (SHOULDERS, ELBOWS), (ELBOWS, WRISTS), (KNEES, ANKLES)]
).swapaxes(0, 1)


def joint_depths(pixels: Array, depth_m: Array, lens: Lens, guessed_m: Array) -> Array | None:
    """Each joint's depth, with `guessed_m` for holes. None when the torso has none that suits its apparent size."""
    middle, guess_m, guesses_m = centre(pixels, TORSO), float(guessed_m[TORSO].mean()), guessed_m.tolist()
    spots = np.concatenate([pixels[TORSO] * 0.6 + middle * 0.4, [centre(pixels, SHOULDERS) * 0.7 + middle * 0.3]])
    torso = depths_at(spots[:, None] + DISC * 0.06 * lens.fx / guess_m, depth_m)
    torso = torso[(torso > SIZES[0] * guess_m) & (torso < SIZES[1] * guess_m)]
    if len(torso) < len(DISC) // 2:
        return None
    torso_m = float(_median(torso))
    samples = depths_at(pixels[:, None] + DISC * SEARCH_RADIUS_M * lens.fx / torso_m, depth_m).tolist()

    def surface(joint: int, near_m: float, far_m: float, otherwise_m: float, quantile: float) -> float:
        found = [depth for depth in samples[joint] if near_m < depth < far_m][:NEAREST_SAMPLES]
        return float(sorted(found)[int(quantile * len(found))]) if found else otherwise_m

    skin_m = [torso_m] * JOINT_COUNT
    for joint in (0, *TORSO):
        otherwise_m = torso_m + guesses_m[joint] - guess_m
        reach_m = TORSO_REACH_M + abs(otherwise_m - torso_m)
        skin_m[joint] = surface(joint, torso_m - reach_m * 0.7, torso_m + reach_m, otherwise_m, 0.5)
    for joint, parent, bone_m in LIMBS:
        # A limb cannot leave its parent by more than a bone, so a hand never lands on the wall behind.
        reach_m, otherwise_m = bone_m * 1.3, skin_m[parent] + guesses_m[joint] - guesses_m[parent]
        skin_m[joint] = surface(joint, skin_m[parent] - reach_m, skin_m[parent] + reach_m, otherwise_m, 0.3)
    return BEHIND_SKIN_M + skin_m


class Lifter:
    """Also watches whether limbs in colour lie on the body in depth, as they do when depth is registered."""

    MEMORY_BODIES = 20
    DISTRUST_BELOW, TRUST_ABOVE = 0.6, 0.75

    def __init__(self, min_joint_score: float, faults: Faults) -> None:
        self._min_joint_score, self._faults = min_joint_score, faults
        self._overlap = 0.8
        self._registered = True

    @cached_property
    def _guess(self) -> DepthGuesser:
        return DepthGuesser()

    def lift(self, detections: Array, lens: Lens, depth_m: Array | None, colour: Array | None = None) -> list[Body]:
        """`detections` is (people, 13, 3) of column, row and score, best person first. The face's points may follow."""
        return [body for body, _ in self.lift_each(detections, lens, depth_m, colour)]

    def lift_each(
        self, detections: Array, lens: Lens, depth_m: Array | None, colour: Array | None
    ) -> list[tuple[Body, Array]]:
        """Each body, with its detection."""
        bodies = []
        for whole in without_duplicates(detections, self._min_joint_score):
            detection = whole[JOINTS]
            pixels = detection[:, :2].astype(float)
            # The network presses joints that are out of view against the image's edge.
            inside = np.asarray(((pixels > 1) & (pixels < (lens.width - 1, lens.height - 1))).all(axis=1))
            inside[SHOULDERS] |= is_too_near(
                whole, np.array([lens.width, lens.height])
            )  # seen from afar, or by the face
            seen = inside & (detection[:, 2] >= self._min_joint_score)
            pixels[~seen] = np.nan
            seen &= ~_below_view(pixels, lens.height)
            pixels[~seen] = np.nan
            rays = lens.rays(pixels)
            seen &= ~np.isnan(rays[:, 0])
            rays[~seen] = np.nan
            rough_m = distance_from_proportions(rays[None])
            if seen.sum() < MIN_JOINTS - seen[:3].all() or not seen[SHOULDERS].any() or not 0.2 < rough_m[0] < 100:
                continue
            [guessed_m] = self._guess(rays[None], rough_m)
            if depth_m is not None and (_is_tiny(pixels, depth_m, guessed_m) or is_flat(pixels, depth_m, lens)):
                continue
            depths = None if depth_m is None else self._measure(pixels, depth_m, lens, guessed_m)
            joints = rays * (guessed_m if depths is None else depths)[:, None]
            clothing = None if colour is None else clothing_of(pixels, colour)
            gaze = head_direction(whole[FACE], lens) if len(whole[FACE]) else None
            bodies.append(
                (Body(joints, detection[:, 2] * seen, depths is not None, clothing=clothing, gaze=gaze), whole)
            )
        return bodies

    def _measure(self, pixels: Array, depth_m: Array, lens: Lens, guessed_m: Array) -> Array | None:
        depths = joint_depths(pixels, depth_m, lens, guessed_m)
        middles = depths_at(pixels[BONES[3:]].mean(axis=1), depth_m)
        middles = middles[~np.isnan(middles)]
        if len(middles) >= 3:
            body_m = _median(guessed_m if depths is None else depths)
            self._overlap += (float(np.mean(middles < body_m + 0.5)) - self._overlap) / self.MEMORY_BODIES
            self._registered = self._overlap > (self.DISTRUST_BELOW if self._registered else self.TRUST_ABOVE)
        if not self._registered:
            self._faults.note(
                "depth: it is not registered to colour, so it is not used; turn on the driver's alignment"
            )
            return None
        return depths


def _is_tiny(pixels: Array, depth_m: Array, guessed_m: Array) -> bool:
    """Head and trunk are so near that they are a doll's or a bottle's. What hides a person hides only a part."""
    upper = np.array([pixels[0], centre(pixels, SHOULDERS), centre(pixels, TORSO)])
    sizes = depths_at(upper, depth_m) / guessed_m[TORSO].mean()
    return bool((sizes < SIZES[0]).sum() >= 2 and not (sizes >= SIZES[0]).any())


def _median(values: Array) -> Array:
    """Along the first axis. On these few values, `np.median` spends most of its time preparing."""
    ordered = np.sort(values, axis=0)
    return ordered[(len(values) - 1) // 2] / 2 + ordered[len(values) // 2] / 2


def _below_view(pixels: Array, height_px: int) -> Array:
    """In a view from the waist up, the network folds the legs into the image. These are the joints that it made up."""
    made_up = np.zeros(JOINT_COUNT, bool)
    neck, hips = centre(pixels, SHOULDERS), centre(pixels, HIPS)
    room = (height_px - hips[1]) / max(hips[1] - neck[1], 1)  # in trunk lengths
    made_up[KNEES + ANKLES] = np.isnan(room) or room < KNEE_ROOM
    made_up[ANKLES] |= room < ANKLE_ROOM
    return made_up


def clothing_of(pixels: Array, colour: Array) -> Array:
    """The median colour along the trunk's diagonals and along the limbs, where those are in the image."""
    clothing, (tops, bottoms) = np.full((len(CLOTHING_PARTS), 3), np.nan), pixels[CLOTHING_ENDS][:, :, None]
    for part, spots in enumerate((tops + ALONG * (bottoms - tops)).reshape(len(clothing), -1, 2)):
        columns, rows = spots[((spots >= 0) & (spots < colour.shape[1::-1])).all(axis=1)].astype(int).T
        if len(rows):
            clothing[part] = _median(colour[rows, columns]) / 255
    return clothing


def without_duplicates(detections: Array, min_joint_score: float) -> list[Array]:
    """Drop a detection whose joints mostly lie on those of a better one."""
    kept: list[Array] = []
    for detection in detections:
        size_px = np.ptp(detection[JOINTS, :2], axis=0).max()
        seen = detection[JOINTS, 2] >= min_joint_score
        gaps_px = (np.hypot(*(detection - other)[JOINTS][seen, :2].T) for other in kept)
        if seen.any() and all(_median(gaps) > 0.05 * size_px for gaps in gaps_px):
            kept.append(detection)
    return kept
