"""Render the examples, train the networks and write their ONNX files: `python -m training.train`.

Examples and checkpoints are saved in a work folder, so the same command resumes after a stop. Empty that
folder after changing the renderer.
"""

import argparse
import multiprocessing
import os
import pickle
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import onnx
import torch
from numpy.random import Generator
from threadpoolctl import threadpool_limits
from vision_scorer.calibration.geometry import Array
from vision_scorer.calibration.networks import (
    FINDER_PX,
    POLAR_CHANNELS,
    POLAR_COLUMNS,
    POLAR_ROWS,
    WRAPPED_ROWS,
)

from training.train import board_samples, close_up_samples, disc_samples, hole_samples
from training.train.networks import DiscNet, FinderNet, RingNet, patch_net
from training.train.optimiser import Optimiser
from training.train.saved_weights import average_exported, load_exported
from vision_scorer.discs.close_up import CLOSE_UP_CHANNELS, CLOSE_UP_OUTPUTS, CLOSE_UP_PX
from vision_scorer.discs.hole_measurement import HOLE_CHANNELS, HOLE_OUTPUTS
from vision_scorer.discs.top_down import BOARD_GRID, CHANNELS, HOLE_GRID
from vision_scorer.scoring.onnx_networks import WEIGHTS

SEEDS_PER_SHARD = 50
STEPS_PER_CHECKPOINT = 500
PEAK_LEARNING_RATE = 4e-3
FINE_TUNING_RATE = 1e-3  # the peak when starting from trained weights, which a higher one would undo
WARM_UP_STEPS = 300


@dataclass(frozen=True)
class TrainingPlan:
    """How one network is trained. Scene seeds count up from zero; the benchmark's start at three million."""

    network: Callable[[], torch.nn.Module]
    examples: Callable[[int], Any]  # of one seed: an example, or a list of them
    sample: Callable[[Any, Generator], tuple[Array, Array]]
    loss: Callable[[torch.Tensor, torch.Tensor], torch.Tensor]
    input_shape: tuple[int, int, int]
    seeds: int
    steps: int
    batch: int
    muon: bool = False


PLANS = {
    "finder": TrainingPlan(
        FinderNet,
        board_samples.hall_example,
        board_samples.finder_sample,
        board_samples.finder_loss,
        (3, FINDER_PX, FINDER_PX),
        seeds=4500,
        steps=11000,
        batch=16,
        muon=True,
    ),
    "rings": TrainingPlan(
        RingNet,
        board_samples.hall_example,
        board_samples.rings_sample,
        board_samples.rings_loss,
        (POLAR_CHANNELS, POLAR_ROWS + 2 * WRAPPED_ROWS, POLAR_COLUMNS),
        seeds=4500,
        steps=9000,
        batch=16,
        muon=True,
    ),
    "discs": TrainingPlan(
        DiscNet,
        disc_samples.board_example,
        disc_samples.disc_sample,
        disc_samples.disc_loss,
        (CHANNELS, BOARD_GRID.size_px, BOARD_GRID.size_px),
        seeds=6500,
        steps=17000,
        batch=40,
        muon=True,
    ),
    "close_up": TrainingPlan(
        partial(patch_net, CLOSE_UP_CHANNELS, CLOSE_UP_PX, CLOSE_UP_OUTPUTS),
        disc_samples.board_example,
        disc_samples.close_up_sample,
        close_up_samples.close_up_loss,
        (CLOSE_UP_CHANNELS, CLOSE_UP_PX, CLOSE_UP_PX),
        seeds=4500,
        steps=14000,
        batch=64,
        muon=True,
    ),
    "hole": TrainingPlan(
        partial(patch_net, HOLE_CHANNELS, HOLE_GRID.size_px, HOLE_OUTPUTS),
        hole_samples.hole_examples,
        hole_samples.hole_sample,
        hole_samples.hole_loss,
        (HOLE_CHANNELS, HOLE_GRID.size_px, HOLE_GRID.size_px),
        seeds=4500,
        steps=11000,
        batch=48,
        muon=True,
    ),
}


def _render_shard(plan: TrainingPlan, folder: Path, first_seed: int) -> Path:
    shard = folder / f"{plan.examples.__name__}-{first_seed:05}.pickle"
    if not shard.exists():
        made = [plan.examples(seed) for seed in range(first_seed, first_seed + SEEDS_PER_SHARD)]
        examples = [one for each in made for one in (each if isinstance(each, list) else [each])]
        shard.with_suffix(".part").write_bytes(pickle.dumps(examples))
        shard.with_suffix(".part").replace(shard)
    return shard


def load_examples(plan: TrainingPlan, folder: Path, workers: int) -> list[Any]:
    """The plan's examples, rendering any shard that is not yet cached in `folder`."""
    with multiprocessing.Pool(max(workers, 1)) as pool:
        shards = pool.imap(partial(_render_shard, plan, folder), range(0, plan.seeds, SEEDS_PER_SHARD))
        examples = [example for shard in shards for example in pickle.loads(shard.read_bytes())]
    print(f"{len(examples)} examples from {plan.examples.__name__}", flush=True)
    return examples


@dataclass(frozen=True)
class _Batches:
    """The batch of each step. It depends only on the step's number, whichever process makes it."""

    plan: TrainingPlan
    examples: list[Any]

    def __getitem__(self, step: int) -> list[Array]:
        rng = np.random.default_rng(step)
        chosen = rng.integers(len(self.examples), size=self.plan.batch)
        samples = [self.plan.sample(self.examples[index], rng) for index in chosen]
        return [np.stack(part) for part in zip(*samples, strict=True)]


def train(
    plan: TrainingPlan, examples: list[Any], checkpoint: Path, workers: int, start: Path | None = None
) -> torch.nn.Module:
    """The trained network, resumed from `checkpoint` if that exists. A GPU is used if there is one.

    It starts from the weights in the ONNX file `start`, or else from random ones.
    """
    torch.manual_seed(0)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    # bfloat16 is quicker where the processor has it, and many times slower where it has not.
    has_bfloat16 = device == "cuda" or any(
        has for name, has in torch.cpu.get_capabilities().items() if name.endswith("bf16")
    )
    network, peak_rate = plan.network(), FINE_TUNING_RATE if start else PEAK_LEARNING_RATE
    if start:
        load_exported(network, start, torch.from_numpy(_Batches(plan, examples)[0][0]).float())
    network = network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload,unused-ignore]
    optimiser = Optimiser(network, muon=plan.muon)
    done, step_losses = 0, []
    if checkpoint.exists():
        done, weights, optimiser_state = torch.load(checkpoint, map_location=device)
        network.load_state_dict(weights)
        optimiser.restore(optimiser_state)
    steps = range(done + 1, plan.steps + 1)
    batches = torch.utils.data.DataLoader(
        _Batches(plan, examples), None, sampler=steps, num_workers=workers, pin_memory=device == "cuda"
    )
    for step, batch in zip(steps, batches, strict=True):
        pictures, targets = (part.to(device, non_blocking=True).float() for part in batch)
        with torch.autocast(device, torch.bfloat16, enabled=has_bfloat16):
            outputs = network(pictures.contiguous(memory_format=torch.channels_last))
        loss = plan.loss(outputs, targets)
        network.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0, foreach=True)
        optimiser.step(peak_rate * min(step / WARM_UP_STEPS, 1 - step / plan.steps))
        step_losses.append(loss.detach())
        if step % STEPS_PER_CHECKPOINT == 0:
            torch.save((step, network.state_dict(), optimiser.state()), checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
            print(
                f"{checkpoint.stem}: step {step} of {plan.steps}, loss {torch.stack(step_losses).mean():.3f}",
                flush=True,
            )
            step_losses.clear()
    return network.cpu()


def export(network: torch.nn.Module, input_shape: tuple[int, ...], path: Path) -> None:
    """Write the ONNX file. A network of patches takes any number of them at once."""
    batch = {"input": {0: "batch"}} if isinstance(network, torch.nn.Sequential) else None
    example = (torch.zeros(1, *input_shape),)
    torch.onnx.export(
        network.eval(),
        example,
        path,
        input_names=["input"],
        dynamic_axes=batch,
        opset_version=13,
        dynamo=False,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only", nargs="+", choices=list(PLANS), default=list(PLANS), help="the networks to train"
    )
    parser.add_argument("--work", type=Path, default=Path("runs"), help="folder for examples and checkpoints")
    parser.add_argument("--output", type=Path, default=WEIGHTS, help="folder for the ONNX files")
    parser.add_argument(
        "--workers", type=int, default=os.cpu_count(), help="processes that render and sample"
    )
    parser.add_argument("--seeds", type=int, help="scenes to render, in place of each plan's")
    parser.add_argument("--steps", type=int, help="steps to train for, in place of each plan's")
    parser.add_argument("--start", type=Path, help="folder of ONNX files to fine-tune")
    parser.add_argument("--keep", type=float, default=0, help="the share of those weights in the result")
    options = parser.parse_args()
    torch.set_num_threads(1)  # one thread keeps the sums in one order, and so the weights repeatable
    cv2.setNumThreads(1)
    threadpool_limits(1)
    options.work.mkdir(parents=True, exist_ok=True)
    for name in options.only:
        plan = PLANS[name]
        plan = replace(plan, seeds=options.seeds or plan.seeds, steps=options.steps or plan.steps)
        examples = load_examples(plan, options.work, options.workers)
        start = options.start and options.start / f"{name}.onnx"
        start_model = start and onnx.load(start)  # read now, as the output may replace it
        network = train(plan, examples, options.work / f"{name}.pt", options.workers, start)
        export(network, plan.input_shape, options.output / f"{name}.onnx")
        if start_model:
            average_exported(options.output / f"{name}.onnx", start_model, options.keep)


if __name__ == "__main__":
    main()
