"""Load an exported ONNX file back into its network, to fine-tune it, and average it with the result."""

from pathlib import Path

import onnx
import torch
from torch import Tensor, nn


@torch.no_grad()
def load_exported(network: nn.Module, path: Path, batch: Tensor) -> None:
    """Give `network` the weights in `path`, so that it gives the same outputs for the inputs `batch`.

    Export folds each batch normalisation into its convolution. It is restored from the statistics of `batch`.
    The network must run its layers in the order in which it declares them.
    """
    graph = onnx.load(path).graph
    arrays = {saved.name: torch.tensor(onnx.numpy_helper.to_array(saved)) for saved in graph.initializer}
    nodes = [node for node in graph.node if node.op_type in ("Conv", "Gemm")]
    layers = [layer for layer in network.modules() if isinstance(layer, nn.Conv2d | nn.Linear)]
    norms = (layer for layer in network.modules() if isinstance(layer, nn.BatchNorm2d))
    hooks = []
    for layer, node in zip(layers, nodes, strict=True):
        layer.weight.copy_(arrays[node.input[1]])
        if layer.bias is None:
            norm = next(norms)
            hooks.append(norm.register_forward_pre_hook(_cancel_normalisation))
            norm.bias.copy_(arrays[node.input[2]])
        else:
            layer.bias.copy_(arrays[node.input[2]])
    network.train()(batch)
    for hook in hooks:
        hook.remove()


def average_exported(path: Path, start: onnx.ModelProto, start_share: float) -> None:
    """Move the weights in `path` part of the way back to those of `start`, which they were fine-tuned from.

    The average keeps what was new, and forgets less of what carried over to real photos.
    """
    model = onnx.load(path)
    for tuned, before in zip(model.graph.initializer, start.graph.initializer, strict=True):
        new, old = onnx.numpy_helper.to_array(tuned), onnx.numpy_helper.to_array(before)
        tuned.CopyFrom(onnx.numpy_helper.from_array(new + (old - new) * start_share, tuned.name))
    onnx.save(model, path)


def _cancel_normalisation(norm: nn.BatchNorm2d, inputs: tuple[Tensor]) -> None:
    """Set the scale and shift of `norm` so that it only adds its bias to this input."""
    variance, mean = torch.var_mean(inputs[0], (0, 2, 3), correction=0)
    norm.weight.copy_((variance + norm.eps).sqrt())
    norm.bias.add_(mean)
