"""Train a PyTorch network, and export it for the robot."""

import io
import warnings
from collections.abc import Callable, Iterable
from typing import TypeVar

import onnx
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader

from har_ros.lab.training.method import Progress
from har_ros.skeleton import Array

T = TypeVar("T")
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
# Three times as quick where the processor has it, and far slower where it has not.
HAS_BFLOAT16 = DEVICE == "cuda" or torch.ops.mkldnn._is_mkldnn_bf16_supported()
WEIGHT_DECAY = 0.05
OPSET = 17


def tensor(values: Array) -> Tensor:
    return torch.as_tensor(values, dtype=torch.float32, device=DEVICE).nan_to_num()


def to_array(values: Tensor) -> Array:
    return values.detach().float().cpu().numpy()


def any_of_loss(logits: Tensor, targets: Array, smoothing: float) -> Tensor:
    """Cross-entropy for (..., labels) boolean `targets`, any of which is right."""
    logs = logits.float().log_softmax(-1)
    right = (logs - 1e4 * tensor(~targets)).logsumexp(-1)
    return -(1 - smoothing) * right.mean() - smoothing * logs.mean()


def optimise(network: nn.Module, losses: Iterable[Tensor], steps: int, rate: float, progress: Progress) -> None:
    """`losses` computes each of the `steps` only when it is asked for."""
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=steps, pct_start=0.1)
    network.train()
    for step, loss in enumerate(losses):
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        progress((step + 1) / steps)
    network.eval()


def drawn_ahead(draw: Callable[[int], T], steps: range, workers: int) -> Iterable[T]:
    """`draw(step)` for each step, in this many other processes, which inherit the training set."""
    context = "fork" if workers else None
    return DataLoader(steps, None, num_workers=workers, collate_fn=draw, multiprocessing_context=context)


def export(network: nn.Module, inputs: Array, halved: bool = False) -> bytes:
    """As ONNX, for one of the (N, ...) `inputs` at a time. `halved` stores its matrices in 16 bits."""
    with warnings.catch_warnings(), io.BytesIO() as file:
        # The tracing exporter warns that it fixes shapes, as is wanted, and that it has a successor, which is slower.
        warnings.simplefilter("ignore")
        example = (tensor(inputs[:1]).cpu(),)
        torch.onnx.export(network.cpu().eval(), example, file, opset_version=OPSET, dynamo=False)
        model = onnx.load_from_string(file.getvalue())
    for weights in [one for one in model.graph.initializer if halved and len(one.dims) == 2]:
        values, name = onnx.numpy_helper.to_array(weights), weights.name
        weights.CopyFrom(onnx.numpy_helper.from_array(values.astype("float16"), f"{name}.half"))
        model.graph.node.insert(0, onnx.helper.make_node("Cast", [weights.name], [name], to=onnx.TensorProto.FLOAT))
    onnx.checker.check_model(model)
    return bytes(model.SerializeToString())
