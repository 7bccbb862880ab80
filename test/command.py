"""Run `har` as a user would."""

import subprocess
import sys

# With these blocked, the commands are shown to need neither ROS nor PyTorch.
HAR = """
import sys

class Blocker:
    def find_spec(self, name, *_):
        if name in ("rclpy", "torch"):
            raise ModuleNotFoundError(name)

sys.meta_path.insert(0, Blocker())
from har_ros.cli.main import main
main()
"""


def har(*arguments, ok=True, **options):
    result = subprocess.run(
        [sys.executable, "-c", HAR, *map(str, arguments)], capture_output=True, text=True, check=False, **options
    )
    assert (result.returncode == 0) == ok, result.stderr
    return result.stdout if ok else result.stderr
