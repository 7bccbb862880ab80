"""The environment variables that the nodes run with."""

import os
from pathlib import Path

from ament_index_python.packages import get_package_prefix

PREFIX = Path(get_package_prefix("har_ros"))
CONFIG = PREFIX / "share" / "har_ros" / "config"
PROFILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")  # until Jazzy, and after
SEND_IMAGES = ("driver", "player", "camera", "recognizer", "stages")
KEEP_TO_LOCALHOST = ("", "rmw_fastrtps_cpp", "rmw_fastrtps_dynamic_cpp", "rmw_cyclonedds_cpp")


def for_executable(name: str) -> dict[str, str]:
    """What the user has set wins."""
    # Two cores cannot feed a thread pool in each node.
    variables = {pool: os.environ.get(pool, "1") for pool in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")}
    # Only a sender needs the profile's large buffer, and one for each node would not fit Docker's /dev/shm.
    if name in SEND_IMAGES and not any(map(os.environ.get, PROFILE_VARIABLES)):
        # Never both: Kilted would load the file twice. Distributions are named in alphabetical order.
        variables[PROFILE_VARIABLES[os.environ.get("ROS_DISTRO", "") >= "kilted"]] = str(CONFIG / "fastdds.xml")
    return variables


def local_only() -> dict[str, str]:
    """Keeps the traffic on this machine."""
    variables = {"ROS_STATIC_PEERS": "", "ROS_DISCOVERY_SERVER": "", "CYCLONEDDS_URI": ""}
    if os.environ.get("RMW_IMPLEMENTATION", "") not in KEEP_TO_LOCALHOST:  # Zenoh goes wherever its router leads
        variables["RMW_IMPLEMENTATION"] = "rmw_fastrtps_cpp"
    if os.environ.get("ROS_DISTRO") == "humble":
        return variables | {"ROS_LOCALHOST_ONLY": "1"}
    return variables | {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
