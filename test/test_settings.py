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
        "`config/har.yaml`. `ros2 param set` changes all but `topics` and `fixed_frame` while the node runs.",
        'A bad value is refused by name. Write an empty list as `[""]`.',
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
