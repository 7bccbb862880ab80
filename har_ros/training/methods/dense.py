"""A dense network on a wearable's window."""

from har_ros.methods.parts.deep import WEARABLE_TICKS, DeepExpert
from har_ros.methods.parts.layers import Layers, Tensor
from har_ros.settings import PLACEMENTS


class Dense(DeepExpert):
    method = "dense"
    context_ticks = WEARABLE_TICKS
    sources = PLACEMENTS
    can_pretrain = True

    @staticmethod
    def forward(net: Layers, x: Tensor) -> Tensor:
        x = DeepExpert.stem(net, x)
        x = net.join([x.reshape(len(x), -1), x.mean(1)])
        for width in (256, 128):
            x = net.relu(net.norm(net.dense(net.dropout(x, 0.2), width)))
        return x


EXPERT = Dense
