"""Where downloads and slow results are kept."""

from pathlib import Path

import pooch


def cache_folder() -> Path:
    return Path(pooch.os_cache("har_ros"))
