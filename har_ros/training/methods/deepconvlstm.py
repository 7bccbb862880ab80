"""DeepConvLSTM: four convolutions over a wearable's window, then two recurrent layers."""

from har_ros.methods.parts.deep import WEARABLE_TICKS, DeepExpert
from har_ros.methods.parts.layers import Layers, Tensor
from har_ros.settings import PLACEMENTS


class DeepConvLstm(DeepExpert):
    method = "deepconvlstm"
    context_ticks = WEARABLE_TICKS
    sources = PLACEMENTS
    can_pretrain = True

    @staticmethod
    def forward(net: Layers, x: Tensor) -> Tensor:
        x = DeepExpert.stem(net, x)
        for stride in (1, 2, 1):
            x = net.conv(x, 64, 5, stride)
        for _ in range(2):
            x = net.lstm(net.dropout(x, 0.1), 128)
        return x[:, -1]


EXPERT = DeepConvLstm
