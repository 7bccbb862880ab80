"""The `tracker` stage: give each body to the track that expects it, and keep ids stable."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np
from scipy.optimize import linear_sum_assignment

from har_ros.areas import IGNORED, areas_from
from har_ros.faults import Faults
from har_ros.observations import MAX_PEOPLE, Bodies, Body, Ground, People
from har_ros.scores import CONFIRMED
from har_ros.sensors.stamps import EARLY_S, StampGuard, Step
from har_ros.settings import TrackerSettings
from har_ros.skeleton import TORSO, Array, centre, length
from har_ros.tracking import following, kalman
from har_ros.tracking.departed import Departed
from har_ros.tracking.fallen import may_be_them
from har_ros.tracking.following import stacked
from har_ros.tracking.ground import GroundFinder
from har_ros.tracking.track import NO_CLOTHING, Detections, State, Track

TENTATIVE_GRACE_S = 0.25
MAX_UNSURE_S = 1.0  # a newcomer who looks like someone who left may wait this long for an id
CAMERA_TIMEOUT_S = 1.0
STALLED_FRAMES = 10
HIDING_WIDTH_M = 0.6  # someone this close to another in the image may be behind them, or in their arms
POSE_NOISE_M = 0.08
SAME_DEPTH = 0.25  # as a share of the distance, which may be a guess
CLOTHING_NOISE = 0.06
RESTING_COST = 30.0  # whoever passes someone who is down keeps their own track
MAX_STEP_M = 1.5  # however unsure a track has become, it does not claim a body further to the side than this

AT_ORIGIN = np.eye(4)

_areas_from = lru_cache(maxsize=4)(areas_from)


class Tracker:
    def __init__(
        self, settings: TrackerSettings, faults: Faults | None = None, ids: Iterator[int] | None = None
    ) -> None:
        self.settings = settings  # may be replaced while running; everyone keeps their id
        self.held: set[int] = set()  # those who are down: they stay where they were last seen
        self._faults = faults or Faults()
        self._ids = ids or itertools.count(1)
        self._guard = StampGuard()
        self._tracks: list[Track] = []
        self._departed, self._ground_finder, self._ground = Departed(), GroundFinder(), Ground()
        self._fixed, self._stalled, self._is_crowded = False, 0, False
        self._searched: Bodies | None = None  # the last frame that was
        self._source: Bodies | None = None  # the last frame that named its camera

    def reset(self) -> None:
        """Forget everyone. Their ids are not used again."""
        self._tracks, self._ground_finder = [], GroundFinder()
        self._departed.forget()

    def update(self, found: Bodies, camera: Array | None = None, robot: Array | None = None) -> People | None:
        """`camera` is the (4, 4) pose of the optical frame in a fixed frame. A stray frame gives None."""
        areas = _areas_from(self.settings.areas, self.settings.image_areas)
        if areas and found.bodies:
            found = self._without_ignored(
                found, People(found.stamp_s, found.received_s, [], camera, found.lens, areas=areas)
            )
        is_due = found.view.was_searched and not self._is_too_soon(found, camera)
        people = self._track(found, camera) if is_due else self._carry(found, camera)
        return people and (replace(people, robot=robot, areas=areas) if areas or robot is not None else people)

    def _is_too_soon(self, found: Bodies, camera: Array | None) -> bool:
        """The experts read ten poses a second, so a body tracker's thirty would mostly be work for nothing."""
        last = self._searched
        if last is None or found.lens or self._fixed != (camera is not None):
            return False
        if self._is_crowded and any(one.source_id is None for one in found.bodies):
            return False  # ids are kept best with every frame
        is_alike = found.frame_id == last.frame_id and len(found.bodies) == len(last.bodies)
        is_alike = is_alike and all(one.state is not State.TENTATIVE for one in self._tracks)
        return is_alike and 0 < found.stamp_s - last.stamp_s < self.settings.min_step_s

    def _without_ignored(self, found: Bodies, view: People) -> Bodies:
        if self.settings.areas and view.camera is None:
            self._faults.note(
                "areas: there is no fixed frame, so nobody is in them; a still camera can use image_areas"
            )
        if self.settings.image_areas and view.lens is None:
            self._faults.note("image_areas: these skeletons come without an image, so nobody is in them")
        places = (view.areas_at(view.from_camera(centre(one.joints, TORSO))) for one in found.bodies)
        kept = [one for one, own in zip(found.bodies, places, strict=True) if all(area.kind != IGNORED for area in own)]
        return replace(found, bodies=kept)

    def _track(self, found: Bodies, camera: Array | None) -> People | None:
        if self._is_second_camera(found):
            self._faults.note(f"bodies: they come from two cameras at once, so those of {found.frame_id} are dropped")
            return None
        self._source = found if found.frame_id else self._source
        step = self._guard.check(found.stamp_s, found.received_s)
        if step is Step.STRAY:
            self._faults.note("bodies: a frame with a stray stamp was dropped")
            return None
        self._stalled = self._stalled + 1 if self._searched and self._searched.stamp_s == found.stamp_s else 0
        if self._stalled >= STALLED_FRAMES:
            self._faults.note("bodies: their stamps do not advance, so nobody can be tracked")
        if step is Step.JUMP or self._fixed != (camera is not None):
            self.reset()
        elif found.after_cut and camera is None:
            self._lose(self._tracks)
        self._fixed, self._searched = camera is not None, found
        pose = AT_ORIGIN if camera is None else camera

        now_s = found.stamp_s
        patience_s = max(self.settings.hidden_s, self.settings.lost_s)
        limits_s = (patience_s if track.state is State.OCCLUDED else self.settings.lost_s for track in self._tracks)
        overdue = [one for one, limit_s in zip(self._tracks, limits_s, strict=True) if now_s - one.present_s > limit_s]
        self._lose(overdue)
        self._departed.forget(now_s - self.settings.remember_s)
        up = pose[:3, :3] @ self._ground.up
        resting = [
            track
            for track in self._tracks
            if track in overdue or (track.state is State.OCCLUDED and (track.id in self.held or track.is_leaning(up)))
        ]
        for track in resting:
            track.rest(now_s)
        following.predict([track for track in self._tracks if track not in resting], now_s, pose, up)

        detections, jump = Detections.of(found.bodies), kalman.jump_covariance(up)
        matches = self._match(detections, pose, jump)
        newcomers = sorted(set(range(len(detections.bodies))) - set(matches.values()))[: MAX_PEOPLE - len(self._tracks)]
        matches |= (born := {Track(detections.bodies[index], now_s): index for index in newcomers})
        self._tracks += born
        following.correct(list(matches), detections[list(matches.values())], pose, jump, self.settings.smoothing_s)
        self._advance_states(now_s, pose)
        people = People(now_s, found.received_s, following.people_of(self._tracks, now_s), camera, found.lens)
        self._ground = self._ground_finder.update(people, found.view)
        return replace(people, ground=self._ground)

    def _carry(self, found: Bodies, camera: Array | None) -> People | None:
        """Between two looks. Nobody is lost for the time in which nobody looked."""
        last = self._searched
        if last is None or self._fixed != (camera is not None):
            return None
        if not 0 <= found.stamp_s - last.stamp_s < EARLY_S + found.received_s - last.received_s:
            return None
        for track in self._tracks:
            track.present_s = found.stamp_s if track.seen_s == last.stamp_s else track.present_s
        return People(
            found.stamp_s,
            found.received_s,
            following.people_of(self._tracks, found.stamp_s),
            camera,
            last.lens,
            self._ground,
        )

    def _lose(self, tracks: list[Track]) -> None:
        if not (tracks := [track for track in tracks if track.id not in self.held]):
            return
        self._tracks = [track for track in self._tracks if track not in tracks]
        for track in tracks:
            if track.id is not None and self.settings.remember_s:
                self._departed.add(track)

    def _is_second_camera(self, found: Bodies) -> bool:
        """Two views in alternation would look like people who dash to and fro."""
        last = self._source
        if last is None or found.frame_id in ("", last.frame_id):
            return False
        same_kind = (found.lens is None) == (last.lens is None)  # one camera's markers may take over from its images
        return same_kind and abs(found.received_s - last.received_s) < CAMERA_TIMEOUT_S

    def _match(self, detections: Detections, camera: Array, jump: Array) -> dict[Track, int]:
        """A body tracker's own ids come first: they are from the depth image, which knows more than we do."""
        by_source = {one.source_id: index for index, one in enumerate(detections.bodies) if one.source_id is not None}
        matches = {
            track: by_source.pop(source) for track in self._tracks if (source := track.body.source_id) in by_source
        }
        tracks = [track for track in self._tracks if track not in matches]
        free = sorted(set(range(len(detections.bodies))) - set(matches.values()))
        if tracks and free:
            matches |= {
                tracks[row]: free[column] for row, column in self._assign(tracks, detections[free], camera, jump)
            }
        return matches

    def _assign(self, tracks: list[Track], found: Detections, camera: Array, jump: Array) -> list[tuple[int, int]]:
        """Costs are worked out only for those who are near each other, or they would grow with a crowd's square."""
        expected, _, spreads = kalman.expected(stacked(tracks, "motion"), stacked(tracks, "covariance"), jump, camera)
        all_misses = found.seen - expected[:, None]
        is_near = length(all_misses[..., :2]) * found.seen[:, 2] < MAX_STEP_M
        rows, columns = near = np.nonzero(is_near)
        misses = all_misses[near]
        covariances = spreads[:, rows] + found.variances[columns, None] * kalman.EYE_3  # without a jump, and with one
        distances = (misses * np.linalg.solve(covariances, misses[None, ..., None])[..., 0]).sum(axis=-1)
        gentle, sudden = distances + np.linalg.slogdet(covariances)[1]
        # Two people in one place still differ in pose, above all in which way they lean.
        gaps_m = length((stacked(tracks, "pose") @ camera[:3, :2])[rows] - found.poses[columns, :, :2])
        mean_gap_m = np.fmax(gaps_m, 0).sum(axis=-1) / np.maximum((gaps_m >= 0).sum(axis=-1), 1)
        costs, allowed = np.full(is_near.shape, np.inf), np.zeros(is_near.shape, bool)
        costs[near] = np.minimum(gentle, sudden + kalman.JUMP_COST) + (mean_gap_m / POSE_NOISE_M) ** 2
        costs += _clothing_costs(tracks, found.bodies) + [[10.0 * (one.state is State.TENTATIVE)] for one in tracks]
        allowed[near] = distances[1] < self.settings.gate**2
        for row, track in enumerate(tracks):
            if track.is_resting or track.id in self.held:
                is_there = [self._may_be(track, one, camera) for one in found.bodies]
                allowed[row] = is_there | (allowed[row] & (not track.is_resting or track.id not in self.held))
            if track.is_resting:
                costs[row] = np.minimum(costs[row], RESTING_COST) + RESTING_COST * (track.id in self.held)
        # Going unmatched costs little more than the worst match, or a good match would be given up for two bad ones.
        if not allowed.any():
            return []
        costs[allowed & np.isinf(costs)] = 2 * RESTING_COST  # someone who is held may be anywhere along their body
        unmatched = costs[allowed].max() + 1
        rows, columns = linear_sum_assignment(np.where(allowed, costs, unmatched))
        return [(row, column) for row, column in zip(rows, columns, strict=True) if allowed[row, column]]

    def _may_be(self, track: Track, body: Body, camera: Array) -> bool:
        axes = self._ground.axes
        lost = (track.pose + track.position - camera[:3, 3]) @ camera[:3, :3]
        return may_be_them(lost @ axes.T, body.joints @ axes.T, track.body.has_depth and body.has_depth)

    def _advance_states(self, now_s: float, camera: Array) -> None:
        places = kalman.in_view(stacked(self._tracks, "motion").reshape(-1, 6), camera)
        across = places[:, int(abs(self._ground.up[0]) > abs(self._ground.up[1]))]  # the camera may be on its side
        apart_m = np.abs(across[:, None] - across) * np.minimum(places[:, None, 2], places[:, 2])
        overlaps = (apart_m < HIDING_WIDTH_M) & ~np.eye(len(places), dtype=bool)
        self._is_crowded = bool(overlaps.any())
        same_depth = np.abs(np.log(places[:, None, 2] / places[:, 2])) < SAME_DEPTH
        up = camera[:3, :3] @ self._ground.up
        seen_now = np.array([track.seen_s == now_s for track in self._tracks], bool)
        clear = zip(self._tracks, (~overlaps.any(axis=1)).tolist(), strict=True)
        following.remember_looks(
            [
                one
                for one, is_clear in clear
                if one.present_s == now_s and (is_clear or not one.look_counts[: NO_CLOTHING.size].any())
            ]
        )
        for track, others, touching in zip(
            self._tracks, overlaps, (overlaps & same_depth).any(axis=1).tolist(), strict=True
        ):
            unseen_s, track.touching = now_s - track.present_s, touching
            if track.id is None:
                if unseen_s > TENTATIVE_GRACE_S:
                    track.state = State.LOST
                elif not unseen_s and now_s - track.born_s >= self.settings.confirm_s and track.evidence >= CONFIRMED:
                    self._confirm(track, now_s)
            elif not unseen_s:
                track.state = State.CONFIRMED
            elif (
                unseen_s <= self.settings.lost_s
                or (others & seen_now).any()
                or track.is_down(up)
                or track.id in self.held
            ):
                track.state = State.OCCLUDED
            else:
                track.state = State.LOST
        self._lose([track for track in self._tracks if track.state is State.LOST])

    def _confirm(self, track: Track, now_s: float) -> None:
        recall = self._departed.recall(track, self._fixed)
        if not recall.is_unsure or now_s - track.born_s >= MAX_UNSURE_S:
            track.id, track.state = recall.id or next(self._ids), State.CONFIRMED


def _clothing_costs(tracks: list[Track], bodies: list[Body]) -> Array:
    """(tracks, bodies), by the trunk and the thighs. What is unseen counts as a slight mismatch."""
    if all(one.clothing is None for one in bodies):
        return np.full((len(tracks), len(bodies)), 4.0)
    worn = np.array([(NO_CLOTHING if one.clothing is None else one.clothing)[:2] for one in bodies])
    mismatch = length(stacked(tracks, "clothing")[:, None, :2] - worn) / CLOTHING_NOISE
    return np.nan_to_num(np.minimum(mismatch, 4) ** 2, nan=2).sum(axis=-1)
