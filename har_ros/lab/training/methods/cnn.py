"""A convolutional network on a wearable's window."""

from torch import nn

from har_ros.lab.training.methods.parts.deep import DeepMethod
from har_ros.lab.training.methods.parts.layers import MeanAndLast, Pool, convolution, wearable_stem
from har_ros.settings import PLACEMENTS


class Cnn(DeepMethod):
    sources = PLACEMENTS
    can_pretrain = True

    def backbone(self, source: str) -> nn.Module:
        layers = convolution(64, 3), Pool(), convolution(96, 3), Pool(), convolution(128, 5)
        return nn.Sequential(wearable_stem(), *layers, MeanAndLast())


METHOD = Cnn
