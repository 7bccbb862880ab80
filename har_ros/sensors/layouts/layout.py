"""The order in which a source lists a body's joints."""

from har_ros.skeleton import Joint


class Layout:
    def __init__(self, name: str, joints: str, head: str = "head") -> None:
        """`joints` names them in order, ours as `Joint` does. `head` is the one that stands for the head."""
        names = joints.split()
        self.name, self.joint_count = name, len(names)
        self.indices = [names.index(head if joint is Joint.HEAD else joint.name.lower()) for joint in Joint]
