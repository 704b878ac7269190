"""One training step at batch 256, beside PyTorch on the same loss."""

# mypy: allow-untyped-calls

import copy
import statistics
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import peers
import torch
from report import Item, Row
from subjects import TRADERS, describe, states, trader
from timing import Call, alternate, fastest, median, pinned
from torch import Tensor
from torch.nn import functional

BATCH, ACTIONS = 256, 4


def our_steps(name: str, backend: str, seconds: float = 0.3) -> tuple[int, float]:
    """The number of next states in the model's loss, and the time of a step."""
    command = ["bench_step", str(trader(name)), backend, str(seconds)]
    next_states, *times = subprocess.check_output(command).split()
    return int(next_states), statistics.median(map(float, times))


def _distribution(model: Any, x: Tensor) -> Any:
    for layer in model.layers[:-1]:
        x = layer(x)
    return model.layers[-1].distribution(x)


def _bellman(target: Any, rewards: Tensor, futures: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """For each action: the mean, atoms and masses of its reward plus the best that follows."""
    masses, expected, _, quantiles = _distribution(target, futures.flatten(0, 1))
    value, best = expected.max(1)
    rows = torch.arange(len(best), device=best.device)
    follows = torch.arange(ACTIONS, device=best.device) % futures.shape[1]
    value, atoms, masses = (
        each.unflatten(0, futures.shape[:2])[:, follows]
        for each in (value, quantiles[rows, best], masses[rows, best])
    )
    return rewards + 0.3 * value, rewards[..., None] + 0.3 * atoms, masses


def _loss(model: Any, target: Any, x: Tensor, rewards: Tensor, futures: Tensor) -> Tensor:
    """PT_OP_QUANTILE_LOSS of kernels/program.h, on the targets of core/train/objective.c."""
    mean, atoms, weights = rewards, rewards[..., None], torch.ones_like(rewards[..., None])
    if futures.shape[1]:
        with torch.no_grad():
            mean, atoms, weights = _bellman(target, rewards, futures)
    masses, expected, levels, quantiles = _distribution(model, x)
    misses = atoms[..., None] - quantiles[:, :, None]  # [row, action, atom, quantile]
    pinball = (misses * (levels.detach()[:, :, None] - (misses < 0).float())).mean(-1)
    nearest = masses.gather(-1, misses.abs().argmin(-1))
    shape = (weights * (pinball - 0.1 * (nearest + 1e-12).log())).sum()
    total: Tensor = functional.huber_loss(expected, mean, reduction="sum", delta=40) + shape
    return total / BATCH


def peer_step(
    name: str, selection: str, prepare: Callable[[Any], Any], next_states: int, device: str
) -> Call:
    """Forward, backward, clipping, AdamW and the target's average, on a batch that is in place."""
    model = peers.module(trader(name), selection).to(device)
    target = copy.deepcopy(model).requires_grad_(False)
    rows = (
        states(TRADERS[name].history, BATCH * (1 + next_states))
        .unflatten(0, (BATCH, -1))
        .to(device)
    )
    batch = (
        rows[:, 0].contiguous(),
        10 * torch.randn(BATCH, ACTIONS).to(device),
        rows[:, 1:].clone(),
    )
    loss = prepare(partial(_loss, model, target))
    weights, averages = list(model.parameters()), list(target.parameters())
    optimizer = torch.optim.AdamW(weights, 1e-4, fused=True, capturable=device == "cuda")

    def step() -> None:
        optimizer.zero_grad()
        loss(*batch).backward()
        torch.nn.utils.clip_grad_norm_(weights, 1, foreach=True)
        optimizer.step()
        with torch.no_grad():
            torch._foreach_lerp_(averages, weights, 0.02)

    return step


def measure() -> Iterator[Item]:
    yield f"PyTorch {torch.__version__}, one thread each."
    for name in TRADERS:
        next_states, _ = our_steps(name, "cpu", 0)
        steps = {
            f"PyTorch, {form}, {selection}": peer_step(name, selection, prepare, next_states, "cpu")
            for form, prepare in peers.CPU_FORMS.items()
            for selection in peers.SELECTIONS
        }
        peer, step = fastest(steps)
        with pinned():
            times = alternate(
                ours=lambda: our_steps(name, "cpu")[1],  # noqa: B023
                other=partial(median, step, 0.3),
            )
        work = f"{describe(name)}, batch {BATCH}, {next_states or 'no'} next states"
        yield Row(work, times["ours"], peer, times["other"])
