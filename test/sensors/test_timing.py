import numpy as np
import pytest

from har_ros.faults import Faults
from har_ros.lab.benchmarks.bags import MESSAGES
from har_ros.sensors.rgbd import RgbdDecoder
from har_ros.sensors.stamps import StampGuard, Step
from har_ros.sensors.transforms import Transforms
from har_ros.settings import CameraSettings


def paired(depth_at, late_s=0.0, frames=60, kept=range(60)):
    """Whether each colour frame came out with depth. `depth_at` gives a frame's depth stamp, or None."""
    faults, arrivals = Faults(), []
    for number in range(frames):
        arrivals.append((10 + number / 30, 10 + number / 30, False))
        if (stamp_s := depth_at(10 + number / 30)) is not None:
            arrivals.append((stamp_s + late_s, stamp_s, True))
    decoder, shots = RgbdDecoder(CameraSettings(), faults), []
    for received_s, stamp_s, is_depth in sorted(arrivals):
        shots += decoder.add(MESSAGES.make("sensor_msgs/Image", header=MESSAGES.header(stamp_s)), received_s, is_depth)
    shots += decoder.flush()
    assert [round((shot.stamp_s - 10) * 30) for shot in shots] == list(kept)
    assert decoder.unpaired == frames - len(kept)
    return [shot.depth is not None for shot in shots], " ".join(faults.counts)


def test_depth_15_ms_after_colour_is_paired():
    assert paired(lambda stamp_s: stamp_s + 0.015) == ([True] * 60, "")


def test_depth_that_comes_500_ms_late_is_not_waited_for_and_the_offset_is_named():
    with_depth, causes = paired(lambda stamp_s: stamp_s, late_s=0.5)
    assert not any(with_depth)
    assert "0.5 s out of step" in causes


def test_slower_depth_sets_the_pace():
    assert all(paired(lambda stamp_s: None if round(stamp_s * 30) % 2 else stamp_s, frames=59, kept=range(0, 59, 2))[0])


def test_depth_may_stop_and_return():
    with_depth, _ = paired(lambda stamp_s: None if 10.5 < stamp_s < 11.3 else stamp_s)
    assert all(with_depth[:15]) and not any(with_depth[16:38]) and all(with_depth[42:])


@pytest.mark.parametrize("stray_s", [0.5, 99.5, 100.95, 1e9])
def test_one_stray_stamp_is_dropped_without_a_reset(stray_s):
    guard = StampGuard()
    steps = [guard.check(stamp_s, number / 10) for number, stamp_s in enumerate([100, 100.1, stray_s, 100.3, 100.4])]
    assert steps == [Step.ONWARD, Step.ONWARD, Step.STRAY, Step.ONWARD, Step.ONWARD]


def test_a_loop_is_a_jump_but_a_pause_is_not():
    guard = StampGuard()
    steps = [guard.check(*times) for times in [(100, 0), (160, 60), (100, 60.1), (100.1, 60.2), (100.2, 60.3)]]
    assert steps == [Step.ONWARD, Step.ONWARD, Step.STRAY, Step.JUMP, Step.ONWARD]


def test_transforms_chain_interpolate_and_say_how_late_they_are():
    transforms, quarter_turn = Transforms(), [0, 0, np.sin(np.pi / 4), np.cos(np.pi / 4)]
    transforms.add("base", "camera", 0, np.array([1.0, 0, 0, 0, 0, 0, 1]), static=True)
    for stamp_s in (10, 11):
        transforms.add("odom", "base", stamp_s, np.array([stamp_s - 10.0, 0, 0, *quarter_turn]))
    pose, late_s = transforms.lookup("odom", "camera", 10.5)
    np.testing.assert_allclose([*pose[:3, 3], late_s], [0.5, 1, 0, -0.5], atol=1e-9)
    assert transforms.lookup("odom", "camera", 11.1)[0][0, 3] == pytest.approx(1.1)
