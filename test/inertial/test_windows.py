import numpy as np
import pytest
from scipy.constants import g

from har_ros.errors import HarError
from har_ros.faults import Faults
from har_ros.inertial.windows import Wearables
from har_ros.lab.benchmarks.bags import MESSAGES
from har_ros.observations import ImuSample
from har_ros.recordings.recording import Reading, open_recording
from har_ros.sensors.wearable import WearableDecoder
from har_ros.settings import ImuSettings, Settings


def motion(time_s):
    return np.array([3 * np.sin(6 * time_s), 0, g, np.cos(6 * time_s), 0, 0])


def windows(times_s, stamp=lambda time_s: time_s, reading=motion):
    faults = Faults()
    stage = Wearables(faults)
    found = [one for t in times_s for one in stage.update(ImuSample(stamp(t), stamp(t), "ann", "waist", reading(t)))]
    return found + stage.flush(np.inf), " ".join(faults.counts)


@pytest.mark.parametrize("rate_hz", [25, 50, 104, 1000])
def test_any_rate_is_resampled_to_50_hz_without_gaps(rate_hz):
    found, causes = windows(np.arange(0, 2, 1 / rate_hz))
    samples = np.concatenate([window.samples for window in found])
    expected = [motion(step / 50) for step in range(1, len(samples) + 1)]
    np.testing.assert_allclose(samples, expected, atol=0.03)
    assert len(samples) > 90 and not causes


def test_ten_samples_with_one_stamp_are_spread_out_again():
    found, causes = windows(np.arange(1, 200) / 50, stamp=lambda time_s: np.ceil(round(time_s * 5, 6)) / 5)
    for window in (one for one in found if one.stamp_s > 0.41):
        expected = [motion(window.stamp_s - back / 50) for back in range(len(window.samples))]
        np.testing.assert_allclose(window.samples[::-1], expected, atol=0.01)
    assert len(found) > 15 and "bursts" in causes


@pytest.mark.parametrize("batch_s", [0.7, 1, 3, 10])
def test_batches_that_are_stamped_on_arrival_are_spread_out_again(batch_s):
    times_s = np.arange(1, round(200 * batch_s) + 1) / 50
    found, _ = windows(times_s, stamp=lambda time_s: np.ceil(round(time_s / batch_s, 6)) * batch_s)
    later = [window for window in found if window.stamp_s > batch_s + 0.01]
    np.testing.assert_allclose([one.samples[-1] for one in later], [motion(one.stamp_s) for one in later], atol=0.01)
    assert sum(len(window.samples) for window in found) == len(times_s)


def test_nothing_is_made_up_for_a_dropout():
    found, _ = windows(np.r_[0:2:0.02, 4:6:0.02])
    np.testing.assert_allclose([one.samples[-1] for one in found], [motion(one.stamp_s) for one in found], atol=0.01)
    assert not [one for one in found if 2 < one.stamp_s <= 4] and sum(len(one.samples) for one in found) > 190


def test_acceleration_in_g_is_withheld_and_named():
    found, causes = windows(np.arange(0, 3, 0.02), reading=lambda time_s: motion(time_s) / g)
    assert not found and "acceleration_unit" in causes


@pytest.mark.parametrize(("factor", "cause"), [(57.3, "rotation_unit"), (np.nan, "NaN")])
def test_a_gyroscopes_fault_costs_only_its_own_readings(factor, cause):
    found, causes = windows(np.arange(0, 3, 0.02), reading=lambda time_s: motion(time_s) * np.repeat([1, factor], 3))
    assert len(found) > 25 and not any(one.samples[:, 3:].any() for one in found[1:]) and cause in causes


def test_an_accelerometer_alone_is_accepted():
    found, _ = windows(np.arange(0, 3, 0.02), reading=lambda time_s: motion(time_s) * ([1] * 3 + [0] * 3))
    assert len(found) > 25


@pytest.mark.parametrize("rate_hz", [20, 50, 200])
@pytest.mark.parametrize(("glitch", "lost"), [((35, 35, 0), 0), ((35, -35, 35), 0), ((0, 2000, 0), 2)])
def test_one_wild_gyroscope_sample_costs_its_own_window_at_most(rate_hz, glitch, lost):
    times_s = np.arange(3 * rate_hz) / rate_hz
    found, _ = windows(times_s, reading=lambda t: np.array([0, 0, g, *glitch]) if t == 1 else motion(t))
    assert sum(one.samples[:, 3:].any() for one in found) >= len(windows(times_s)[0]) - lost


@pytest.mark.parametrize(("speed_rad_s", "radius_m"), [(3, 0), (3, 0.7), (6, 0.3)])
def test_turning_on_the_spot_is_plausible(speed_rad_s, radius_m):
    turning = np.array([-g, speed_rad_s**2 * radius_m, 0, speed_rad_s, 0, 0])
    assert windows(np.arange(0, 4, 0.02), reading=lambda _: turning)[1] == ""


def test_rotation_that_gravity_does_not_show_is_withheld_only_briefly():
    found, causes = windows(np.arange(0, 5, 0.02), reading=lambda t: np.array([0, 0, g, 3 * (t < 2), 0.01, 0]))
    stamps_s = np.array([window.stamp_s for window in found if window.samples[:, 3:].any()])
    assert "rotation_unit" in causes and not ((stamps_s > 1.1) & (stamps_s < 2)).any() and (stamps_s > 3.5).sum() > 10


def test_no_real_recording_is_withheld(clips, data):
    from har_ros.lab.datasets import utd_mhad

    for clip in clips(utd_mhad)[::7]:
        assert windows(np.arange(len(clip.imu)) / 50, reading=lambda t, imu=clip.imu: imu[round(t * 50)])[1] == ""


def test_a_real_drivers_bag_gives_windows_only_when_it_is_named(data):
    path = data / "rosbags" / "imu_tools" / "sparkfun_razor.bag"
    with pytest.raises(HarError, match="--imu-topic"), open_recording(path, Reading()):
        pass
    with open_recording(path, Reading(Settings(imu=ImuSettings(("/imu/data_raw",))))) as recording:
        found = [window for sample in recording.inputs() for window in recording.perception.update(sample)]
    assert np.median([np.linalg.norm(window.samples[0, :3]) for window in found]) == pytest.approx(g, rel=0.1)


def test_placement_units_and_mounting_are_applied_at_the_edge():
    def decoded(frame_id="", **settings):
        message = MESSAGES.imu(np.array([1.0, 0, 0, 0, 0, 90]), MESSAGES.header(5, frame_id))
        return WearableDecoder(ImuSettings(**settings), 0, Faults()).decode(message, 5)

    assert decoded("imu_link").placement == "right_wrist"
    assert decoded("ann_left_thigh_link").placement == "left_thigh"
    assert decoded("left_thigh", placements=("waist",)).placement == "waist"
    assert decoded(topics=("/ann/imu",)).wearer == decoded(topics=("/imu/ann", "/imu/bo")).wearer == "ann"
    turned = decoded(acceleration_unit="g", rotation_unit="deg/s", mountings=("0 0 90",))
    np.testing.assert_allclose(turned.reading, [0, g, 0, 0, 0, np.pi / 2], atol=1e-9)
