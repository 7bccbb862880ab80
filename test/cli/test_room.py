"""Teach a room from van Kasteren's switches, and run it from a CSV, a bag and Python."""

import json
from itertools import groupby

import pytest
from command import har
from staging import person

from har_ros.api import Pipeline, recognise
from har_ros.errors import HarError
from har_ros.faults import Faults
from har_ros.lab.benchmarks.bags import MESSAGES, write_bag
from har_ros.lab.datasets import kasteren
from har_ros.recordings.switch_table import SwitchTable, is_switch_table
from har_ros.simulation.rig import azure_joints

TAUGHT_ROWS = 700


@pytest.fixture(scope="module")
def room(data, tmp_path_factory):
    """A folder with a model of the first half, and the second half as a CSV."""
    folder, lines = tmp_path_factory.mktemp("room"), (data / "kasteren" / "house_a.txt").read_text().splitlines()
    rows = [line.split() for line in lines]
    for name, own in (("first", rows[:TAUGHT_ROWS]), ("second", rows[TAUGHT_ROWS:])):
        (folder / f"{name}.csv").write_text(
            "time,sensor,state\n" + "".join(f"{r[0]} {r[1]},{r[2]},{r[4]}\n" for r in own)
        )
    runs = [list(own) for label, own in groupby(rows[:TAUGHT_ROWS], lambda row: row[5]) if label != "None"]
    spans = "".join(f"{own[0][0]} {own[0][1]},{own[-1][0]} {own[-1][1]}.5,{own[0][5]},room\n" for own in runs)
    (folder / "first.csv.csv").write_text(f"start,end,label,kind\n{spans}")
    assert "usetoilet" in har("train", folder / "first.csv", "--out", folder / "model", "-j", 1)
    return folder


def test_a_taught_room_gives_the_same_events_from_a_csv_a_bag_and_python(room, data):
    rows = kasteren.load(data)[TAUGHT_ROWS:]
    har("run", room / "second.csv", "--model", room / "model", "--events", room / "events.jsonl")
    events = [json.loads(line) for line in (room / "events.jsonl").read_text().splitlines()]
    true = {row.switching.stamp_s: row.label for row in rows}
    right = [true[one["unix_start"]] == one["label"] for one in events if one["unix_start"] in true]
    assert len(right) > 60 and sum(right) > 0.7 * len(right) and all(one["sensors"] == ["room"] for one in events)

    start_s, pipeline = rows[0].switching.stamp_s, Pipeline(model=room / "model")
    sent = [
        (row.switching.stamp_s - start_s, f"/home/{row.switching.name}", MESSAGES.make("std_msgs/Bool", data=True))
        for row in rows
    ]
    write_bag(room / "bag", sent, start_s)
    results = [
        *(pipeline.add_switch(row.switching.stamp_s, row.switching.name, True) for row in rows),
        pipeline.finish(),
    ]
    by_python = [one.label for result in results for one in result.events if one.phase == "ended"]
    assert (
        by_python
        == [one.label for one in recognise(room / "bag", model=room / "model")]
        == [one["label"] for one in events]
    )


def test_a_rooms_event_names_the_person_if_just_one_is_there(room, data):
    rows = kasteren.load(data)[TAUGHT_ROWS:]
    flush_s = next(row.switching.stamp_s for row in rows if row.switching.name == "ToiletFlush")
    for count in (1, 2):
        pipeline = Pipeline(model=room / "model", params={"recognizer": {"start_belief": 0.4}})
        for tick in range(-10, 0):
            pipeline.add_skeletons(flush_s + tick / 10, [azure_joints(person(x=2.0 * n)) for n in range(count)])
        [event] = pipeline.add_switch(flush_s, "toilet flush", True).events
        assert (event.label, event.people) == ("usetoilet", [1] * (count == 1))


@pytest.mark.parametrize(
    "text",
    [
        "time,sensor,state\n2027-01-31 08:00:00,door,ON\n2027-01-31 08:01:00,door,OFF\n",
        "My flat\n\nSensor;Value;When\ndoor;closed;2027-01-31T08:01\n;;\ndoor;Open;2027-01-31T08:00\n",
        "2027-01-31 08:00:00 door door ON Sleep\n2027-01-31 08:01:00 door door OFF None\n",
        "time\tdoor\n2027/01/31 08:00\t1\n2027/01/31 08:01\t0\n",
    ],
)
def test_each_way_to_save_switches_gives_the_same(tmp_path, text):
    (path := tmp_path / "home.csv").write_text(text, encoding="utf-16" if "\t" in text else "utf-8-sig")
    table = SwitchTable(path, Faults())
    assert [(one.stamp_s - table.start_s, one.name, one.is_on) for one in table] == [
        (0, "door", True),
        (60, "door", False),
    ]


def test_a_date_that_may_be_either_way_is_refused_and_a_wearable_at_rest_is_no_room(tmp_path):
    (path := tmp_path / "home.csv").write_text("time,sensor,state\n04/03/2027 08:00,door,ON\n")
    with pytest.raises(HarError, match="day or its month first"):
        SwitchTable(path, Faults())
    path.write_text("time,sensor,state\n46418.33,door,ON\n46418.5,door,OFF\n")
    with pytest.raises(HarError, match="day numbers"):
        SwitchTable(path, Faults())
    path.write_text("time,ax,ay,az\n" + "".join(f"{n / 50},0,0,1\n" for n in range(100)))
    assert not is_switch_table(path)
