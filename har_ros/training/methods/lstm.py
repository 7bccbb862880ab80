"""Two recurrent layers, on skeletons or on a wearable's window."""

from har_ros.methods.parts.deep import SKELETON_TICKS, DeepExpert
from har_ros.methods.parts.layers import Layers, Tensor
from har_ros.recognition.channels import PAIR, PERSON
from har_ros.settings import PLACEMENTS


class Lstm(DeepExpert):
    method = "lstm"
    context_ticks = SKELETON_TICKS
    sources = (PERSON, PAIR, *PLACEMENTS)
    can_pretrain = True

    @staticmethod
    def forward(net: Layers, x: Tensor) -> Tensor:
        if x.ndim == 3:
            x = net.norm(DeepExpert.stem(net, x))
        else:  # a step takes in two ticks, and the change between them
            joints = x.reshape(*x.shape[:2], -1)
            x = net.conv(net.norm(net.join([joints[:, 1::2], joints[:, 1::2] - joints[:, ::2]])), 128, 1)
        for _ in range(2):
            x = net.lstm(net.dropout(x, 0.1), 96)
        return x[:, -1]


EXPERT = Lstm
