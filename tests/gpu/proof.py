"""Compiles the built-in models' kernels for three makers' GPUs, and runs them on a second runtime.

It prints the figures for docs/gpu.md, and fails if a kernel does not compile, if one for inference
spills, if training is not specialised, or if an answer is wrong.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from compilers import COMPILERS, TOOLS, Kernel, number

ROOT = Path(__file__).parents[2]
MODELS = ("base", "default", "long", "article")
SUITES = Path(__file__).with_name("suites.txt").read_text().split()
BRIEFLY = "training.steps=1,training.checks=1,forecasts.steps=1,forecasts.checks=1,inputs.use=all"

# One of an H100's units. Each work-group also takes 1 KiB of its local memory.
REGISTERS, WORK_ITEMS, LOCAL_BYTES = 65_536, 2_048, 228 * 1024


def run(*words: object, card: str = "", allowed: int = 0, **settings: Any) -> str:
    environment = os.environ | {name: str(value) for name, value in settings.items()}
    if card:
        environment |= {"PT_PRETEND": card, "LD_PRELOAD": os.environ["PT_PRETEND_LIBRARY"]}
    done = subprocess.run(list(map(str, words)), env=environment, capture_output=True, text=True)
    if done.returncode not in (0, allowed):
        sys.exit(f"{' '.join(done.args)} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def train(preset: str, folder: Path, backend: str, card: str = "", **settings: Any) -> Path:
    """One step of each kind. Such a model may lose money, and is then only a candidate."""
    bars, out = folder / "bars.csv", folder / f"{preset}_{card}.safetensors"
    if not bars.exists():
        bars.write_text(run("pareto", "synth", "--count", 5000))
    flags = ["--bars", bars, "--symbol", "any", "--set", BRIEFLY, "--backend", backend]
    run(
        "pareto",
        "train",
        "--preset",
        preset,
        "--out",
        out,
        *flags,
        card=card,
        allowed=1,
        **settings,
    )
    (model,) = folder.glob(f"{out.stem}.*")
    return model


def sources_of(name: str, model: Path, card: str, folder: Path) -> list[Path]:
    """Every shape for inference, and then the parts of training."""
    serving, training = folder / f"{name}-{card}", folder / f"{name}-{card}-training"
    serving.mkdir()
    training.mkdir()
    flags = ["--backend", "opencl", "--batch", 1, "--seconds", 0, "--silences", 0]
    run("pareto", "bench", model, *flags, card=card, PT_PRETEND_SOURCES=serving)
    if name != "base":
        train(name, folder, "opencl", card, PT_PRETEND_SOURCES=training)
    found = sorted(serving.iterdir())
    parts = [path for path in sorted(training.iterdir()) if "TRAINING 1" in path.read_text()]
    if not found or (name != "base" and not parts):
        sys.exit(f"{name} is not specialised for {card}")
    return found + parts


def occupancy(text: str, kernel: Kernel) -> float:
    """The share of an H100's work-items that registers and local memory leave room for."""
    size, shape = number(r"(\d+) work-items", text), text.partition("\n")[0]
    stride = number(r"\(stage\)\{(?:\d+U,){4}(\d+)U", text)
    local = 4 * stride * number(r"(\d+) rows", shape, 1) if "local" in shape else 0
    by_registers = REGISTERS // (size * -(-kernel.registers // 8) * 8)
    return size * min(WORK_ITEMS // size, by_registers, LOCAL_BYTES // (local + 1024)) / WORK_ITEMS


def summarize(card: str, texts: list[str], kernels: list[Kernel]) -> str:
    """One cell, for a shape or for all the parts of training."""
    words = [f"{sum(kernel.instructions for kernel in kernels):,}"]
    if card != "intel":
        words.append(str(max(kernel.registers for kernel in kernels)))
    if card == "nvidia":
        words.append(f"{min(map(occupancy, texts, kernels)):.0%}")
    spilled = max(kernel.spilled_bytes for kernel in kernels)
    return " / ".join(words) + (f", spills {spilled:,} B" if spilled else "")


def compile_model(name: str, model: Path, cards: list[str], folder: Path) -> Iterator[str]:
    """Prints its rows of the table, and yields its faults."""
    rows: dict[str, dict[str, str]] = {}
    for card in cards:
        sources = sources_of(name, model, card, folder)
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            kernels = list(pool.map(COMPILERS[card], sources))
        groups: dict[str, list[tuple[str, Kernel]]] = {}
        for source, kernel in zip(sources, kernels, strict=True):
            text = source.read_text()
            shape = re.sub(r"/\* | memory| \*/", "", text.partition("\n")[0])
            groups.setdefault("training" if "TRAINING 1" in text else shape, []).append(
                (text, kernel)
            )
            if kernel.spilled_bytes and "TRAINING 0" in text:
                yield f"{name} spills on {card} with {shape}"
        for shape, group in groups.items():
            cell = summarize(card, [text for text, _ in group], [kernel for _, kernel in group])
            rows.setdefault(shape, {})[card] = cell
    for shape in sorted(rows, key=lambda shape: shape == "training"):
        cells = " | ".join(rows[shape].get(card, "") for card in cards)
        print(f"| `{name}` | {shape} | {cells} |", flush=True)


def run_on_second_runtime(models: dict[str, Path], folder: Path) -> None:
    (library,) = TOOLS.glob("venv/lib/libintelocl.so")
    settings: dict[str, Any] = {"OCL_ICD_VENDORS": library}
    for name, model in models.items():
        flags = ["--model", model, "--seconds", 0, "--json"]
        text = run("pareto", "devices", *flags, card="small", XDG_CACHE_HOME=folder, **settings)
        (device,) = json.loads(text)["opencl"]
        if device["left_out"] or "general" in device["launches"]:
            sys.exit(f"{name}: {device['left_out']}; it runs with {device['launches']}")
        print(f"{name}: every shape agrees with the CPU on {device['name']}", flush=True)
    for suite in SUITES:
        settings |= {
            "PT_TEST_DEVICE": "opencl",
            "PT_TEST_CASES": os.environ.get("PT_TEST_CASES", 6),
        }
        run(suite, card="small", CK_TIMEOUT_MULTIPLIER=20, **settings)
        print(f"{suite}: passed with specialised kernels", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="*", choices=MODELS, default=MODELS)
    parser.add_argument("--cards", nargs="*", choices=list(COMPILERS), default=list(COMPILERS))
    parser.add_argument("--compile-only", action="store_true")
    args = parser.parse_args()
    os.chdir(ROOT)
    with tempfile.TemporaryDirectory(prefix="pareto-kernels-") as scratch:
        folder = Path(scratch)
        models = {
            name: ROOT / "conf/base.safetensors" if name == "base" else train(name, folder, "cpu")
            for name in args.models
        }
        print(f"| model | kernel | {' | '.join(args.cards)} |\n|---|---|{'--:|' * len(args.cards)}")
        faults = [
            fault
            for name in models
            for fault in compile_model(name, models[name], args.cards, folder)
        ]
        if not args.compile_only:
            run_on_second_runtime(models, folder)
    if faults:
        sys.exit("\n".join(faults))
    print("kernels: passed")


if __name__ == "__main__":
    main()
