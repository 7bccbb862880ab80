"""When nobody is found: whether someone is there, but too near or too small."""

import cv2
import numpy as np

from har_ros.doctor.diagnostics import Diagnostic
from har_ros.scores import BEST_JOINTS
from har_ros.settings import BodySettings
from har_ros.skeleton import Array
from har_ros.vision.pose import PoseBackend, load_backend

FROM_AFAR, CLOSER = 0.35, 3.0
CLEAR_SCORE = 0.5
SPOTS = [(x, y) for x in np.linspace(1 / 6, 5 / 6, 5) for y in (0.25, 0.5, 0.75)]  # as shares of the image


def why_nobody(images: list[Array], settings: BodySettings) -> Diagnostic:
    advice = "people should fill a third of the image's height, or raise pose_side_px"
    return someone_missed(images, settings) or Diagnostic(f"nobody was found; {advice}")


def someone_missed(images: list[Array], settings: BodySettings) -> Diagnostic | None:
    """The pose network looks at some images again: from afar, and closely at each part."""
    near = far = 0.0
    if images and settings.pose != "none":
        backend = load_backend(settings)
        near = max(_score(backend, image, (0.5, 0.5), FROM_AFAR) for image in images)
        far = max(_score(backend, image, spot, CLOSER) for image in images for spot in SPOTS)
    if max(near, far) < CLEAR_SCORE:
        return None
    if near > far:
        return Diagnostic(
            "nobody was found, but someone seems too near; move the camera back until it shows a head or shoulders"
        )
    return Diagnostic("nobody was found, but someone seems too small; move the camera closer, or raise pose_side_px")


def _score(backend: PoseBackend, image: Array, spot: tuple[float, float], zoom: float) -> float:
    size = np.array(image.shape[1::-1])
    shift = size / 2 - zoom * size * spot
    found, _ = backend.detect(cv2.warpAffine(image, np.column_stack([zoom * np.eye(2), shift]), size.tolist()))
    return float(np.sort(found[..., 2])[:, -BEST_JOINTS:].mean(axis=1).max(initial=0))
