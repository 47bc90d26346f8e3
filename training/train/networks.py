"""The small networks. The modules that run them say what their outputs mean."""

import torch
from torch import Tensor, nn
from vision_scorer.calibration.networks import POLAR_CHANNELS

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
        with torch.autocast(features.device.type, enabled=False):
            return self.head(features.float())


def patch_net(channels: int, size_px: int, outputs: int) -> nn.Module:
    """A few numbers about one small square picture."""
    return nn.Sequential(
        _layer(channels, 16, 4, 2),
        _layer(16, 32, 4, 2),
        _Residual(32),
        _layer(32, 48, 2, 2),
        _Residual(48),
        _layer(48, 64, 2, 2),
        nn.Flatten(),
        nn.Linear(64 * (size_px // 16) ** 2, 64),
        nn.ReLU(),
        nn.Linear(64, outputs),
    )


class FinderNet(nn.Module):
    """Eight maps at a sixteenth of the input's size: the logit of a board's centre, and its pose."""

    def __init__(self) -> None:
        super().__init__()
        self.eighth = nn.Sequential(
            _layer(3, 12, 4, 2), _layer(12, 24, 4, 2), _layer(24, 40, 4, 2), _Residual(40)
        )
        self.sixteenth = nn.Sequential(_layer(40, 56, 4, 2), _Residual(56), _Residual(56))
        self.context = nn.Sequential(
            _layer(56, 72, 2, 2), *(_Residual(72) for _ in range(4)), _layer(72, 56, 1)
        )
        self.up = nn.Sequential(_Residual(56), _Residual(56))
        self.head = nn.Conv2d(56, 8, 1)
        self.double_size = nn.Upsample(scale_factor=2)
        self.head.weight.data *= 0.1
        self.head.bias = nn.Parameter(torch.tensor([-5.0, 0, 0, 0, 0, 0, 0, 0]))  # few cells hold a centre

    def forward(self, picture: Tensor) -> Tensor:
        sixteenth = self.sixteenth(self.eighth(picture))
        features = self.up(sixteenth + self.double_size(self.context(sixteenth)))
        with torch.autocast(features.device.type, enabled=False):
            return self.head(features.float())


class RingNet(nn.Module):
    """A U-Net over the unrolled board. For every other row it gives the logits of the three rings at each
    distance, and two maps whose means are the logits of being a board and of dark lines."""

    def __init__(self) -> None:
        super().__init__()
        stem = nn.Conv2d(POLAR_CHANNELS, 16, 3, (2, 1), 1, bias=False)
        self.whole = nn.Sequential(stem, nn.BatchNorm2d(16), nn.ReLU(inplace=True))
        self.half_size = nn.Sequential(_layer(16, 32, 4, 2), _Residual(32))
        self.quarter = nn.Sequential(_layer(32, 48, 2, 2), _Residual(48))
        self.eighth = nn.Sequential(
            _layer(48, 64, 2, 2), *(_Residual(64) for _ in range(4)), _layer(64, 48, 1)
        )
        self.up_quarter = nn.Sequential(_Residual(48), _layer(48, 32, 1))
        self.up_half = nn.Sequential(_Residual(32), _layer(32, 16, 1))
        self.up_whole = _Residual(16)
        self.head = nn.Conv2d(16, 5, 1)
        self.double_size = nn.Upsample(scale_factor=2)

    def forward(self, unrolled: Tensor) -> Tensor:
        whole = self.whole(unrolled)
        half = self.half_size(whole)
        quarter = self.quarter(half)
        quarter = self.up_quarter(quarter + self.double_size(self.eighth(quarter)))
        half = self.up_half(half + self.double_size(quarter))
        features = self.up_whole(whole + self.double_size(half))
        with torch.autocast(features.device.type, enabled=False):
            return self.head(features.float())
