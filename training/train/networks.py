"""The two small networks. `vision_scorer.discs.detector` and `.hole` say what their outputs mean."""

import torch
from torch import Tensor, nn

from vision_scorer.discs.top_down import CHANNELS


def _layer(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, size, stride, (size - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class _Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.layer = _layer(width, width)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.layer(features)


class DiscNet(nn.Module):
    """A U-Net with five maps at a quarter of the input's size: centre, x, y, log radius and hidden."""

    def __init__(self) -> None:
        super().__init__()
        self.quarter = nn.Sequential(_layer(CHANNELS, 16, 4, 2), _layer(16, 32, 4, 2), _Residual(32))
        self.eighth = nn.Sequential(_layer(32, 64, 2, 2), _Residual(64))
        self.sixteenth = nn.Sequential(_layer(64, 64, 2, 2), _Residual(64), _Residual(64), _Residual(64))
        self.up_eighth = nn.Sequential(_Residual(64), _layer(64, 32, 1))
        self.up_quarter = nn.Sequential(_Residual(32), _layer(32, 32))
        self.head = nn.Conv2d(32, 5, 1)
        self.double_size = nn.Upsample(scale_factor=2)
        self.head.weight.data *= 0.1
        self.head.bias = nn.Parameter(torch.tensor([-4.0, 0, 0, 0, -3.0]))  # most of a board is bare

    def forward(self, picture: Tensor) -> Tensor:
        quarter = self.quarter(picture)
        eighth = self.eighth(quarter)
        eighth = self.up_eighth(eighth + self.double_size(self.sixteenth(eighth)))
        features = self.up_quarter(quarter + self.double_size(eighth))
        with torch.autocast("cpu", enabled=False):
            return self.head(features.float())


def hole_net() -> nn.Module:
    """A classifier with four outputs: the logit of a sunk disc, and the hole's x, y and log radius."""
    return nn.Sequential(
        _layer(CHANNELS, 16, 4, 2),
        _layer(16, 32, 4, 2),
        _Residual(32),
        _layer(32, 48, 2, 2),
        _Residual(48),
        _layer(48, 64, 2, 2),
        nn.Flatten(),
        nn.Linear(64 * 4 * 4, 64),
        nn.ReLU(),
        nn.Linear(64, 4),
    )
