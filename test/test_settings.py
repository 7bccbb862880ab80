from dataclasses import fields
from pathlib import Path

import pytest

from har_ros.errors import HarError
from har_ros.settings import Settings

ROOT = Path(__file__).parents[1]


def reference_page():
    lines = [
        "# Settings",
        "",
        "Each is a ROS parameter of its node, and a key in a `params_file` or `--params` file such as",
        "`config/har.yaml`. `ros2 param set` changes all but `topics`, `fixed_frame` and `alarms_file`",
        'while the node runs. A bad value is refused by name. Write an empty list as `[""]`.',
        "",
        "## Parameter files",
        "",
        "A file means the same to the nodes and to `har`. Its syntax is that of ROS 2.",
        "",
        "| In the file | Meaning |",
        "|---|---|",
        "| `/**/tracker`, `/tracker` or `tracker` | The tracker, in any namespace |",
        "| `/har/tracker`, `/left/har/tracker`, or the same as nested keys | The tracker of that robot only |",
        "| `/**`, `/left/**` | Each setting goes to its stage. A name that resembles no setting is passed over, "
        "with a warning |",
        "| Several sections for one node | The later one wins; a repeated section adds to its first. "
        "Launch arguments and options win over all |",
        "| Another node's section | Passed over |",
        "| A misspelt setting or stage | Refused, and the node does not start |",
        "",
        "`har` takes the sections of the robot that the file names. It refuses a file for several robots, unless one",
        "of them has no namespace.",
        "",
        "<!-- Written by `./dev python test/test_settings.py` from har_ros/settings.py. -->",
    ]
    for stage in fields(Settings):
        lines += ["", f"## {stage.name}", "", "| Name | Default | Range | Effect |", "|---|---|---|---|"]
        for one in fields(getattr(Settings(), stage.name)):
            default = ", ".join(one.default) if isinstance(one.default, tuple) else one.default
            limits = f"{one.metadata['low']} to {one.metadata['high']}" if isinstance(default, int | float) else ""
            lines.append(
                f"| `{one.name}` | {default if default != '' else 'empty'} | {limits} | {one.metadata['doc']} |"
            )
    return "\n".join(lines) + "\n"


def test_the_reference_page_and_the_example_file_are_up_to_date():
    assert (ROOT / "docs" / "settings.md").read_text() == reference_page()
    assert Settings.read(ROOT / "config" / "har.yaml") == Settings()


def test_a_wildcard_section_reaches_the_stage_of_each_setting(tmp_path):
    (tmp_path / "all.yaml").write_text("/**: {ros__parameters: {gate: 3, pose: none, use_sim_time: true}}")
    settings = Settings.read(tmp_path / "all.yaml")
    assert (settings.tracker.gate, settings.body.pose) == (3, "none")


def read(tmp_path, text, namespace=None):
    (tmp_path / "params.yaml").write_text(text.replace("@", "ros__parameters"))
    return Settings.read(tmp_path / "params.yaml", namespace)


@pytest.mark.parametrize(
    "text",
    [
        "/**/tracker: {@: {gate: 3, lost_s: 0.06}}",
        "tracker: {@: {gate: 3e0, lost_s: 6e-2}}",
        "har: {tracker: {@: {gate: 0x3, lost_s: .06}}}",
        "/robot:\n  har:\n    tracker: {@: {gate: 3., lost_s: 0.06}}\n    imu:\n      @:\n",
        "/**/tracker: {@: {gate: 3, lost_s: 1}}\n/**/tracker: {@: {lost_s: 0.06}}",
        "/**: {@: {gate: 3}}\n---\n/*/har/tracker: {@: {lost_s: 0.06}}",
        "/har/tracker: {@: {gate: 3, lost_s: 0.06, qos_overrides: {/tf: {depth: 1}}, autostart: true}}",
        "/**: {@: {gate: 3, lost_s: 0.06, robot_name: x}}\namcl: {@: {model: a, alpha: 1}}\n"
        "/camera/camera: {@: {enable_sync: true}}\n/har/player: {@: {rate: 2.0}}",
    ],
)
def test_each_way_to_write_a_parameter_file_gives_the_same_settings(tmp_path, text):
    assert read(tmp_path, text) == Settings().changed("tracker", {"gate": 3, "lost_s": 0.06})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("/**/recognizer: {@: {enabled_label: [wave]}}", "did you mean enabled_labels"),
        ("/**: {@: {start_beleif: 0.8}}", "did you mean start_belief"),
        ("/**: {@: {tracker: {gate: 3}}}", "did you mean gate"),
        ("/**/camera: {@: {gate: 3}}", "this stage has max_side_px"),
        ("/**/recogniser: {@: {start_belief: 0.8}}", "no stage 'recogniser'"),
        ("/**/tracker: {gate: 3}", "under `ros__parameters:`"),
        ("/**/tracker: {ros_parameters: {gate: 3}}", "under `ros__parameters:`"),
        ("/**/tracker:\n  @:\n    gate:\n", "line 3: a value is missing"),
        ("/**/tracker: {@: {gate: '3'}}", "gate must be a number"),
        ("/left/har/tracker: {@: {gate: 3}}\n/right/har/tracker: {@: {gate: 4}}", "/left, /right"),
    ],
)
def test_a_parameter_file_that_would_be_misread_is_refused(tmp_path, text, cause):
    with pytest.raises(HarError, match=cause):
        read(tmp_path, text)


def test_each_robot_takes_its_own_sections(tmp_path, caplog):
    text = "/**: {@: {gate: 2}}\n/left/har/tracker: {@: {gate: 3}}\n/right/**: {@: {gate: 4}}"
    gates = [read(tmp_path, text, f"{robot}/har").tracker.gate for robot in ("/left", "/right", "")]
    assert gates == [3, 4, 2] and len(caplog.messages) == 1 and "do not apply to the nodes in /har" in caplog.text


def test_no_two_stages_share_a_name():
    names = [one.name for stage in vars(Settings()).values() for one in fields(stage)]
    assert len(names) == len(set(names))


@pytest.mark.parametrize(
    ("stage", "name", "value"),
    [
        ("tracker", "gate", "wide"),
        ("tracker", "gate", True),
        ("tracker", "gate", float("nan")),
        ("camera", "max_side_px", 320.5),
        ("imu", "placements", ["nose"]),
        ("imu", "wearers", ["ann", "bo"]),
    ],
)
def test_a_bad_value_is_refused_by_name(stage, name, value):
    with pytest.raises(HarError, match=name):
        Settings().changed(stage, {name: value})


if __name__ == "__main__":
    (ROOT / "docs" / "settings.md").write_text(reference_page())
