"""A silhouette for each person: a Gaussian mixture background model, sharpened by depth and the skeleton."""

import cv2
import numpy as np

from har_ros.lens import Lens
from har_ros.observations import Body, Frame
from har_ros.skeleton import HIPS, SHOULDERS, Array, segments

SETTLE_S = 1.0  # the background model learns this fast after a cut, then slows down
SCENE_CHANGE_SHARE = 0.5  # when this much of the background differs, the light changed or the camera moved
# Half-widths around the bones: what surely is the person, and what possibly is.
CORE_M, ENVELOPE_M = 0.04, 0.17
DEPTH_MARGIN_M = 0.25
MIN_BLOB_SHARE = 0.002
NOISE_VARIANCE = 6  # grey levels squared, of a shrunk and filtered image; more would lose dark clothes in dim light
GHOST_RATIO = 1.7  # a blob whose outline is this much sharper in the background than in the image is a ghost
MENDED_LEVELS = 7  # a pixel this close to the mended background is background, whatever the mixture still holds
SPECK = np.ones((3, 3), np.uint8)


class Silhouettes:
    def __init__(self, memory_s: float) -> None:
        self._memory_s = memory_s
        self.reset()

    def reset(self) -> None:
        self._mixture = cv2.createBackgroundSubtractorMOG2(varThreshold=20, detectShadows=False)
        self._mixture.setNMixtures(3)
        self._mixture.setVarInit(NOISE_VARIANCE)
        self._background: Array | None = None  # what was last seen at each pixel with nobody in front of it
        self._uncovered: Array = np.zeros((0, 0), bool)  # where that has ever been seen
        self._started_s = self._stamp_s = 0.0

    def update(self, frame: Frame, bodies: list[Body] | None) -> Array:
        """(H, W) uint8: 0 for background and n for `bodies[n - 1]`. Without skeletons, 1 for all that moves."""
        assert frame.channel is not None and frame.lens is not None
        envelopes = [_around(body, frame.lens, ENVELOPE_M) for body in bodies or []]
        covered = np.logical_or.reduce([np.zeros(frame.channel.shape, bool), *envelopes])
        changed = self._subtract(frame.channel, frame.stamp_s, covered)
        if bodies is None:
            return self._without_ghosts(changed, frame.channel)

        labels = np.zeros(changed.shape, np.uint8)
        for index in np.argsort([-np.nanmean(body.joints[:, 2]) for body in bodies]):  # the nearest paints last
            body = bodies[index]
            # Where the background was never seen, the skeleton's own outline is the best guess.
            likely = (
                changed
                if self._uncovered.all()
                else np.where(self._uncovered, changed, _around(body, frame.lens, 0.08))
            )
            if body.has_depth and frame.depth_m is not None:
                near_m = np.nanmin(body.joints[:, 2]) - DEPTH_MARGIN_M
                far_m = np.nanmax(body.joints[:, 2]) + DEPTH_MARGIN_M
                likely = np.where(np.isnan(frame.depth_m), likely, (frame.depth_m > near_m) & (frame.depth_m < far_m))
            labels[(likely & envelopes[index]) | _around(body, frame.lens, CORE_M)] = index + 1
        return labels

    def _subtract(self, channel: Array, stamp_s: float, covered: Array) -> Array:
        """Where the image differs from the background. The model never learns what `covered` hides."""
        step_s, self._stamp_s = stamp_s - self._stamp_s, stamp_s
        if self._background is None or self._background.shape != channel.shape or not 0 <= step_s < self._memory_s:
            return self._start_over(channel, covered)
        evened = self._evened(channel)
        rate = step_s / min(max(stamp_s - self._started_s, SETTLE_S) * 10, self._memory_s)
        changed = self._mixture.apply(np.where(covered, self._background, evened), learningRate=min(rate, 1)) > 0
        if changed.mean() > SCENE_CHANGE_SHARE:
            return self._start_over(channel, covered)
        changed = np.where(covered, cv2.absdiff(evened, self._background) > 4 * NOISE_VARIANCE**0.5, changed)
        revealed = ~covered & ~self._uncovered
        np.copyto(self._background, evened, where=~covered & ~changed | revealed)
        self._uncovered |= ~covered
        return _closed(changed)

    def _without_ghosts(self, changed: Array, channel: Array) -> Array:
        """Blobs of some size that are really there.

        Where someone stood in the first frame and has left, the outline is in the background and not in
        the image. The background is mended there.
        """
        assert self._background is not None
        evened = self._evened(channel)
        changed = changed & _closed(cv2.absdiff(evened, self._background) > MENDED_LEVELS)
        opened = cv2.morphologyEx(changed.astype(np.uint8), cv2.MORPH_OPEN, SPECK)
        count, numbered, statistics, _ = cv2.connectedComponentsWithStats(opened)
        blobs: Array = numbered.astype(int)
        outline = opened > cv2.erode(opened, SPECK)
        now, before = (
            np.bincount(blobs[outline], cv2.morphologyEx(image, cv2.MORPH_GRADIENT, SPECK)[outline], count)
            for image in (evened, self._background)
        )
        ghosts = before > GHOST_RATIO * now
        np.copyto(self._background, evened, where=cv2.dilate(ghosts[blobs].astype(np.uint8), SPECK) > 0)
        kept = ~ghosts & (statistics[:, cv2.CC_STAT_AREA] >= MIN_BLOB_SHARE * changed.size)
        kept[0] = False
        return kept[blobs].astype(np.uint8)

    def _evened(self, channel: Array) -> Array:
        """At the background's brightness, so that the model rides through automatic exposure and dimmed lights."""
        assert self._background is not None
        gain = np.median((self._background[::8, ::8] + 1.0) / (channel[::8, ::8] + 1.0))
        return cv2.convertScaleAbs(channel, alpha=float(gain))

    def _start_over(self, channel: Array, covered: Array) -> Array:
        self._mixture.apply(channel, learningRate=1)
        self._background, self._uncovered, self._started_s = channel.copy(), ~covered, self._stamp_s
        return np.zeros(channel.shape, bool)


def _around(body: Body, lens: Lens, radius_m: float) -> Array:
    """The pixels within `radius_m` of the body's bones, trunk and head."""
    pixels = lens.project(body.joints)
    width_px = max(round(2 * radius_m * lens.fx / np.nanmean(body.joints[:, 2])), 1)
    mask = np.zeros((lens.height, lens.width), np.uint8)
    cv2.polylines(mask, list(segments(pixels).astype(np.int32)), False, 1, min(width_px, 1000))
    trunk = pixels[SHOULDERS + HIPS[::-1]]
    if not np.isnan(trunk).any():
        cv2.fillPoly(mask, [trunk.astype(np.int32)], 1)
    return mask.view(bool)


def _closed(mask: Array) -> Array:
    return cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_CLOSE, SPECK) > 0
