"""DeepConvLSTM: four convolutions over a wearable's window, then two recurrent layers."""

from torch import nn

from har_ros.lab.training.methods.parts.deep import DeepMethod
from har_ros.lab.training.methods.parts.layers import Recurrent, convolution, wearable_stem
from har_ros.settings import PLACEMENTS


class DeepConvLstm(DeepMethod):
    sources = PLACEMENTS
    can_pretrain = True

    def backbone(self, source: str) -> nn.Module:
        convolutions = (convolution(64, 5, stride) for stride in (1, 2, 1))
        return nn.Sequential(wearable_stem(), *convolutions, Recurrent(64, 128))


METHOD = DeepConvLstm
