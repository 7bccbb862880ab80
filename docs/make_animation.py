"""Make the README's animation, of one of the everyday video's visitors: ./dev python docs/make_animation.py DATA"""

import sys
from pathlib import Path

import cv2

from har_ros.lab.datasets import check_videos
from har_ros.observations import track_open
from har_ros.pipeline import Perception, recognise
from har_ros.recognition.recognizer import Recognizer
from har_ros.recordings.video import Video
from har_ros.settings import Settings
from har_ros.social import overlay
from har_ros.social.observer import Observer

EVERY, FRAME_MS, SHRUNK, QUALITY = 2, 200, 0.75, 80


def main() -> None:
    (start_s, end_s), open_events, images = check_videos.VISITS_S[3], {}, []
    frames = (one for one in Video(check_videos.visitors(Path(sys.argv[1]))) if start_s <= one.stamp_s < end_s)
    for output in recognise(frames, Perception(Settings()), Recognizer(Settings().recognizer), Observer()):
        track_open(open_events, output.events)
        for scene in output.scenes:
            canvas, clock = overlay.canvas_for(output.sensed.colour), f"{scene.people.stamp_s:.1f} s"
            image = overlay.draw(canvas, scene.people, overlay.Shown.of(scene), open_events.values(), clock)
            images.append(cv2.resize(image, None, fx=SHRUNK, fy=SHRUNK, interpolation=cv2.INTER_AREA))
    animation = cv2.Animation()
    animation.frames, animation.durations = images[::EVERY], [FRAME_MS] * len(images[::EVERY])
    cv2.imwriteanimation(str(Path(__file__).with_name("visitor.webp")), animation, [cv2.IMWRITE_WEBP_QUALITY, QUALITY])


if __name__ == "__main__":
    main()
