"""Move tracks on, and correct them by their detections: all at once, since a numpy call costs the same for fifty.

A track's arrays are replaced and never changed, so the people that were given out stay as they were.
"""

import math
from collections.abc import Sequence
from operator import attrgetter

import numpy as np

from har_ros.observations import Person
from har_ros.skeleton import WRISTS, Array, bone_lengths
from har_ros.tracking import kalman
from har_ros.tracking.sides import flips_of
from har_ros.tracking.track import NO_CLOTHING, Detections, State, Track

# An unseen person is expected to walk on for about this long, but to stop at once in someone's arms.
COAST_S, EMBRACE_COAST_S = 2.0, 0.2
JOINT_MEMORY_S, LOOKS_GAIN = 0.4, 0.05
MAX_CARRY_S = 0.15  # between looks. A longer wait means that nothing moves
RESTING_DOUBT = np.diag([0.3**2] * 3 + [0] * 3)


def stacked(tracks: Sequence[Track], name: str) -> Array:
    return np.array(list(map(attrgetter(name), tracks)))


def predict(tracks: list[Track], stamp_s: float, camera: Array, up: Array) -> None:
    if not tracks:
        return
    motions, steps_s, kept = stacked(tracks, "motion"), stamp_s - stacked(tracks, "stamp_s"), np.ones(len(tracks))
    for row in (row for row, track in enumerate(tracks) if track.state is State.OCCLUDED):
        motions[row, 3:] -= (motions[row, 3:] @ up) * up  # someone unseen may walk on, but neither sinks nor climbs
        kept[row] = math.exp(-steps_s[row] / (EMBRACE_COAST_S if tracks[row].touching else COAST_S))
    is_guessed = ~stacked(tracks, "body.has_depth")
    moved = kalman.predicted(motions, stacked(tracks, "covariance"), steps_s, kept, is_guessed, camera)
    for track, motion, covariance in zip(tracks, *moved, strict=True):
        track.motion, track.covariance, track.stamp_s, track.is_resting = motion, covariance, stamp_s, False


def correct(tracks: list[Track], found: Detections, camera: Array, jump: Array, smoothing_s: float) -> None:
    """Each track by its detection. A track that has never been seen starts there."""
    if not tracks:
        return
    covariances = np.array([one.covariance + RESTING_DOUBT if one.is_resting else one.covariance for one in tracks])
    motions, covariances = kalman.corrected(
        stacked(tracks, "motion"), covariances, found.seen, found.variances, jump, camera
    )
    if anew := [row for row, body in enumerate(found.bodies) if _starts_anew(tracks[row], body.has_depth)]:
        motions[anew], covariances[anew] = kalman.placed(found.seen[anew], found.variances[anew], camera)
    for track, body, motion, covariance in zip(tracks, found.bodies, motions, covariances, strict=True):
        track.body, track.motion, track.last_motion, track.covariance = body, motion, motion, covariance
    _follow_poses(tracks, found, camera, smoothing_s)
    for track in tracks:
        track.seen_s = track.present_s = track.stamp_s
        track.measured_s = track.stamp_s if track.body.has_depth else track.measured_s
        if track.id is None:
            track.weigh()


def remember_looks(tracks: list[Track]) -> None:
    """For those whom nobody overlaps in the image. It is a mean that slowly forgets, over values that may be NaN."""
    if not tracks:
        return
    clothing = np.array([NO_CLOTHING if one.body.clothing is None else one.body.clothing for one in tracks])
    builds_m = np.maximum(bone_lengths(stacked(tracks, "pose")), 0.01)
    builds_m[~stacked(tracks, "body.has_depth")] = np.nan
    seen, means = np.hstack([clothing.reshape(len(tracks), -1), builds_m]), stacked(tracks, "looks")
    counts = stacked(tracks, "look_counts") + ~np.isnan(seen)
    both = means + np.maximum(1 / np.maximum(counts, 1), LOOKS_GAIN) * (seen - means)
    for track, looks, own in zip(tracks, np.where(np.isnan(both), np.fmax(seen, means), both), counts, strict=True):
        track.looks, track.look_counts = looks, own


def people_of(tracks: list[Track], stamp_s: float) -> list[Person]:
    """Those who are confirmed, as the filter expects them at `stamp_s`, which is not before its own time."""
    if not (tracks := [one for one in tracks if one.id is not None]):
        return []
    motions = stacked(tracks, "motion")
    positions = motions[:, :3] + min(stamp_s - tracks[0].stamp_s, MAX_CARRY_S) * motions[:, 3:]
    return list(map(Track.person, tracks, positions, stacked(tracks, "pose") + positions[:, None]))


def _starts_anew(track: Track, has_depth: bool) -> bool:
    """When depth returns, the guess was biased, and correcting it is not a step."""
    is_measured_again = not track.body.has_depth and track.stamp_s - track.measured_s > JOINT_MEMORY_S
    return track.joint_seen_s[1] == track.joint_seen_s[2] == -math.inf or (
        has_depth and (track.is_resting or is_measured_again)
    )


def _follow_poses(tracks: list[Track], found: Detections, camera: Array, smoothing_s: float) -> None:
    before, scales, now_s = stacked(tracks, "pose"), np.ones(len(tracks)), tracks[0].stamp_s
    if not (has_depth := stacked(tracks, "body.has_depth")).all():
        scales = np.where(has_depth, 1, kalman.in_view(stacked(tracks, "motion"), camera)[:, 2] / found.seen[:, 2])
    poses = (found.poses * scales[:, None, None]) @ camera[:3, :3].T
    # A body tracker follows each limb over time itself.
    is_unsure = any(one.body.source_id is None for one in tracks)
    flips = flips_of(before, poses, now_s - stacked(tracks, "seen_s")) if is_unsure else [None] * len(tracks)
    for row, (track, flipped) in enumerate(zip(tracks, flips, strict=True)):
        order = track.sides.order(flipped, now_s) if track.body.source_id is None else None
        track.confidence = track.body.confidence if order is None else track.body.confidence[order]
        track.follow_details(camera[:3, :3].T, scales[row], order is not None and order[WRISTS[0]] != WRISTS[0])
        if order is not None:
            poses[row] = poses[row, order]
    is_seen, seen_s = ~np.isnan(poses[..., :1]), stacked(tracks, "joint_seen_s")[..., None]
    blended = poses + np.exp((seen_s - now_s) / max(smoothing_s, 1e-6)) * (before - poses)
    poses = np.where(
        is_seen, np.where(np.isnan(before), poses, blended), np.where(now_s - seen_s < JOINT_MEMORY_S, before, np.nan)
    )
    for track, pose, own_s in zip(tracks, poses, np.where(is_seen, now_s, seen_s)[..., 0], strict=True):
        track.pose, track.joint_seen_s = pose, own_s
