"""The library and the `har` command, without ROS. `colcon build` uses CMakeLists.txt instead."""

from pathlib import Path
from xml.etree import ElementTree

from setuptools import find_packages, setup

ROOT = Path(__file__).parent
PACKAGE = ElementTree.parse(ROOT / "package.xml")

setup(
    name="har_ros",
    version=PACKAGE.findtext("version"),
    description=PACKAGE.findtext("description"),
    license=PACKAGE.findtext("license"),
    python_requires=">=3.10",
    packages=[*find_packages(include=["har_ros*"]), "har_ros.definitions"],
    package_dir={"har_ros.definitions": "msg"},
    package_data={
        "har_ros": ["py.typed", "models/*/*", "vision/*.onnx", "vision/*.npz"],
        "har_ros.definitions": ["*.msg"],
    },
    install_requires=ROOT.joinpath("requirements", "library.txt").read_text(encoding="utf-8").splitlines(),
    extras_require={
        "deep": ["torch>=2.4"],
        "tracking-benchmark": ["motmetrics>=1.4"],
        "strangers-benchmark": ["upc-pymotion>=0.3"],
    },
    entry_points={"console_scripts": ["har = har_ros.cli.main:main"]},
)
