"""The PyTorch module, and ONNX Runtime on its exports, each in every form that may be fastest."""

# mypy: allow-subclassing-any

import itertools
import math
import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch
from pareto_client import nn
from subjects import SCRATCH, TRADERS, TRAINED, states, trader
from timing import Call, fastest

torch.set_num_threads(1)
torch.set_flush_denormal(True)
torch._dynamo.config.recompile_limit = 256  # Each shape and selection is compiled by itself.

# Different inputs in turn, as in `pareto bench`: the processor would learn one input's branches.
VARIETY = 128


class Maxima(nn.Attention):
    """Finds the lowest kept score by striking out the highest again and again. That fuses well, and
    is right unless scores tie or keys are masked."""

    def lowest_kept(self, seen: torch.Tensor, visible: torch.Tensor | None) -> torch.Tensor:
        for _ in range(self.kept(int(seen.shape[-1])) - 1):
            seen = seen.masked_fill(seen >= seen.amax(-1, keepdim=True), -math.inf)
        return seen.amax(-1, keepdim=True)


SELECTIONS = {"topk": nn.Attention, "maxima": Maxima}


def module(path: Path, selection: str = "topk") -> Any:
    with patch.dict(nn.LAYERS, attention=SELECTIONS[selection]):
        return nn.Model.load(path)


def check(outputs: torch.Tensor, expected: torch.Tensor) -> None:
    """A peer must do the same work. The median row counts, since keys that tie may differ."""
    errors = (outputs - expected).abs().amax(1) / expected.abs().amax(1).clamp(min=1)
    if not errors.median() <= 1e-4:
        raise RuntimeError(f"a peer's outputs are off by {errors.median():.2g}")


def _export(name: str, selection: str, inputs: torch.Tensor) -> Path:
    path = SCRATCH / f"{name}.{selection}.{len(inputs)}.onnx"
    # The tracing exporter takes a hundredth of the newer one's time, and warns that it is old.
    with warnings.catch_warnings(action="ignore"):
        model = module(trader(name), selection)
        torch.onnx.export(model, (inputs,), path, input_names=["state"], dynamo=False)
    return path


def _session(path: Path, rows: int, inputs: torch.Tensor, expected: torch.Tensor) -> Call:
    import onnxruntime  # Here, because the GPU section runs without it.

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
    options.add_free_dimension_override_by_name("rows", rows)
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    output = onnxruntime.OrtValue.ortvalue_from_numpy(expected.numpy() * 0)
    bindings = [session.io_binding() for _ in range(VARIETY)]
    for start, binding in enumerate(bindings):
        binding.bind_cpu_input("state", inputs[start : start + rows].numpy())
        binding.bind_ortvalue_output(session.get_outputs()[0].name, output)
    session.run_with_iobinding(bindings[0])
    check(torch.tensor(output.numpy()), expected)
    turns = itertools.cycle(bindings)
    return lambda: session.run_with_iobinding(next(turns))


@cache
def onnx(name: str, rows: int) -> tuple[str, Call]:
    """The fastest export for this batch size, built for just that size, with bound buffers."""
    inputs = states(TRADERS[name].history, rows + VARIETY)
    expected = module(trader(name))(inputs[:rows]).detach()
    paths = [_export(name, selection, inputs[:rows]) for selection in SELECTIONS]
    paths += TRAINED.glob(f"{name}.*.onnx")
    best, call = fastest({str(path): _session(path, rows, inputs, expected) for path in paths})
    return f"ONNX Runtime, {Path(best).name.split('.')[1]}", call


def compiled(function: Any, mode: str = "default") -> Any:
    return torch.compile(function, dynamic=False, fullgraph=True, mode=mode)


CPU_FORMS: dict[str, Callable[[Any], Any]] = {"eager": lambda same: same, "compiled": compiled}
