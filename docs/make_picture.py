"""Draw the README's picture: the synthetic scene, with what the pipeline makes of it. Run with ./dev python."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from har_ros.observations import Bodies, Body, track_open
from har_ros.pipeline import Perception, recognise
from har_ros.recognition.recognizer import Recognizer
from har_ros.settings import Settings
from har_ros.simulation import rig
from har_ros.simulation.scene import scene_of
from har_ros.social import overlay
from har_ros.social.observer import Observer

SHOWN = ("handshake", "wave", "offer")


def main() -> None:
    recognizer, open_events, panels = Recognizer(Settings().recognizer), {}, {}
    scene = scene_of(recognizer.model)
    frames = [
        Bodies(
            time_s, time_s, [Body(joints, np.ones(13), source_id=n) for n, joints in scene.people_at(time_s).items()]
        )
        for time_s in np.arange(0, scene.duration_s, 0.1)
    ]
    for output in recognise(frames, Perception(Settings()), recognizer, Observer()):
        track_open(open_events, output.events)
        for event in output.events:
            if event.phase == "started":
                image, [seen] = rig.film([body.joints for body in output.sensed.bodies])[0], output.scenes
                panels[event.label] = overlay.draw(
                    image,
                    replace(seen.people, lens=rig.LENS),
                    overlay.Shown.of(seen),
                    open_events.values(),
                    "synthetic",
                )
    strip = np.hstack(
        [np.pad(panels[label][:, :540], ((0, 0), (0, 6), (0, 0)), constant_values=255) for label in SHOWN]
    )
    cv2.imwrite(
        str(Path(__file__).with_name("demo.png")), cv2.resize(strip, None, fx=0.7, fy=0.7, interpolation=cv2.INTER_AREA)
    )


if __name__ == "__main__":
    main()
