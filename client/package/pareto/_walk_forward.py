"""A walk-forward test, whose folds may be trained by any executor."""

import threading
from collections.abc import Mapping
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from datetime import date
from pathlib import Path

import numpy as np
from pareto_client import Invalid

from ._commands import Others
from ._job import Job
from ._model import Model, model_of
from ._options import Option
from ._progress import Progress, Shown, Watcher, watching
from ._results import WalkForward
from ._sources import FilePath, Markets

# Each fold travels with its own bars. Further folds wait while so many bytes of them are out.
MOST_BYTES_OUT = 4 << 30


class _Cancellation(threading.Event):
    """Stops the folds that run in this process. A copy in another process is never set."""

    def __reduce__(self) -> tuple[type["_Cancellation"], tuple[()]]:
        return _Cancellation, ()


def _train_fold(
    fold: bytes, options: Mapping[str, str], resume: Model | None, cancellation: _Cancellation
) -> bytes:
    job = Job("walk_forward", {"threads": 1, **options})
    job.cancelled = cancellation.is_set
    if resume:
        resume._give(job)
    job.run("train_fold", fold)
    return job.data("model")


def _train_folds(job: Job, resume: Model | None, executor: Executor, watcher: Watcher) -> None:
    missing = job.json("missing")
    count = len(missing)
    waiting = [index for index in reversed(range(count)) if missing[index]]
    running: dict[Future[bytes], tuple[int, int]] = {}  # The fold's number and its bytes.
    cancellation = _Cancellation()
    try:
        while waiting or running:
            while waiting and sum(size for _, size in running.values()) < MOST_BYTES_OUT:
                fold = job.data("fold", waiting[-1])
                future = executor.submit(_train_fold, fold, job.options, resume, cancellation)
                running[future] = waiting.pop(), len(fold)
            for future in sorted(wait(running, 0.1, FIRST_COMPLETED).done, key=running.__getitem__):
                index, _ = running.pop(future)
                job.run("take", b"%d %b" % (index, future.result()))
            watcher(Progress("folds", count - len(waiting) - len(running), count))
    finally:
        cancellation.set()
        for future in running:
            future.cancel()


def walk_forward(
    bars: Markets,
    start: str | date | np.datetime64,
    every: int,
    window: int | None = None,
    executor: Executor | None = None,
    *,
    out: FilePath | None = None,
    resume: Model | FilePath | None = None,
    others: Others = None,
    progress: Shown = True,
    **options: Option,
) -> WalkForward:
    """Trains anew `every` so many bars from `start` on, and trades only the bars after each.

    `window` keeps training to so many of the latest bars. The folds go to the executor, if there is
    one, with their bars; the result is the same. After an interruption, the same call continues
    with the folds that are left. With the folder `out`, each fold's model is kept there, and a
    later call trains only those that it lacks.
    """
    if start is None:
        raise Invalid("start= is required")
    if executor is not None and not isinstance(executor, Executor):
        raise TypeError(
            "executor: a concurrent.futures.Executor is required, such as Dask's "
            f"client.get_executor(), not {type(executor)}"
        )
    job = Job("walk_forward", dict(start=start, every=every, window=window, **options), progress)
    resumed = None if resume is None else model_of(resume, "resume")
    if resumed:
        resumed._give(job)
    job.read(bars, others, job.options.get("symbol", "bars"))
    folder = b"" if out is None else bytes(Path(out).expanduser())
    if executor is None:
        job.run("walk", folder)
        return WalkForward(job)
    job.run("plan", folder)
    with watching(progress) as watcher:
        _train_folds(job, resumed, executor, watcher)
    job.run("join")
    return WalkForward(job)
