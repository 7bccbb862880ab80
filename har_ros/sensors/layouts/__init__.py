"""A table for each skeleton layout that is understood. Each has its own number of joints."""

from har_ros.sensors.layouts.azure26 import AZURE26
from har_ros.sensors.layouts.azure32 import AZURE32
from har_ros.sensors.layouts.coco17 import COCO17
from har_ros.sensors.layouts.layout import Layout
from har_ros.sensors.layouts.openpose18 import OPENPOSE18
from har_ros.sensors.layouts.zed34 import ZED34
from har_ros.sensors.layouts.zed38 import ZED38
from har_ros.skeleton import Joint

__all__ = ["AZURE32", "COCO17", "LAYOUTS", "OPENPOSE18", "ZED34", "ZED38", "Layout"]

HAR13 = Layout("har13", " ".join(joint.name.lower() for joint in Joint))  # our own, as in Body.msg
LAYOUTS = {layout.name: layout for layout in (AZURE32, AZURE26, ZED34, ZED38, OPENPOSE18, COCO17, HAR13)}
