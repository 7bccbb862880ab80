"""`har run`."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from har_ros.cli import options
from har_ros.errors import HarError


def run(
    source: Annotated[Path, Argument(metavar="INPUT", help="A bag (folder, .mcap, .db3, .bag) or a video.")],
    events: Annotated[Path | None, Option(help="Write the events here, one JSON object a line.")] = None,
    video: Annotated[
        Path | None, Option(help="Write a video with skeletons, ids, labels and the labels' clock.")
    ] = None,
    labels: Annotated[Path | None, Option(help="Write a draft labels CSV, to correct for `har train`.")] = None,
    model: options.ModelFolder = None,
    params: options.Params = None,
    pose: options.Pose = "",
    max_rate: options.MaxRate = None,
    colour_topic: options.ColourTopic = "",
    depth_topic: options.DepthTopic = "",
    info_topic: options.InfoTopic = "",
    markers_topic: options.MarkersTopic = "",
    imu_topic: options.ImuTopics = None,
    imu_placement: options.ImuPlacements = None,
) -> None:
    """Recognise activities in a recording, and print each event."""
    from har_ros.output import whole_file
    from har_ros.progress import progress, say
    from har_ros.recognition.recognizer import Recognizer
    from har_ros.recordings.annotated_video import AnnotatedVideo
    from har_ros.recordings.events_file import draft_spans, event_line, write_events
    from har_ros.recordings.labels import write_labels
    from har_ros.recordings.recording import labels_path, open_recording

    topics = (colour_topic, depth_topic, info_topic, markers_topic)
    reading = options.reading_from(params, topics, (imu_topic, imu_placement), model, pose, max_rate)
    options.refuse_clashes([events, video], [source, params, labels, labels_path(source)])
    if labels and labels.exists():
        raise HarError(f"{labels} exists and may hold your corrections, so it is not replaced; choose another name")
    with ExitStack() as stack:
        recording = stack.enter_context(open_recording(source, reading))
        drafts = {path: stack.enter_context(whole_file(path)) for path in (events, video, labels) if path}
        film = AnnotatedVideo(drafts[video], recording.start_s) if video else None
        recognizer, found = Recognizer(reading.settings.recognizer), []
        with progress(source.name) as advance:
            for output, closed in recording.recognise(recognizer, advance):
                found += closed
                for event in closed:
                    print(event_line(event), flush=True)
                if film:
                    film.add(output)
        if film:
            film.close()
        if events:
            write_events(drafts[events], found)
        if labels:
            write_labels(drafts[labels], draft_spans(found))
    withdrawn = sum(event.phase == "withdrawn" for event in found)
    summary = f"events in {recording.duration_s:.1f} s: {len(found) - withdrawn} ended, {withdrawn} withdrawn"
    say("\n".join([*recording.warnings(), summary]))
