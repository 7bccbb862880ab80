"""Humble's sqlite3 bags, which hold no definitions."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from rosbags.rosbag2 import Writer
from rosbags.typesys import get_types_from_msg
from staging import EPOCH_S

from har_ros.lab.benchmarks.bags import MESSAGES
from har_ros.recordings.bag_files import SqliteFile
from har_ros.recordings.definitions import deserialise, listed
from har_ros.recordings.field_lists import PACKAGES


@pytest.mark.parametrize("package", ["har_ros", "zed_msgs", "yolo_msgs", "hri_msgs"])
def test_the_field_lists_are_those_of_the_packages(package):
    folder = Path(__file__).parents[2]
    if package != "har_ros":
        pytest.importorskip(f"{package}.msg")
        folder = Path(pytest.importorskip("ament_index_python").get_package_share_directory(package))
    for name in PACKAGES[package]:
        kind = f"{package}/msg/{name}"
        _, fields = get_types_from_msg((folder / "msg" / f"{name}.msg").read_text(), kind)[kind]
        assert listed(package).fielddefs[kind][1] == fields


def test_a_listed_type_is_read_without_its_definition(tmp_path):
    store, kind = listed("hri_msgs"), "hri_msgs/msg/IdsList"
    with Writer(tmp_path / "bag", version=8) as bag:
        data = store.serialize_cdr(store.types[kind](MESSAGES.header(EPOCH_S), ["abcde"]), kind)
        bag.write(bag.add_connection("/humans/bodies/tracked", kind, typestore=store), 1, data)
    with closing(sqlite3.connect(path := next(tmp_path.glob("bag/*.db3")))) as database, database:
        database.execute("DROP TABLE message_definitions")
    [(channel, _, data)] = SqliteFile(path).messages(["/humans/bodies/tracked"])
    assert not channel.definition and deserialise(channel, data).ids == ["abcde"]
