#!/usr/bin/env python3
"""Checks and times this machine's GPU, within ten minutes, and writes report.md.

`./run bundle` copies this to a bundle as check-gpu. Run it with a Python that has PyTorch. The exit
status is 1 if a step failed, or if `pareto devices`, the first check of any answer, ran out of
time. Any step that does so is reported as unfinished.
"""

import argparse
import os
import platform
import re
import shlex
import signal
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent


class Step(NamedTuple):
    name: str
    outcome: str  # passed, FAILED, unfinished, or skipped for want of a GPU that PyTorch can use
    seconds: float
    output: str


def run(name: str, words: list[str], until: float, **settings: str) -> Step:
    """In a session of its own, so that a step that is out of time ends with its children."""
    start = time.monotonic()
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        process = subprocess.Popen(
            words,
            cwd=HERE,
            env=os.environ | settings,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        try:
            outcome = "FAILED" if process.wait(max(0, until - start)) else "passed"
        except subprocess.TimeoutExpired:
            outcome = "unfinished"
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        log.seek(0)
        return Step(name, outcome, time.monotonic() - start, log.read())


def programs(scratch: Path) -> Path:
    """The folder for the PATH. If the host's C library is too old, it has scripts that use ours."""
    if subprocess.run([HERE / "bin/pareto", "--version"], capture_output=True).returncode == 0:
        return HERE / "bin"
    (scratch / "bin").mkdir()
    for program in (HERE / "bin").iterdir():
        words = [HERE / "libc/ld.so", "--library-path", HERE / "libc", program]
        script = scratch / "bin" / program.name
        script.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, words))} "$@"\n')
        script.chmod(0o755)
    return scratch / "bin"


def serve(scratch: Path, until: float) -> Step:
    """Real requests through the daemon, which is made to use OpenCL for all of them."""
    name, log = "the daemon on OpenCL", scratch / "paretod.log"
    (scratch / "models").mkdir()
    flags = ["--backend", "opencl", "--listen", "127.0.0.1:0", "--http", "off", "--journal", "off"]
    with log.open("w") as file:
        daemon = subprocess.Popen(["paretod", "--models", scratch / "models", *flags], stderr=file)
    try:
        while not (found := re.search(r"listening on (\S+)", log.read_text())):
            if daemon.poll() is not None or time.monotonic() > until:
                return Step(name, "FAILED" if daemon.poll() else "unfinished", 0, log.read_text())
            time.sleep(0.1)
        flags = ["--model", "base", "--streams", "256", "--silences", "0", "--server", found[1]]
        step = run(name, ["pareto", "bench", *flags], until)
        return step._replace(output=log.read_text() + step.output)
    finally:
        daemon.kill()
        daemon.wait()


def test(until: float) -> Iterator[Step]:
    """A GPU compiles each case, so there are fewer than in `./run test`."""
    settings = {"PT_TEST_DEVICE": "opencl", "PT_TEST_CASES": os.environ.get("PT_TEST_CASES", "3")}
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        suites = (HERE / "tests/suites.txt").read_text().split()
        yield from pool.map(lambda suite: run(suite, [suite], until, **settings), suites)


def benchmark(scratch: Path, until: float) -> Step:
    name, version = "the benchmark beside PyTorch", "{}.{}".format(*sys.version_info)
    if not (HERE / "wheels" / version).exists():
        return Step(name, "FAILED", 0, f"The bundle has no packages for Python {version}.")
    for wheel in (HERE / "wheels" / version).iterdir():
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(scratch / "packages")
    path = f"{HERE / 'python'}:{scratch / 'packages'}"
    words = [sys.executable, "-B", "tests/bench/main.py", "gpu"]
    data = os.environ.get("PARETO_DATA", str(scratch))
    step = run(name, words, until, PYTHONPATH=path, PARETO_DATA=data)
    idle = step.outcome == "passed" and "skipped" in step.output.lower()
    return step._replace(outcome="skipped") if idle else step


def steps(scratch: Path, seconds: float) -> Iterator[Step]:
    """Each has until its share of the time, and what one leaves goes to the next."""
    start = time.monotonic()
    yield run("pareto devices", ["pareto", "devices"], start + 0.15 * seconds)
    yield serve(scratch, start + 0.2 * seconds)
    yield from test(start + 0.5 * seconds)
    yield benchmark(scratch, start + 0.98 * seconds)


def report(done: list[Step]) -> str:
    version = subprocess.check_output(["pareto", "--version"], text=True).strip()
    text = f"# {version} on {platform.platform()}\n\n| step | outcome | seconds |\n|---|---|--:|\n"
    text += "".join(f"| {step.name} | {step.outcome} | {step.seconds:.0f} |\n" for step in done)
    return text + "".join(f"\n## {step.name}\n\n```\n{step.output.strip()}\n```\n" for step in done)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10, help="default: 10")
    parser.add_argument("--report", type=Path, default=Path("report.md"), help="default: report.md")
    args = parser.parse_args()
    done: list[Step] = []
    with tempfile.TemporaryDirectory(prefix="pareto-gpu-") as scratch:
        os.environ["PATH"] = f"{programs(Path(scratch))}:{os.environ['PATH']}"
        args.report.write_text(report(done))
        os.environ.setdefault("cl_cache_dir", scratch)  # noqa: SIM112 - Intel's name.
        for step in steps(Path(scratch), 60 * args.minutes):
            print(f"{step.name}: {step.outcome}", flush=True)
            done.append(step)
            args.report.write_text(report(done))
    print(f"Wrote {args.report}.")
    sys.exit(done[0].outcome != "passed" or any(step.outcome == "FAILED" for step in done))


if __name__ == "__main__":
    main()
