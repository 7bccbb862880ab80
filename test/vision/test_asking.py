"""When the image model is asked. The stand-in for it counts its looks, and says nothing."""

import hashlib
import threading
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from staging import person

from har_ros.errors import HarError
from har_ros.lab.training.images.watching import NO_STATES
from har_ros.lens import Lens
from har_ros.observations import EMBEDDING_WIDTH, Body, Frame, View
from har_ros.skeleton import WRISTS, Joint
from har_ros.vision.asking import SAVED_LOOKS, Asker
from har_ros.vision.image_model import Part

LENS = Lens.typical(320, 240)


def asked(people_at, seconds, delay_s=0.0, is_live=False, describes=False):
    """The stamp and kind of each crop as it first stands, in a scene that changes a little all the time."""
    rng, found, known = np.random.default_rng(0), [], []
    asker = Asker(lambda _: time.sleep(delay_s) or np.zeros(EMBEDDING_WIDTH), NO_STATES, 1 / 3, is_live)
    for stamp_s in (np.arange(10 * seconds) / 10).tolist():
        frame, thumbnail = (
            Frame(stamp_s, stamp_s, np.zeros((240, 320, 3), "u1"), lens=LENS),
            rng.integers(100, 116, (80, 107), "u1"),
        )
        seen = [(Body(joints, np.ones(13)), np.c_[LENS.project(joints), np.ones(13)]) for joints in people_at(stamp_s)]
        asker.people_among(frame, seen, thumbnail, View())
        for crop in (
            one for one in asker.update(frame, thumbnail, describes) if not any(one.embedding is own for own in known)
        ):
            known.append(crop.embedding)
            found.append((stamp_s, crop.kind))
    return found


def phoning(x):
    joints = person(x, z=4)
    joints[WRISTS[0]] = joints[Joint.HEAD]
    return joints


def test_someone_who_only_stands_there_is_looked_at_once_unless_labels_are_described():
    assert [kind for _, kind in asked(lambda _: [person(z=4)], 20)].count("body") == 1
    assert [kind for _, kind in asked(lambda _: [person(z=4)], 20, describes=True)].count("body") >= 5


def test_a_busy_room_keeps_to_the_budget_and_a_fall_is_still_looked_at_at_once():
    def at(time_s):
        return [phoning(-1.5), phoning(-1), person(1, z=4) + (0, min(max(time_s - 30, 0), 0.8), 0)]

    looks = asked(at, 32, describes=True)
    assert {"hands", "pair"} <= {kind for _, kind in looks} and len(looks) <= SAVED_LOOKS + 32 / 3
    assert any(30.4 < stamp_s < 31.4 for stamp_s, kind in looks if kind == "body")


def test_a_replay_is_the_same_on_a_slow_machine_and_a_live_frame_never_waits():
    assert asked(lambda _: [phoning(0)], 3) == asked(lambda _: [phoning(0)], 3, delay_s=0.2)
    assert not asked(lambda _: [phoning(0)], 1, delay_s=3, is_live=True)


def test_only_the_wanted_bytes_are_downloaded_and_wrong_ones_are_not_kept(tmp_path, monkeypatch):
    content = bytes(range(200))

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            first, last = map(int, self.headers["Range"].removeprefix("bytes=").split("-"))
            self.send_response(206)
            self.end_headers()
            self.wfile.write(content[first : last + 1])

    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        part = Part("a half", "model", 50, 120, hashlib.sha256(content[50:120]).hexdigest())
        with pytest.raises(HarError, match="SHA-256"):
            replace(part, start=51).fetch(tmp_path)
        assert not list(tmp_path.iterdir()) and part.fetch(tmp_path).read_bytes() == content[50:120]
        server.shutdown()
