"""Prepare a node's command line for rclpy."""

import re
from collections.abc import Collection
from pathlib import Path

from har_ros.bringup.graph import parameter_arguments
from har_ros.parameter_file import NAMESPACE, ParameterFile, check_name
from har_ros.settings import SETTING_NAMES

PLAIN_NAME = re.compile(r"[a-z]\w*", re.ASCII)  # as all of ours are; `-p` cannot spell every name


def with_files_read(arguments: list[str], nodes: Collection[str]) -> list[str]:
    """Each `--params-file` becomes the `-p` arguments that it holds for `nodes`.

    Left to itself, rcl passes over misspelt names, and lets a file win over an argument that comes after it.
    """
    remapped = {name: value for name, _, value in (word.partition(":=") for word in reversed(arguments))}
    namespace = remapped.get("__ns", f"/{NAMESPACE}")
    names = {node: remapped.get("__node") or remapped.get("__name") or node for node in nodes}
    declared = SETTING_NAMES | {name: SETTING_NAMES.get(node, ()) for node, name in names.items() if name != node}
    has_stages = bool(SETTING_NAMES.keys() & nodes)
    prepared, words = [], iter(arguments)
    for word in words:
        if word == "--params-file":
            file = ParameterFile(Path(next(words, "")), declared)
            if has_stages:
                file.check(namespace)
            for node, name in names.items():
                # A wildcard's value for another stage in this process would undo that stage's own.
                others = {setting for stage in SETTING_NAMES.keys() - {node} for setting in SETTING_NAMES[stage]}
                values = file.values(name, namespace).items()
                prepared += parameter_arguments(
                    {key: value for key, value in values if key not in others and PLAIN_NAME.fullmatch(key)}
                )
        else:
            if has_stages and prepared[-1:] in (["-p"], ["--param"]):
                check_name(word.partition(":=")[0].rpartition(":")[2], "**", declared)
            prepared.append(word)
    return prepared
