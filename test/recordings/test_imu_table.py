import json
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import pytest
from command import har
from scipy.constants import degree, g

from har_ros.errors import HarError
from har_ros.evaluation.streams import Staging, stream_of
from har_ros.faults import Faults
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


def read(path, text, encoding="utf-8"):
    path.write_bytes(text.encode(encoding))
    samples = list(ImuTable(path, ImuSettings(), faults := Faults()))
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
