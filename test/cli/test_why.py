"""Beliefs, the report's explanations, the bag of outputs, and the day's summary."""

import json
import re

import pytest
from command import har
from falling import faller, watched
from rosbags.highlevel import AnyReader
from staging import bag_of

from har_ros import api
from har_ros.lab.benchmarks.streams import Staging, Stream, stream_of
from har_ros.recordings.labels import Span


@pytest.fixture(scope="module")
def study(utd, tmp_path_factory):
    """A folder of two bags: a wave that is labelled as a clap, and a fall."""
    folder, waving = tmp_path_factory.mktemp("study"), stream_of([utd("wave")], Staging(wearable=False))
    [span] = waving.truth
    bag_of(
        Stream(waving.inputs, [Span(span.start_s, span.end_s, "clap", "action")], waving.duration_s), folder / "<wave>"
    )
    (folder / "night").mkdir()
    bag_of(
        Stream(watched(lambda t: [faller(t)], 9, source_id=0), [Span(2.5, 4.5, "fall", "action")], 9),
        folder / "night" / "fall",
    )
    return folder


def test_beliefs_show_each_expert_and_are_the_same_from_python(study, tmp_path):
    har("run", study / "<wave>", "--beliefs", tmp_path / "beliefs.jsonl")
    rows = [json.loads(line) for line in (tmp_path / "beliefs.jsonl").read_text().splitlines()]
    best = max(rows, key=lambda row: row["belief"].get("wave", 0))
    assert min(best["belief"]["wave"], best["experts"]["person"]["wave"]) > 0.7 and len(best["joints_seen"]) == 13
    assert rows == [vars(one) for one in api.beliefs(study / "<wave>")]


def test_a_folder_is_scored_and_the_report_says_why_each_miss_happened(study, tmp_path):
    score = json.loads(har("evaluate", study, "--json", "--report", tmp_path / "report.html", "--pictures", "-j", 1))
    assert (score["right"], score["false"], score["missed"], len(score["recordings"])) == (1, 1, 1, 2)
    page = (tmp_path / "report.html").read_text()
    [miss] = [case for case in re.findall("<section.*?</section>", page) if "</b> missed" in case]
    assert all(
        part in miss for part in ('class="rival">wave', "threshold is 0.70", "Joints seen: all", "<img", "<polyline")
    )
    assert "<wave>" not in page and "the shipped one" in page and "the defaults" in page


@pytest.mark.parametrize("name", ["out", "out.mcap"])
def test_a_run_writes_our_topics_as_a_bag_that_scores_as_the_run_does(study, tmp_path, name):
    for _ in range(2):  # it may replace its own
        har("run", study / "night" / "fall", "--bag", tmp_path / name)
    with AnyReader([tmp_path / name]) as bag:
        last = {one.topic: bag.deserialize(data, one.msgtype) for one, _, data in bag.messages()}
    assert {"skeletons", "labels"} <= {one.ns for one in last["/har/markers"].markers}
    assert [one.label for one in last["/har/alarms"].alarms] == ["on_floor"] and last["/har/attention"].people[
        0
    ].on_floor_s > 2
    assert last["/tf_static"].transforms[0].child_frame_id == last["/har/people"].header.frame_id
    scored = har("evaluate", tmp_path / name, "--recorded", "--labels", study / "night" / "fall.csv", "--json")
    assert json.loads(scored)["f1"] == 1


def test_a_bag_of_outputs_replaces_no_recording(study):
    assert "your own work" in har("run", study / "night" / "fall", "--bag", study / "<wave>", ok=False)
    assert "other than a bag" in har("run", study / "<wave>", "--bag", study / "night", "--overwrite", ok=False)


def test_a_summary_is_by_the_wall_clock_and_the_same_from_a_bag_and_from_its_events(study, tmp_path, monkeypatch):
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    har("run", study / "night" / "fall", "--events", tmp_path / "events.jsonl")
    for name, source in (("a", tmp_path / "events.jsonl"), ("b", study / "night" / "fall")):
        har("summary", source, "--out", tmp_path / f"{name}.html")
    page = (tmp_path / "a.html").read_text()
    assert page == (tmp_path / "b.html").read_text() and "2020-09-13" in page
    assert re.search(r"<td>person 1</td><td>21:26:4\d</td><td>fell</td>", page)


def test_an_events_file_of_an_earlier_release_needs_its_start_and_is_cut_at_midnight(tmp_path):
    event = {"id": 1, "outcome": "ended", "kind": "action", "label": "<b>", "start": 0, "end": 1800, "first_seen": 1}
    event |= {"closed": 1800, "confidence": 0.9, "people": [], "actor": None, "wearers": ["ann"], "sensors": ["waist"]}
    (tmp_path / "old.jsonl").write_text(json.dumps(event))
    command = ("summary", tmp_path / "old.jsonl", "--out", tmp_path / "day.html")
    assert "--start" in har(*command, ok=False)
    har(*command, "--start", "2027-01-31 23:50")
    assert re.findall(r"<td>&lt;b&gt;</td><td>(.*?)</td>", (tmp_path / "day.html").read_text()) == ["10.0", "20.0"]


def test_an_interaction_is_in_both_timelines_and_counts_once(tmp_path):
    event = {"id": 1, "outcome": "ended", "kind": "interaction", "label": "hug", "start": 0, "end": 6, "first_seen": 1}
    event |= {"closed": 6, "confidence": 0.9, "people": [1, 2], "actor": None, "wearers": [], "sensors": ["camera"]}
    (tmp_path / "hug.jsonl").write_text(json.dumps(event))
    har("summary", tmp_path / "hug.jsonl", "--out", tmp_path / "day.html", "--start", "2027-01-31 08:00")
    page = (tmp_path / "day.html").read_text()
    assert page.count("<svg") == 2 and "<td>hug</td><td>0.2</td><td>1</td>" in page
