import json
import tracemalloc
from dataclasses import replace
from datetime import datetime, timedelta, timezone

import numpy as np
import pytest
from command import har
from scipy.constants import degree, g

from har_ros.errors import HarError
from har_ros.faults import Faults
from har_ros.lab.benchmarks.streams import Staging, stream_of
from har_ros.recordings import imu_table, spreadsheet, table_rows
from har_ros.recordings.csv_options import CsvOptions
from har_ros.recordings.imu_table import ImuTable
from har_ros.recordings.labels import write_labels
from har_ros.settings import ImuSettings

# Each app's header, and the factors that turn seconds, m/s^2 and rad/s into its units.
APPS = {
    "plain": ("time,ax,ay,az,gx,gy,gz", (1, 1, 1)),
    "unstated": ("Timestamp,Acc_X,Acc_Y,Acc_Z,Gyro_X,Gyro_Y,Gyro_Z", (1e3, 1 / g, 1 / degree)),
    "nanoseconds": (
        "time,accelerometer.x,accelerometer.y,accelerometer.z,gyroscope.x,gyroscope.y,gyroscope.z",
        (1e9, 1, 1),
    ),
    "phyphox": (
        '"Time (s)",'
        + ",".join(
            f'"{name} {axis} ({unit})"'
            for name, unit in (("Acceleration", "m/s^2"), ("Gyroscope", "rad/s"))
            for axis in "xyz"
        ),
        (1, 1, 1),
    ),
    "physics toolbox": ("time,gFx,gFy,gFz,wx,wy,wz", (1, 1 / g, 1)),
    "sensorlog": (
        "accelerometerTimestamp_sinceReboot(s),"
        + ",".join(
            f"{name}{axis}({unit})"
            for name, unit in (("accelerometerAcceleration", "G"), ("gyroRotation", "rad/s"))
            for axis in "XYZ"
        ),
        (1, 1 / g, 1),
    ),
    "metawear": ("epoch (ms),x-axis (g),y-axis (g),z-axis (g)", (1e3, 1 / g, 1)),
}


def table_of(clips):
    stream = stream_of(clips, Staging(camera=False))
    return np.array([(one.stamp_s, *one.reading) for one in stream.inputs]), stream.truth


@pytest.fixture(scope="module")
def table(utd):
    return table_of([utd("wave")])[0]


def text_of(table, app="plain"):
    header, factors = APPS[app]
    rows = ((table + np.eye(7)[0] * 5000) * np.repeat(factors, (1, 3, 3)))[:, : header.count(",") + 1]
    return "\n".join([header, *(",".join(f"{value:.5f}" for value in row) for row in rows)]) + "\n"


def read(path, text, encoding="utf-8", **options):
    path.write_bytes(text.encode(encoding))
    samples = list(ImuTable(path, ImuSettings(), faults := Faults(), CsvOptions(**options)))
    return np.array([(one.stamp_s, *one.reading) for one in samples]), " ".join(faults.counts), samples[0].placement


@pytest.mark.parametrize("app", APPS)
def test_each_apps_export_gives_the_same_samples(table, tmp_path, app):
    found, notes, _ = read(tmp_path / "watch.csv", text_of(table, app))
    np.testing.assert_allclose(found, table * np.repeat([1, app != "metawear"], (4, 3)), atol=1e-3)
    assert ("acceleration's unit" in notes) == (
        app not in ("phyphox", "sensorlog", "metawear")
    ) and "--imu-placement" in notes


@pytest.mark.parametrize(
    ("save", "encoding"),
    [
        (lambda text: text.replace(",", ";").replace(".", ",").replace("-", "\N{MINUS SIGN}"), "utf-8-sig"),
        (lambda text: text.replace(",", "\t").upper().replace("\n", "\r\n"), "utf-16"),
        (lambda text: "Ann's watch\n\n" + text.replace("\n", ",,\n,,,,,,,,\n"), "cp1252"),
    ],
)
def test_a_file_as_a_spreadsheet_saves_it(table, tmp_path, save, encoding):
    found, _, placement = read(tmp_path / "Left Wrist 1.csv", save(text_of(table)), encoding)
    np.testing.assert_allclose(found, table, atol=1e-3)
    assert placement == "left_wrist"


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (
            lambda table: text_of(table - np.pad(table[:, 1:4], ((0, 0), (1, 3))) * 0.995, "phyphox"),
            "not gravity's size",
        ),
        (lambda table: text_of(table).replace("az", "ax"), "could be the same axis"),
        (lambda table: "start,end,label\n1,2,wave\n", "no header row"),
        (lambda table: text_of(table[::30]), "no rate from"),
        (lambda table: text_of(np.vstack([table, table])), "time goes back"),
        (lambda table: text_of(table, "metawear").replace("(g)", "(rad/s)"), "a gyroscope's"),
        (lambda table: text_of(table[:3]), "fewer than ten rows"),
        (lambda table: text_of(table).replace(".", ","), "decimal commas"),
    ],
)
def test_what_cannot_be_read_is_named(table, tmp_path, spoil, cause):
    with pytest.raises(HarError, match=cause):
        read(tmp_path / "watch.csv", spoil(table))


def with_times(table, write):
    return "time,ax,ay,az,gx,gy,gz\n" + "\n".join(",".join([write(row[0]), *map(str, row[1:])]) for row in table)


@pytest.mark.parametrize(
    ("start", "form"),
    [
        ("23:59:58", "%H:%M:%S.%f"),
        ("23:59:58", "%d/%m/%Y %H:%M:%S.%f"),
        ("12:59:58", "%I:%M:%S.%f %p"),
        ("23:59:58.4", "%Y-%m-%dT%H:%M:%S"),
        ("00:00:00", "%M:%S.%f"),
    ],
)
def test_clocks_give_the_same_times(table, tmp_path, start, form):
    began = datetime.strptime(f"2026-03-04 {start}.0"[:21], "%Y-%m-%d %H:%M:%S.%f")
    text = with_times(table, lambda time_s: (began + timedelta(seconds=time_s)).strftime(form))
    np.testing.assert_allclose(read(tmp_path / "watch.csv", text)[0], table, atol=0.021)


def test_a_gyroscope_with_an_empty_axis_is_not_used(table, tmp_path):
    found, notes, _ = read(tmp_path / "watch.csv", with_times(table[:, :6], str))
    assert not found[:, 4:].any() and "no gyroscope" in notes


@pytest.mark.parametrize("stray", ["0", "0000-00-00 00:00:00"])
def test_a_stray_time_costs_only_its_row(table, tmp_path, stray):
    text = with_times(table, lambda time_s: stray if time_s == table[20, 0] else str(1.7e9 + time_s))
    found, notes, _ = read(tmp_path / "watch.csv", text)
    np.testing.assert_allclose(found, np.delete(table, 20, axis=0), atol=1e-3)
    assert "1 rows" in notes


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        ("time,gFx,gFy,gFz,ax,ay,az,wx,wy,wz", lambda a, w: [a / g, a - a.mean(axis=0), w]),
        ("time,ax,ay,az,gyro_x_rad,gyro_y_rad,gyro_z_rad", lambda a, w: [a, w]),
        ("time,ax,ay,az,gx (rps),gy (rps),gz (rps)", lambda a, w: [a, w]),
        (
            "time," + ",".join(name + axis for name in ("rotationRate", "gravity", "acceleration") for axis in "XYZ"),
            lambda a, w: [w, 0.9 * a / g, 0.1 * a / g],
        ),
    ],
)
def test_the_right_columns_are_picked(table, tmp_path, header, columns):
    rows = np.hstack([table[:, :1], *columns(table[:, 1:4], table[:, 4:])])
    text = "\n".join([header, *(",".join(map(str, row)) for row in rows)])
    np.testing.assert_allclose(read(tmp_path / "watch.csv", text)[0], table, atol=1e-3)


def csv_of(header, *columns):
    return "\n".join([header, *(",".join(map(str, row)) for row in np.column_stack(columns))])


def axes(form):
    return ",".join(form.format(axis) for axis in "xyz")


def swinging(size_g, seconds=12):
    """Times, gravity, linear acceleration and angular velocity of a wrist that never rests."""
    times_s = np.arange(50 * seconds) / 50
    phase = 2 * np.pi * 1.5 * times_s
    angle, zeros = 0.5 * np.sin(phase), np.zeros_like(phase)
    gravity = g * np.column_stack([zeros, np.sin(angle), np.cos(angle)])
    linear = size_g * g * np.column_stack([np.sin(phase), np.cos(phase), np.sin(2 * phase)])
    return times_s, gravity, linear, np.column_stack([np.gradient(angle, times_s), zeros, zeros])


@pytest.mark.parametrize("size_g", [0.02, 0.6, 1, 3])
@pytest.mark.parametrize(
    ("header", "columns"),
    [
        (f"{axes('gravity{}')},{axes('acceleration{}')},{axes('rotationRate{}')}", lambda v, a, w: [v / g, a / g, w]),
        (f"{axes('gravity{}')},{axes('acceleration{}')},{axes('rotationRate{}')}", lambda v, a, w: [v, a, w]),
        (f"{axes('motionUserAcceleration{}(G)')},{axes('motionGravity{}(G)')}", lambda v, a, w: [a / g, v / g]),
        (f"{axes('acc_{}')},{axes('gravity_{}')}", lambda v, a, w: [a, v]),
        (f"{axes('acc_{}')},{axes('gravity_{}')}", lambda v, a, w: [a + v, v]),
        (axes("field.linear_acceleration.{}"), lambda v, a, w: [a + v]),
        (axes("linear_acceleration_{}"), lambda v, a, w: [a + v]),
        (f"{axes('Linear Acceleration {} (m/s^2)')},{axes('Acceleration {} (m/s^2)')}", lambda v, a, w: [a, a + v]),
        (axes("gF{}"), lambda v, a, w: [(a + v) / g]),
        (axes("a{}"), lambda v, a, w: [a + v]),
    ],
)
def test_vigorous_motion_changes_neither_the_unit_nor_gravity(tmp_path, header, columns, size_g):
    times_s, gravity, linear, turning = swinging(size_g)
    found = read(tmp_path / "watch.csv", csv_of(f"time,{header}", times_s, *columns(gravity, linear, turning)))[0]
    np.testing.assert_allclose(found[:, 1:4], gravity + linear, atol=1e-3)


SENSOR_LOGGER, METAWEAR = "seconds_elapsed,z,y,x", f"elapsed (s),{axes('{}-axis (g)')}"


@pytest.mark.parametrize("size_g", [0.1, 1])
@pytest.mark.parametrize(
    ("name", "header", "cause"),
    [
        ("Raw Data.csv", f"Time (s),{axes('Linear Acceleration {} (m/s^2)')}", "without gravity"),
        ("watch.csv", f"time,{axes('motionUserAcceleration{}(G)')}", "without gravity"),
        ("phone.csv", "time,ax,ay,az,aT", "without gravity"),
        ("Accelerometer.csv", SENSOR_LOGGER, "--gravity-file"),
        ("Gravity.csv", SENSOR_LOGGER, "is the gravity file"),
        ("Gyroscope.csv", SENSOR_LOGGER, "is the gyroscope file"),
        ("MetaWear_Linear Acceleration_100Hz.csv", METAWEAR, "without gravity"),
        ("watch.csv", "time,ax,ay,az", "give --acceleration-kind"),
    ],
)
def test_what_lacks_gravity_is_refused_even_if_it_has_gravitys_size(tmp_path, name, header, cause, size_g):
    times_s, _, linear, _ = swinging(size_g)
    with pytest.raises(HarError, match=cause):
        read(tmp_path / name, csv_of(header, times_s, linear))


def test_the_users_word_settles_what_is_ambiguous(tmp_path):
    times_s, gravity, linear, turning = swinging(3)
    text = csv_of("time,ax,ay,az,gx,gy,gz", times_s, (gravity + linear) / g, turning / degree)
    with pytest.raises(HarError, match="--acceleration-kind total"):
        read(tmp_path / "watch.csv", text)
    options = {"acceleration_kind": "total", "acceleration_unit": "g", "gyroscope_unit": "deg/s"}
    found, notes, _ = read(tmp_path / "watch.csv", text, **options)
    np.testing.assert_allclose(found[:, 1:], np.hstack([gravity + linear, turning]), atol=1e-3)
    assert "inferred" not in notes


@pytest.mark.parametrize("name", ["Accelerometer", "TotalAcceleration"])
def test_a_phones_files_are_joined_by_time(tmp_path, name):
    times_s, gravity, linear, turning = swinging(1)
    (tmp_path / "Gravity.csv").write_text(csv_of(SENSOR_LOGGER, times_s, gravity[:, ::-1]))
    (tmp_path / "Gyroscope.csv").write_text(csv_of(SENSOR_LOGGER, times_s[100:], turning[100:, ::-1]))
    own = linear + gravity * (name == "TotalAcceleration")
    files = {"gravity_file": tmp_path / "Gravity.csv", "gyroscope_file": f"{name}=Gyroscope"}
    found, notes, _ = read(tmp_path / f"{name}.csv", csv_of(SENSOR_LOGGER, times_s, own[:, ::-1]), **files)
    np.testing.assert_allclose(found[:, 1:4], gravity + linear, atol=1e-3)
    np.testing.assert_allclose(found[100:, 4:], turning[100:], atol=1e-3)
    assert not found[:50, 4:].any() and "no gyroscope reading near" in notes


def test_metawears_files_are_joined_by_their_epoch_not_their_elapsed_time(tmp_path):
    times_s, gravity, _, turning = swinging(0)
    epoch_ms, header = 1.7e12 + 1e3 * times_s, "epoch (ms),elapsed (s),"
    text = csv_of(header + axes("{}-axis (deg/s)"), epoch_ms[10:], times_s[:-10], turning[10:] / degree)
    (tmp_path / "Gyroscope.csv").write_text(text)
    text = csv_of(header + axes("{}-axis (g)"), epoch_ms, times_s, gravity / g)
    found = read(tmp_path / "Accelerometer.csv", text, gyroscope_file=tmp_path / "Gyroscope.csv")[0]
    np.testing.assert_allclose(found[10:, 4:], turning[10:], atol=1e-3)


NAMED = {"time_column": "when,clock", "acceleration_columns": "p,q,r", "gyroscope_columns": "u,v,w"}


def test_named_columns_in_two_files_that_burst_at_different_times(tmp_path):
    times_s, gravity, _, turning = swinging(0)
    rows = np.arange(len(times_s))
    first_s, second_s = (times_s - 0.019 * ((rows + shift) % 5) for shift in (0, 2))
    (tmp_path / "1_gyro.csv").write_text(csv_of("clock,U,V,W", second_s, turning))
    text = csv_of("when,p,q,r (m/s^2)", first_s, gravity)
    found = read(tmp_path / "1_accel.csv", text, gyroscope_file="accel=gyro", **NAMED)[0]
    np.testing.assert_allclose(found[25:-25, 1:], np.hstack([gravity, turning])[25:-25], atol=0.01)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"acceleration_columns": "ax,ay"}, "three different names"),
        ({"acceleration_columns": "p,q,r"}, "p,q,r; its columns seem to be 'time,ax,ay"),
        ({"gyroscope_columns": "u,v,w"}, "give --gyroscope-file"),
        ({"gyroscope_file": "watch=gyro"}, "gyro.csv, the gyroscope file of .* does not exist"),
        ({"gyroscope_file": "accel=gyro"}, "has no 'accel'"),
        ({"gyroscope_file": "watch=watch"}, "itself"),
        ({"gyroscope_unit": "rpm"}, "choose from rad/s, deg/s"),
    ],
)
def test_a_mistaken_option_is_named(table, tmp_path, options, cause):
    with pytest.raises(HarError, match=cause):
        read(tmp_path / "watch.csv", text_of(table), **options)


@pytest.mark.parametrize(("unit", "factor"), [("rad/s", 1), ("deg/s", degree)])
def test_the_gyroscopes_unit_is_found_where_it_moves(table, tmp_path, unit, factor):
    rest = np.random.default_rng(0).normal([*table[0, 1:4], 0, 0, 0], np.repeat([0.03, 0.003], 3), (9000, 6))
    rows = np.vstack([rest, table[:, 1:]])
    text = csv_of(APPS["plain"][0], np.arange(len(rows)) / 50, rows[:, :3], rows[:, 3:] / factor)
    found, notes, _ = read(tmp_path / "watch.csv", text)
    np.testing.assert_allclose(found[:, 1:], rows, atol=1e-3)
    assert unit in notes


@pytest.mark.parametrize(
    ("header", "spoil", "cause"),
    [
        ("gx,gy,gz", lambda w: w * 1e4, "too fast"),
        ("gx,gy,gx", lambda w: w, "the same axis"),
        ("gx,gy,gz", lambda w: np.where(np.arange(len(w))[:, None] < 3, w, np.nan), "fewer than ten rows"),
    ],
)
def test_a_doubtful_gyroscope_never_costs_the_accelerometer(table, tmp_path, header, spoil, cause):
    found, notes, _ = read(tmp_path / "watch.csv", csv_of(f"time,ax,ay,az,{header}", table[:, :4], spoil(table[:, 4:])))
    np.testing.assert_allclose(found, table * np.repeat([1, 0], (4, 3)), atol=1e-3)
    assert cause in notes


@pytest.mark.parametrize("hours", [(1, 2), (2, 1), (-4, -5), (10.5, 11), (0, 1)])
@pytest.mark.parametrize(
    "write",
    [
        lambda time: time.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        lambda time: time.strftime("%Y-%m-%d %H:%M:%S.%f %z"),
        lambda time: time.strftime("%d/%m/%Y %I:%M:%S.%f %p GMT%z"),
    ],
)
def test_a_change_of_time_zone_leaves_no_gap(table, tmp_path, hours, write):
    change = datetime(2026, 3, 29, 1, tzinfo=timezone.utc)
    zones = [timezone(timedelta(hours=one)) for one in hours]
    text = with_times(table, lambda s: write((change + timedelta(seconds=s - 4)).astimezone(zones[int(s >= 4)])))
    np.testing.assert_allclose(read(tmp_path / "watch.csv", text)[0], table, atol=2e-3)


@pytest.mark.parametrize("jump_s", [3600, -3600])
def test_daylight_saving_time_in_a_clock_without_a_zone(table, tmp_path, jump_s):
    change = datetime(2026, 3, 29, 2)
    text = with_times(table, lambda s: str(change + timedelta(seconds=s - 4 + jump_s * (s >= 4))))
    found, notes, _ = read(tmp_path / "watch.csv", text)
    np.testing.assert_allclose(found, table, atol=1e-3)
    assert "daylight saving" in notes


def test_a_long_file_takes_less_than_three_times_its_size(tmp_path, monkeypatch):
    monkeypatch.setattr(spreadsheet, "CHUNK_SIZE", 2**14)
    times_s, gravity, linear, turning = swinging(0.3, seconds=1000)
    (path := tmp_path / "watch.csv").write_text(text_of(np.column_stack([times_s, gravity + linear, turning])))
    tracemalloc.start()
    found = ImuTable(path, ImuSettings(), Faults())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * path.stat().st_size and found.duration_s == pytest.approx(times_s[-1])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_chunks_change_neither_the_samples_nor_a_lines_number(table, tmp_path, monkeypatch, encoding):
    monkeypatch.setattr(spreadsheet, "CHUNK_SIZE", 500)
    text = text_of(table).replace("-", "\N{MINUS SIGN}").replace("\n", "\r\n")
    np.testing.assert_allclose(read(tmp_path / "watch.csv", text, encoding)[0], table, atol=1e-3)
    with pytest.raises(HarError, match=f"line {len(table) + 2}: more cells"):
        read(tmp_path / "watch.csv", text + "1,2,3,4,5,6,7,8", encoding)


def exhausted(*_):
    raise MemoryError


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ((imu_table, "MAX_BYTES", 1000), "MB, the limit"),
        ((table_rows, "MAX_ROWS", 100), "100 rows, the limit"),
        ((imu_table, "read_rows", exhausted), "not enough memory"),
    ],
)
def test_a_file_that_is_too_large_is_refused(table, tmp_path, monkeypatch, change, cause):
    monkeypatch.setattr(*change)
    with pytest.raises(HarError, match=cause):
        read(tmp_path / "watch.csv", text_of(table))


def test_several_recordings_each_find_their_gyroscope_and_none_is_overwritten(utd, tmp_path):
    for subject in (1, 2):
        rows, truth = table_of([utd("wave", subject)])
        (tmp_path / f"{subject}_accel.csv").write_text(csv_of("when,p,q,r", rows[:, :4]))
        (tmp_path / f"{subject}_gyro.csv").write_text(csv_of("clock,u,v,w", rows[:, 0], rows[:, 4:]))
        write_labels(tmp_path / f"{subject}_accel.csv.csv", truth)
    files, gyroscope = sorted(tmp_path.iterdir()), tmp_path / "1_gyro.csv"
    named = [*(f"--{name.replace('_', '-')}={value}" for name, value in NAMED.items()), "--gyroscope-file"]
    figures = json.loads(har("evaluate", *files, *named, "accel=gyro", "--json", "--jobs=1"))
    assert len(figures["recordings"]) == 2 and figures["classes"]["wave"]["recall"] == 1
    assert "OLD=NEW" in har("evaluate", *files, *named, gyroscope, ok=False)
    assert "also an input" in har("run", files[0], *named, gyroscope, "--events", gyroscope, "--overwrite", ok=False)


def test_a_watchs_csv_is_run_taught_from_and_evaluated_with_nobody_in_view(table, utd, tmp_path):
    (tmp_path / "wave.csv").write_text(text_of(table))
    assert "wave" in har("run", tmp_path / "wave.csv")
    for name, subjects in (("lesson.csv", range(1, 6)), ("exam.csv", (6, 7, 8))):
        rows, truth = table_of([utd(label, subject) for subject in subjects for label in ("draw_x", "wave")])
        (tmp_path / name).write_text(text_of(rows))
        write_labels(tmp_path / f"{name}.csv", [replace(one, label="cross") for one in truth if one.label == "draw_x"])
    har("train", tmp_path / "lesson.csv", "--out", tmp_path / "model")
    figures = json.loads(har("evaluate", tmp_path / "exam.csv", "--model", tmp_path / "model", "--json"))
    assert figures["classes"]["cross"]["f1"] >= 0.8
