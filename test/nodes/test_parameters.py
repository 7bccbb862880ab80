"""Parameter files, held against rcl's own parser."""

import pytest
import rclpy

from har_ros.errors import HarError
from har_ros.nodes.arguments import with_files_read
from har_ros.parameter_file import ParameterFile
from har_ros.settings import SETTING_NAMES

SCALARS = "3e-2 1E3 +1 -.5 1. 010 08 0x1F 1_000 1:30 .inf y No off oN ~ null 2020-01-01 '1' \"on\" '' é a=1".split()  # noqa: SIM905
VALUES = [*SCALARS, "!!str 1", "[a, 'b c']", "['']", "[1, 2]"]
SECTIONS = """
/**: {@: {a: 1, b: 1, c: 1, d: 1}}
/left/har/tracker: {@: {a: 2, b: 2}}
/right/har/tracker: {@: {a: 3, c: 3}}
left: {har: {tracker: {@: {e: 4}}, imu: {@: {e: 5}}}}
/**/tracker: {@: {b: 6}}
/**: {@: {a: 7, d: 7}}
/*/har/*: {@: {f: 8}}
"""


@pytest.fixture
def parsed(probe):
    def parse(arguments):
        node = rclpy.create_node(
            "tracker",
            namespace="/left/har",
            context=probe.node.context,
            cli_args=arguments,
            automatically_declare_parameters_from_overrides=True,
        )
        values = {name: one.value for name, one in node.get_parameters_by_prefix("").items() if "_" not in name}
        node.destroy_node()
        return values

    return parse


def written(tmp_path, text):
    (path := tmp_path / "params.yaml").write_text(text.replace("@", "ros__parameters"), encoding="utf-8")
    return path


@pytest.mark.parametrize(
    "text",
    [SECTIONS, "/**:\n  @:\n" + "".join(f"    v{n}: {value}\n" for n, value in enumerate(VALUES))],
    ids=["sections", "values"],
)
def test_a_file_is_read_as_rcl_reads_it_and_reaches_the_node_unchanged(parsed, tmp_path, text):
    arguments = ["--ros-args", "--params-file", str(path := written(tmp_path, text)), "-r", "__ns:=/left/har"]
    ours = ParameterFile(path, {"tracker": "abcdef", "imu": "e"}).values("tracker", "/left/har")
    assert len(ours) >= 6 and repr(sorted(ours.items())) == repr(sorted(parsed(arguments).items()))
    if text != SECTIONS:
        assert parsed(with_files_read(arguments, ["tracker"])) == ours


def test_an_argument_wins_over_the_file_and_a_misspelt_one_is_refused(parsed, tmp_path):
    path = written(tmp_path, "/**: {@: {gate: 2}}\n/tracker: {@: {gate: 3}}")
    arguments = ["--ros-args", "--params-file", str(path)]
    assert ParameterFile(path, SETTING_NAMES).values("tracker", None) == {"gate": 3}
    assert parsed(with_files_read(arguments, list(SETTING_NAMES))) == {"gate": 3}
    assert parsed(with_files_read([*arguments, "-p", "gate:=4"], ["tracker"])) == {"gate": 4}
    with pytest.raises(HarError, match="did you mean gate"):
        with_files_read(["--ros-args", "-p", "gates:=4"], ["tracker"])
