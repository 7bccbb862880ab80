import os
from pathlib import Path

import pytest

os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"  # as Humble always does

DATA = Path(os.environ.get("HAR_DATA") or Path(__file__).parents[2] / "shared" / "data").resolve()


def skip_or_fail(reason):
    (pytest.fail if os.environ.get("HAR_NO_SKIPS") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def data():
    if not (DATA / "sbu").is_dir():
        skip_or_fail(f"the public recordings are not in {DATA}; HAR_DATA names their folder")
    return DATA


@pytest.fixture(scope="session")
def pose_model(data):
    os.environ.setdefault("HAR_POSE_MODEL", str(data / "models" / "movenet_multipose_lightning.tflite"))
    os.environ.setdefault("HAR_HAND_MODEL", str(data / "models" / "hand_landmark_lite.tflite"))
    return os.environ["HAR_POSE_MODEL"]


@pytest.fixture(scope="session")
def image_model(pose_model):
    from har_ros.errors import HarError
    from har_ros.vision.image_model import locate_image_half

    try:
        return locate_image_half()
    except HarError:
        skip_or_fail("the image model is not there; `har fetch-model --image` gets it")


@pytest.fixture(scope="session")
def torch():
    try:
        import torch
    except ImportError:
        skip_or_fail("PyTorch, an optional extra, is not installed")
    return torch


@pytest.fixture(scope="session")
def model():
    from har_ros.models.model import Model

    return Model.load()


@pytest.fixture(scope="session")
def clips(data):
    """`clips(dataset_module)`, read once."""
    from har_ros.lab.datasets.catalogue import clips_of

    return lambda dataset: clips_of(dataset.NAME, data)


@pytest.fixture(scope="session")
def utd(clips):
    """`utd("wave")`: one subject's first take of an action."""
    from har_ros.lab.datasets import utd_mhad

    return lambda label, subject=1: next(c for c in clips(utd_mhad) if (c.label, c.fold) == (label, str(subject)))
