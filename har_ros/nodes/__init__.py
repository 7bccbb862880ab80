"""The ROS 2 side. A node only converts messages and calls its stage."""
