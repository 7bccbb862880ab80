"""`har run`."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from har_ros.cli import options
from har_ros.cli.inputs import InputOptions, with_input_options


@with_input_options
def run(
    given: InputOptions,
    source: Annotated[
        Path,
        Argument(
            metavar="INPUT", help="A bag (folder, .mcap, .db3, .bag), a video, or a CSV of a wearable or of switches."
        ),
    ],
    events: Annotated[Path | None, Option(help="Write the events here, one JSON object a line.")] = None,
    video: Annotated[
        Path | None, Option(help="Write a video with skeletons, ids, labels and the labels' clock.")
    ] = None,
    labels: Annotated[Path | None, Option(help="Write a draft labels CSV, to correct for `har train`.")] = None,
    people: Annotated[Path | None, Option(help="Write who is where, one JSON object a frame.")] = None,
    beliefs: Annotated[
        Path | None, Option(help="Write each subject's probabilities, by expert, one JSON object a tick.")
    ] = None,
    bag: Annotated[
        Path | None, Option(help="Write our topics, for Foxglove and RViz: a bag folder, or one .mcap file.")
    ] = None,
    overwrite: options.Overwrite = False,
    model: options.ModelFolder = None,
    pose: options.Pose = "",
    max_rate: options.MaxRate = None,
) -> None:
    """Recognise activities in a recording, and print each event."""
    from har_ros.api import replay
    from har_ros.output import whole_file, writing
    from har_ros.progress import progress, say
    from har_ros.recognition.recognizer import Recognizer
    from har_ros.recordings.annotated_video import AnnotatedVideo, is_annotated_video
    from har_ros.recordings.beliefs_file import belief_line, is_beliefs_file
    from har_ros.recordings.events_file import draft_spans, event_line, is_events_file, write_events
    from har_ros.recordings.labels import write_labels
    from har_ros.recordings.output_bag import output_bag
    from har_ros.recordings.people_file import is_people_file, people_line
    from har_ros.recordings.recording import labels_path, open_recording

    reading = given.reading(model, pose, max_rate)
    reading.csv.check([source])
    inputs = [source, given.params, *reading.csv.second_files(source).values()]
    options.refuse_clashes([labels], inputs)
    options.refuse_clashes([events, video, people, beliefs, bag], [*inputs, labels, labels_path(source)])
    # A draft of labels is made to be corrected, so none is ever taken for ours.
    is_ours = {
        events: is_events_file,
        video: is_annotated_video,
        people: is_people_file,
        beliefs: is_beliefs_file,
        labels: lambda _: False,
    }
    with ExitStack() as stack:
        drafts = {
            path: stack.enter_context(whole_file(path, Path.exists if overwrite else may_replace))
            for path, may_replace in is_ours.items()
            if path
        }
        recording = stack.enter_context(open_recording(source, reading))
        recognizer = Recognizer(reading.settings.recognizer)
        recognizer.explains = bool(beliefs)
        written = stack.enter_context(output_bag(bag, recording, recognizer, overwrite)) if bag else None
        annotated = AnnotatedVideo(drafts[video], recording.start_s) if video else None
        found = []

        def append(path: Path, lines: list[str]) -> None:
            if lines:
                with writing(path), drafts[path].open("a", encoding="utf-8") as file:
                    file.writelines(lines)

        with progress(source.name) as advance:
            for step in replay(recording, recognizer, advance, with_frames=bool(people or video or bag)):
                found += step.closed
                for event in step.closed:
                    print(event_line(event), flush=True)
                if video and annotated:
                    with writing(video):
                        annotated.add(step.output)
                if written:
                    written.add(step.output)
                if people:
                    append(people, list(map(people_line, step.frames)))
                if beliefs:
                    append(beliefs, list(map(belief_line, step.beliefs)))
        if video and annotated:
            with writing(video):
                annotated.close()
        for path in filter(None, (people, beliefs)):
            drafts[path].touch()  # a wearable alone gives no frames
        if events:
            with writing(events):
                write_events(drafts[events], found, recording.start_s)
        if labels:
            with writing(labels):
                write_labels(drafts[labels], draft_spans(found))
    withdrawn = sum(event.phase == "withdrawn" for event in found)
    summary = f"events in {recording.duration_s:.1f} s: {len(found) - withdrawn} ended, {withdrawn} withdrawn"
    say("\n".join([*recording.warnings(), summary]))
