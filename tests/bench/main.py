"""Measures pareto beside its peers, and prints the figures as Markdown."""

import argparse
import importlib
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from report import Item, Report

HERE = Path(__file__).parent
PYTEST = ["-m", "pytest", "-q", "-p", "no:cacheprovider"]

# A section is a module here whose `measure()` yields items, or the arguments of a Python run that
# prints Markdown.
SECTIONS: dict[str, tuple[str, str | list[str]]] = {
    "module": ("the PyTorch peer on the test vectors", [*PYTEST, "../client/python/test_nn.py"]),
    "engine": ("one CPU thread beside ONNX Runtime and OpenVINO", "engine"),
    "daemon": ("round trips, many streams, reloads, start and memory", "serving"),
    "training": ("one training step beside PyTorch", "training"),
    "runs": ("whole runs of `pareto train` and `pareto walkforward`", "runs"),
    "long": ("long sequences beside dense attention", "sequences"),
    "files": ("`pareto bars`, `backtest` and `forecast` on a million bars", "files"),
    "python": ("the Python client beside the C client", "overhead"),
    "package": ("the Python package beside the C code that it calls", "package"),
    "gpu": ("the GPU beside PyTorch with `torch.compile` and a CUDA graph", "gpu"),
    "converter": ("the Keras converter's checks", [*PYTEST, "../client/python/test_from_keras.py"]),
    "keras": ("the Transformer beside Keras", "keras_peer"),
    "keep": ("what keeping only the best keys buys", "keep"),
    "drift": ("how soon live drift is flagged, false alarms, and the cost of scoring", "drift"),
    "forecasts": ("`base` and trained models beside GARCH, LightGBM and Chronos-2", "forecasts"),
    "trading": ("what training finds in planted and real markets", "trading"),
    "markets": ("every real market on which a default model trades", "real_markets"),
    "walking": ("baskets and walk-forward tests, on real and planted markets", "walking"),
}


def items_of(source: str | list[str]) -> Iterable[Item]:
    if isinstance(source, str):
        yield from importlib.import_module(source).measure()
    else:
        yield subprocess.check_output([sys.executable, *source], cwd=HERE, text=True)


def run_section(name: str, save: bool) -> None:
    about, source = SECTIONS[name]
    print(f"\n## {name}: {about}\n", flush=True)
    report = Report(name)
    for item in items_of(source):
        report.add(item)
    if save:
        report.save()


def main() -> None:
    listing = "".join(f"\n  {name:11}{about}" for name, (about, _) in SECTIONS.items())
    parser = argparse.ArgumentParser(
        "./run bench",
        description=__doc__,
        epilog=f"sections:{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("sections", nargs="*", metavar="SECTION", help="default: all of them")
    parser.add_argument("--save", action="store_true", help="also refresh their figures in docs/")
    args = parser.parse_args()
    names = args.sections or list(SECTIONS)
    if unknown := set(names) - set(SECTIONS):
        parser.error(f"no section {', '.join(unknown)}; there are:{listing}")
    if len(names) == 1:
        run_section(names[0], args.save)
        return
    # A process for each, so that one peer's settings and threads do not touch the next.
    command = [sys.executable, __file__, *["--save"] * args.save]
    if failed := [name for name in names if subprocess.call([*command, name])]:
        sys.exit(f"These sections failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
