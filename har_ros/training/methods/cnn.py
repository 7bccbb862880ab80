"""A convolutional network on a wearable's window."""

from har_ros.methods.parts.deep import WEARABLE_TICKS, DeepExpert
from har_ros.methods.parts.layers import Layers, Tensor
from har_ros.settings import PLACEMENTS


class Cnn(DeepExpert):
    method = "cnn"
    context_ticks = WEARABLE_TICKS
    sources = PLACEMENTS
    can_pretrain = True

    @staticmethod
    def forward(net: Layers, x: Tensor) -> Tensor:
        x = net.conv(DeepExpert.stem(net, x), 64, 3)
        x = net.conv(net.pool(x), 96, 3)
        x = net.conv(net.pool(x), 128, 5)
        return net.join([x.mean(1), x[:, -1]])


EXPERT = Cnn
