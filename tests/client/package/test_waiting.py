"""While the C code works: other threads, progress and Ctrl-C. No run here would end by itself."""

import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pareto
import pytest
from pareto import _progress

ENDLESS = {"steps": 10**9, "backend": "cpu", "threads": 1}


def test_ctrl_c_stops_training_and_keeps_the_model(bars, model):
    seen = []

    def watch(progress):
        if progress.steps == ENDLESS["steps"] and progress.done > 1:
            seen.append(progress)
            os.kill(os.getpid(), signal.SIGINT)

    with pytest.raises(KeyboardInterrupt) as raised:
        pareto.train(bars, "X", progress=watch, **ENDLESS)
    assert [each.stage for each in seen] == ["outlooks"]
    assert raised.value.model.training["interrupted"]
    resumed = pareto.train(bars, resume=raised.value.model, steps=2, set={"forecasts.steps": 2})
    assert not resumed.training["interrupted"]

    model.save("m")
    with pytest.raises(pareto.Invalid, match="interrupted, so m is left alone"):
        raised.value.model.save("m")
    assert pareto.load("m") == model
    raised.value.model.save("m", replace=True)
    assert pareto.load("m") == raised.value.model


def test_other_threads_run_and_a_bar_shows(bars, capsys, monkeypatch):
    monkeypatch.setattr(_progress, "QUIET_S", 0)
    ended, shown = threading.Event(), ""

    def interrupt_once_shown():
        nonlocal shown
        while "outlooks" not in shown and not ended.wait(0.01):
            shown += capsys.readouterr().err
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    threading.Thread(target=interrupt_once_shown).start()
    with pytest.raises(KeyboardInterrupt):
        pareto.train(bars, "X", **ENDLESS)
    ended.set()
    assert "outlooks: " in shown


def test_a_failing_watcher_stops_the_work(bars):
    with pytest.raises(ZeroDivisionError):
        pareto.train(bars, "X", progress=lambda progress: 1 / 0, **ENDLESS)
    for thread in threading.enumerate():
        if thread.name == "pareto":
            thread.join()


def test_ctrl_c_stops_the_folds_on_threads(bars):
    def interrupt(progress):
        assert progress == pareto.Progress("folds", 0, 2)
        os.kill(os.getpid(), signal.SIGINT)

    with ThreadPoolExecutor(1) as pool, pytest.raises(KeyboardInterrupt):
        pareto.walk_forward(bars, bars.time[2000], 500, None, pool, progress=interrupt, **ENDLESS)


def test_calls_on_several_threads_agree(bars):
    with ThreadPoolExecutor(3) as pool:
        first, *rest = pool.map(pareto.forecast, [bars] * 4)
    assert all(first.equals(each) for each in rest)
