import numpy as np
import pytest

from har_ros.evaluation.recordings import Result
from har_ros.evaluation.report import page
from har_ros.evaluation.scoring import calibration_error, overlap, score_events
from har_ros.observations import Event
from har_ros.recordings.labels import Span

WAVE = Span(10, 14, "wave", "action")


def event(start_s, end_s, label="wave", phase="ended", kind="action", people=(1,)):
    return Event(round(start_s * 100), phase, kind, label, 0.9, start_s, end_s, start_s + 1, end_s + 0.5, people)


@pytest.mark.parametrize(
    ("events", "truth", "right_false_missed_withdrawn"),
    [
        ([event(10, 11)], [WAVE], (1, 0, 0, 0)),
        ([event(10, 10.9)], [WAVE], (0, 1, 1, 0)),
        ([event(10, 12), event(12, 14)], [WAVE], (1, 1, 0, 0)),
        ([event(10, 14, "clap"), event(10, 12)], [WAVE], (1, 1, 0, 0)),
        ([event(10, 14, phase="withdrawn")], [WAVE], (0, 0, 1, 1)),
        ([event(10, 14, "unknown"), event(1, 3, "hug", kind="interaction")], [WAVE], (0, 0, 1, 0)),
        ([event(10, 14)], [Span(10, 14, "wave", "action", (2,))], (0, 1, 1, 0)),
        ([event(20, 22), event(40, 42)], [WAVE, Span(19, 25, "ignore")], (0, 1, 1, 0)),
        ([event(1, 3, "hug", kind="interaction"), event(5, 7)], [], (0, 2, 0, 0)),
    ],
)
def test_the_event_score(events, truth, right_false_missed_withdrawn):
    score = score_events(events, truth, 60)
    assert tuple(map(len, (score.hits, score.false, score.missed, score.withdrawn))) == right_false_missed_withdrawn


def test_rates_and_delays():
    summary = score_events([event(11, 14), event(30, 32)], [WAVE, Span(1800, 3600, "ignore")], 3600).summary()
    assert summary["f1"] == pytest.approx(2 / 3) and summary["false_events_per_hour"] == 2
    assert (summary["delay_s"], summary["delay_share"], summary["closing_delay_s"]) == (2, 0.5, 0.5)


@pytest.mark.parametrize("seed", range(10))
def test_no_overlapping_truth_is_overlooked(seed):
    rng = np.random.default_rng(seed)
    for start_s, length_s in rng.uniform(0.1, 25, (50, 2)):
        one = event(start_s, start_s + length_s / 2)
        assert len(score_events([one], [WAVE], 60).hits) == (overlap(WAVE, one) >= 0.25)


def test_calibration_error():
    assert calibration_error([(0.75, True)] * 3 + [(0.75, False)]) == 0
    assert calibration_error([(1.0, True), (1.0, False)]) == 0.5


def test_the_report_is_self_contained_and_keeps_names_as_text():
    events = [event(10, 14), event(55, 72, "<marquee>")]
    score = score_events(events, [WAVE], 100)
    html = page([Result("<script>.mcap", 100, [WAVE], events, score, [])], score, {"Model": "<script>"})
    assert html.count("<svg") == 2 and "&lt;script&gt;" in html
    assert not any(text in html for text in ("<script", "<marquee>", "http", "src="))
