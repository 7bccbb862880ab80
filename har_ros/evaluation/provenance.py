"""What a page says of how its events were made."""

import hashlib
from importlib import metadata
from pathlib import Path
from xml.etree import ElementTree

from har_ros.models.model import MANIFEST, SHIPPED
from har_ros.settings import Settings


def version() -> str:
    """A checkout and colcon's install have package.xml nearby, and pip keeps the version itself."""
    package = Path(__file__).resolve().parents[1]
    nearby = (package.parent / "package.xml", *(one / "share" / "har_ros" / "package.xml" for one in package.parents))
    path = next((one for one in nearby if one.is_file()), None)
    return (path and ElementTree.parse(path).findtext("version")) or metadata.version("har_ros")


def about(settings: Settings) -> dict[str, str]:
    named, defaults = settings.recognizer.model, vars(Settings())
    digest = hashlib.sha256(((Path(named).expanduser() if named else SHIPPED) / MANIFEST).read_bytes()).hexdigest()
    changed = [
        f"{stage}.{name} = {value}"
        for stage, section in vars(settings).items()
        for name, value in vars(section).items()
        if value != getattr(defaults[stage], name) and name != "model"
    ]
    return {
        "Version": f"har_ros {version()}",
        "Model": f"{named or 'the shipped one'} (manifest {digest[:12]})",
        "Settings": f"{', '.join(changed)}; the rest are the defaults" if changed else "the defaults",
    }
