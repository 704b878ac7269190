"""The PyTorch module, and two runtimes on its ONNX exports, in every form that may be fastest."""

# mypy: allow-subclassing-any

import itertools
import math
import sys
import warnings
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch
from pareto_client import nn
from subjects import SCRATCH, TRAINED, inputs, trader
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


def _export(name: str, selection: str, batch: torch.Tensor) -> Path:
    path = SCRATCH / f"{name}.{selection}.{len(batch)}.onnx"
    # The tracing exporter takes a hundredth of the newer one's time, and warns that it is old.
    with warnings.catch_warnings(action="ignore"):
        model = module(trader(name), selection)
        torch.onnx.export(model, (batch,), path, input_names=["state"], dynamo=False)
    return path


def _onnx_runtime(path: Path, batches: list[torch.Tensor], expected: torch.Tensor) -> Call:
    import onnxruntime  # Here, because the GPU section runs without the runtimes.

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
    options.add_free_dimension_override_by_name("rows", len(expected))
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    output = onnxruntime.OrtValue.ortvalue_from_numpy(expected.numpy() * 0)
    bindings = [session.io_binding() for _ in batches]
    for batch, binding in zip(batches, bindings, strict=True):
        binding.bind_cpu_input("state", batch.numpy())
        binding.bind_ortvalue_output(session.get_outputs()[0].name, output)
    session.run_with_iobinding(bindings[0])
    check(torch.tensor(output.numpy()), expected)
    turns = itertools.cycle(bindings)
    return lambda: session.run_with_iobinding(next(turns))


def _openvino(path: Path, batches: list[torch.Tensor], expected: torch.Tensor) -> Call:
    # Importing OpenVINO reports to its makers, unless this module is missing.
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    import openvino

    core = openvino.Core()
    model = core.read_model(path)
    model.reshape(list(batches[0].shape))
    # Without the hint it computes in bfloat16 where the processor has that.
    settings = {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": 1, "NUM_STREAMS": 1}
    settings["ENABLE_CPU_PINNING"] = False  # It would change the caller's own affinity.
    request = core.compile_model(model, "CPU", settings).create_infer_request()
    turns = itertools.cycle([openvino.Tensor(batch.numpy(), True) for batch in batches])
    # The binding itself, below the wrapper that converts arguments and results.
    infer = super(openvino.InferRequest, request).infer
    call = partial(infer, share_outputs=True, decode_strings=False)
    call(next(turns))
    check(torch.tensor(request.get_output_tensor().data), expected)
    return lambda: call(next(turns))


RUNTIMES = {"ONNX Runtime": _onnx_runtime, "OpenVINO": _openvino}


@cache
def onnx(name: str, rows: int) -> tuple[str, Call]:
    """The fastest runtime and export for this batch size, built for just that size."""
    states = inputs(name, rows + VARIETY)
    batches = [states[start : start + rows] for start in range(VARIETY)]
    expected = module(trader(name))(batches[0]).detach()
    paths = [_export(name, selection, batches[0]) for selection in SELECTIONS]
    paths += TRAINED.glob(f"{name}.*.onnx")
    calls = {
        f"{runtime}, {path.name.split('.')[1]}\n{path}": build(path, batches, expected)
        for runtime, build in RUNTIMES.items()
        for path in paths
    }
    best, call = fastest(calls)
    return best.partition("\n")[0], call


def compiled(function: Any, mode: str = "default") -> Any:
    return torch.compile(function, dynamic=False, fullgraph=True, mode=mode)


CPU_FORMS: dict[str, Callable[[Any], Any]] = {"eager": lambda same: same, "compiled": compiled}
