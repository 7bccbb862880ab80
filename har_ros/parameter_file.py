"""Read a ROS parameter file. The nodes and `har` both read it here, so that it means the same to both.

Its syntax, types and order of precedence are those of rcl, ROS's own parser. Beyond rcl, a section may leave out
the namespace or its last part, `har`, and a misspelt name is refused.
"""

import logging
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml

from har_ros.errors import HarError

NAMESPACE = "har"
OTHER_NODES = ("player", "recorder", "planner")
EVERY_NODE_HAS = ("use_sim_time", "autostart", "start_type_description_service", "qos_overrides")
NAMED_LISTS = ("areas", "image_areas")  # lists of `name: value` texts, which may be written as a mapping
WILDCARDS = ("*", "**")
TRUE, FALSE = "y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON", "n|N|no|No|NO|false|False|FALSE|off|Off|OFF"
Declared = Mapping[str, Collection[str]]  # the names of each stage's settings


class ParameterFile:
    def __init__(self, path: Path, declared: Declared) -> None:
        """Sections for the robot's other nodes are passed over."""
        self._path, self._declared = path, declared
        try:
            self._sections = {name: values for name, values in _read(path).items() if self._is_ours(name, values)}
        except OSError as error:
            raise HarError(f"cannot read the parameter file {path}: {error.strerror}") from error
        except (yaml.YAMLError, HarError, RecursionError) as error:
            raise HarError(f"{path}: {' '.join(str(error).split())}") from error
        self._robots = sorted({robot for name in self._sections if (robot := _robot_of(name)) is not None})

    def check(self, namespace: str | None) -> None:
        """Refuse a misspelt setting, and say so if the sections that name a robot all name another."""
        for name, values in self._sections.items():
            node = name.rpartition("/")[2]
            for setting in values if node not in OTHER_NODES else ():
                try:
                    check_name(setting, node, self._declared)
                except HarError as error:
                    raise HarError(f"{self._path}: {name}: {error}") from error
        if namespace and self._robots and namespace.rpartition("/")[0] not in self._robots:
            skipped = ", ".join(f"{robot}/{NAMESPACE}" for robot in self._robots)
            logging.warning("%s: its sections for %s do not apply to the nodes in %s", self._path, skipped, namespace)

    def values(self, node: str, namespace: str | None) -> dict[str, Any]:
        """For a node in `namespace`, such as /left/har. With None, for the robot that the file is written for."""
        if namespace is None and self._robots:
            if self._robots[0] and len(self._robots) > 1:
                raise HarError(
                    f"{self._path} has sections for several robots ({', '.join(self._robots)}); "
                    "pass a copy with only those of the robot that made the recording"
                )
            namespace = f"{self._robots[0]}/{NAMESPACE}"
        applying = (values for name, values in self._sections.items() if _applies(name, node, namespace))
        return {setting: value for values in applying for setting, value in values.items()}

    def _is_ours(self, name: str, values: dict[str, Any]) -> bool:
        space, _, node = name.rpartition("/")
        in_har = space.endswith(f"/{NAMESPACE}")
        known = [
            any(setting in names for names in self._declared.values())
            for setting in values
            if setting.partition(".")[0] not in EVERY_NODE_HAS
        ]
        if node in (*self._declared, *OTHER_NODES, *WILDCARDS):  # but RealSense's driver is /camera/camera
            return in_har or any(known) or not _robot_of(name) or (node in WILDCARDS and not known)
        if in_har or node == NAMESPACE or (known and all(known)):
            raise HarError(f"there is no stage {node!r}; the stages are {', '.join(self._declared)}")
        return False


def check_name(setting: str, node: str, declared: Declared) -> None:
    """`node` is a stage or a wildcard. A wildcard also reaches the robot's other nodes, which have other names."""
    names = list(declared[node]) if node in declared else [name for names in declared.values() for name in names]
    if setting in names or setting.partition(".")[0] in EVERY_NODE_HAS:
        return
    leaf = setting.rpartition(".")[2].lower()
    is_common = node not in declared and leaf.startswith("robot_")  # such as Nav2's robot_base_frame
    if not is_common and (meant := get_close_matches(leaf, [*names, *EVERY_NODE_HAS], 1, 0.8)):
        raise HarError(f"there is no setting {setting!r}; did you mean {meant[0]}?")
    if node in declared:
        raise HarError(f"there is no setting {setting!r}; this stage has {', '.join(names)}")
    logging.warning("no stage has a setting %r, so it is left to other nodes", setting)


def _robot_of(section: str) -> str | None:
    """The robot's namespace, such as /left or the empty one, unless the section fits any robot."""
    space = section.rpartition("/")[0]
    robot = re.sub(r"/\*\*?", "", space).removesuffix(f"/{NAMESPACE}")
    return robot if robot or space == f"/{NAMESPACE}" else None


def _applies(section: str, node: str, namespace: str | None) -> bool:
    if namespace is None:
        return section.rpartition("/")[2] in (node, *WILDCARDS)
    pattern = re.escape(section).replace(r"/\*\*", r"(/\w+)*").replace(r"/\*", r"/\w+")
    spaces = (namespace.rstrip("/"), namespace.rpartition("/")[0], "")
    return any(re.fullmatch(pattern, f"{space}/{node}") for space in spaces)


class _Loader(yaml.BaseLoader):
    DEFAULT_SCALAR_TAG = "untagged"  # type: ignore[misc]  # to tell `1` from `!!str 1`


def _read(path: Path) -> dict[str, dict[str, Any]]:
    """The values of each section. A repeated section adds to its first."""
    sections: dict[str, dict[str, Any]] = {}
    with path.open("rb") as file:
        documents = list(yaml.compose_all(file, _Loader))
    for document in documents:
        for name, parameters in _sections(document, ""):
            sections.setdefault(name, {}).update(_flattened(parameters, ""))
    return sections


def _sections(tree: yaml.Node, name: str) -> Iterator[tuple[str, yaml.Node]]:
    """A namespace may be written as nested keys."""
    for key, branch in _entries(tree, f"{name or 'each node'} needs its settings under `ros__parameters:`"):
        if key != "ros__parameters":
            yield from _sections(branch, f"{name}/{key.strip('/')}".rstrip("/"))
        elif name:
            yield name, branch
        else:
            raise HarError("`ros__parameters:` needs a node's name above it, such as `/**:`")


def _flattened(tree: yaml.Node, prefix: str) -> Iterator[tuple[str, Any]]:
    for key, branch in _entries(tree, "`ros__parameters:` must hold lines of `name: value`"):
        if isinstance(branch, yaml.MappingNode) and prefix + key in NAMED_LISTS:
            yield key, [f"{name}: {value}" for name, value in _flattened(branch, "")]
        elif isinstance(branch, yaml.MappingNode):
            yield from _flattened(branch, f"{prefix}{key}.")
        else:
            yield prefix + key, _value(branch)


def _entries(tree: yaml.Node, complaint: str) -> list[tuple[str, yaml.Node]]:
    if isinstance(tree, yaml.ScalarNode) and not tree.value:
        return []
    if not isinstance(tree, yaml.MappingNode):
        raise HarError(f"line {tree.start_mark.line + 1}: {complaint}")
    return [(str(key.value), branch) for key, branch in tree.value]


def _value(node: yaml.Node) -> Any:
    """Typed as by rcl, which reads numbers as C does: 3e-2 is one, 010 is 8, and 1_000 is text."""
    if isinstance(node, yaml.SequenceNode):
        return [_value(entry) for entry in node.value]
    if not isinstance(node, yaml.ScalarNode) or not (node.value or node.style):
        raise HarError(f'line {node.start_mark.line + 1}: a value is missing; write an empty one as ""')
    text = node.value
    if node.style in ("'", '"') or node.tag.endswith(":str") or "_" in text:
        return text
    if re.fullmatch(f"{TRUE}|{FALSE}", text):
        return bool(re.fullmatch(TRUE, text))
    with suppress(ValueError):
        return int(text, 8 if re.fullmatch(r"[-+]?0\d+", text) else 0)
    with suppress(ValueError):
        return float(re.sub(r"(?i)^([-+]?)\.(inf|nan)$", r"\1\2", text))
    return text
