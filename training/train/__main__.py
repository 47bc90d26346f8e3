"""Render the examples, train the networks and write their ONNX files: `python -m training.train`.

Examples and checkpoints are saved in a work folder, so the same command resumes after a stop. Empty that
folder after changing the renderer.
"""

import argparse
import pickle
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from numpy.random import Generator

from calibration.geometry import Array
from training.train import losses
from training.train.examples import board_example, hole_examples
from training.train.networks import DiscNet, hole_net
from vision_scorer.discs.top_down import BOARD_GRID, CHANNELS, HOLE_GRID
from vision_scorer.scoring.onnx_networks import WEIGHTS

SEEDS_PER_SHARD = 250
STEPS_PER_CHECKPOINT = 500
PEAK_LEARNING_RATE = 4e-3
# bfloat16 is quicker where the processor has it, and many times slower where it has not.
HAS_BFLOAT16 = any(has for name, has in torch.cpu.get_capabilities().items() if name.endswith("bf16"))


@dataclass(frozen=True)
class TrainingPlan:
    """How one network is trained. Scene seeds count up from zero; the benchmark's start at three million."""

    network: Callable[[], torch.nn.Module]
    examples: Callable[[int], list[Any]]
    sample: Callable[[Any, Generator], tuple[Array, Array]]
    loss: Callable[[torch.Tensor, torch.Tensor], torch.Tensor]
    input_px: int
    seeds: int
    steps: int
    batch: int


PLANS = {
    "discs": TrainingPlan(
        DiscNet,
        lambda seed: [board_example(seed)],
        losses.disc_sample,
        losses.disc_loss,
        BOARD_GRID.size_px,
        seeds=6500,
        steps=42000,
        batch=16,
    ),
    "hole": TrainingPlan(
        hole_net,
        hole_examples,
        losses.hole_sample,
        losses.hole_loss,
        HOLE_GRID.size_px,
        seeds=6000,
        steps=14000,
        batch=32,
    ),
}


def load_examples(plan: TrainingPlan, folder: Path) -> list[Any]:
    """The plan's examples, rendering any shard that is not yet cached in `folder`."""
    examples = []
    for first in range(0, plan.seeds, SEEDS_PER_SHARD):
        shard = folder / f"examples-{first:05}.pickle"
        if not shard.exists():
            made = [one for seed in range(first, first + SEEDS_PER_SHARD) for one in plan.examples(seed)]
            shard.with_suffix(".part").write_bytes(pickle.dumps(made))
            shard.with_suffix(".part").replace(shard)
            print(f"rendered {first + SEEDS_PER_SHARD} of {plan.seeds} scenes", flush=True)
        examples += pickle.loads(shard.read_bytes())
    return examples


def train(plan: TrainingPlan, examples: list[Any], checkpoint: Path) -> torch.nn.Module:
    """The trained network, resumed from `checkpoint` if that exists."""
    torch.manual_seed(0)
    network = plan.network().to(memory_format=torch.channels_last)  # type: ignore[call-overload,unused-ignore]
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.03, fused=True)
    done, step_losses = 0, []
    if checkpoint.exists():
        done, weights, optimiser_state = torch.load(checkpoint)
        network.load_state_dict(weights)
        optimiser.load_state_dict(optimiser_state)
    for step in range(done + 1, plan.steps + 1):
        rng = np.random.default_rng(step)
        batch = [plan.sample(examples[i], rng) for i in rng.integers(len(examples), size=plan.batch)]
        pictures, targets = (torch.from_numpy(np.stack(part)) for part in zip(*batch, strict=True))
        optimiser.param_groups[0]["lr"] = PEAK_LEARNING_RATE * min(step / 300, 1 - step / plan.steps)
        with torch.autocast("cpu", torch.bfloat16, enabled=HAS_BFLOAT16):
            outputs = network(pictures.contiguous(memory_format=torch.channels_last))
        loss = plan.loss(outputs, targets)
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0, foreach=True)
        optimiser.step()
        step_losses.append(loss.item())
        if step % STEPS_PER_CHECKPOINT == 0:
            torch.save((step, network.state_dict(), optimiser.state_dict()), checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
            print(
                f"step {step} of {plan.steps}: loss {np.mean(step_losses[-STEPS_PER_CHECKPOINT:]):.3f}",
                flush=True,
            )
    return network


def export(network: torch.nn.Module, input_px: int, path: Path) -> None:
    blank = torch.zeros(1, CHANNELS, input_px, input_px)
    torch.onnx.export(network.eval(), (blank,), path, opset_version=13, dynamo=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=list(PLANS), help="train just this network")
    parser.add_argument("--work", type=Path, default=Path("runs"), help="folder for examples and checkpoints")
    options = parser.parse_args()
    torch.set_num_threads(1)  # one thread keeps the sums in one order, and so the weights repeatable
    cv2.setNumThreads(1)
    for name, plan in PLANS.items():
        if options.only in (None, name):
            folder = options.work / name
            folder.mkdir(parents=True, exist_ok=True)
            network = train(plan, load_examples(plan, folder), folder / "checkpoint.pt")
            export(network, plan.input_px, WEIGHTS / f"{name}.onnx")


if __name__ == "__main__":
    main()
