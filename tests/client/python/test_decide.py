import asyncio
import dataclasses
import json
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from conftest import NEEDED, assert_close
from pareto_client import Account, AsyncClient, Client, Invalid, MoreBarsNeeded, UnknownModel
from pareto_client.calls import Calls
from programs import pareto

FLAT = Account.flat(10_000, 0.1)


def decide(client, bars, model="trader", account=FLAT, last_bar="closed", **options):
    return client.decide(model, "EURUSD", bars, account, last_bar=last_bar, **options)


def quantiles(decision):
    return [outlook.quantiles for outlook in decision.outlooks.values()]


def assert_fresh(decision, daemon, bars, model="trader"):
    """It is what a new connection gets from the whole history."""
    with Client(daemon.address) as client:
        fresh = decide(client, bars, model)
    assert decision.bar_time == bars["time"].iloc[-1].timestamp()
    assert_close(quantiles(decision), quantiles(fresh))


def raised(bars, row):
    return bars.assign(high=bars["high"] + 0.002 * (bars.index == row))


@pytest.fixture
def sent(monkeypatch):
    """How many bars each request carried."""
    counts, send = [], Calls._send_bars

    def count(self, request, rows):
        counts.append(len(rows))
        return send(self, request, rows)

    monkeypatch.setattr(Calls, "_send_bars", count)
    return counts


def test_it_agrees_with_the_c_client(client, daemon, bar_file, bars):
    flags = ["--model", "trader", "--bars", bar_file, "--server", daemon.address, "--json"]
    expected = json.loads(pareto("decide", *flags))
    decision = decide(client, bars)
    assert decision.action == expected["action"]
    assert decision.model_version == expected["model_version"]
    assert decision.out_of_range is False
    assert list(decision.outlooks) == [each["action"] for each in expected["outlooks"]]
    for outlook, wanted in zip(decision.outlooks.values(), expected["outlooks"], strict=True):
        assert outlook.allowed == wanted["allowed"]
        assert outlook.quantiles.dtype == np.float32
        for field in ("expected", "levels", "quantiles"):
            assert_close(getattr(outlook, field), wanted[field])
        assert_close(outlook.quantile(outlook.levels[1:3].mean()), outlook.quantiles[1:3].mean())


def test_the_forming_bar_is_left_out(client, daemon, bars):
    assert_fresh(decide(client, bars[:400], last_bar="forming"), daemon, bars[:399])
    with pytest.raises(Invalid, match="last_bar"):
        decide(client, bars, last_bar="open")


def test_the_account_is_sent(client, bars):
    decision = decide(client, bars, account=dataclasses.replace(FLAT, short_lots=0.1))
    assert [each.allowed for each in decision.outlooks.values()] == [False, False, True, True]


def test_only_the_news_travel(client, bars, sent):
    for end in (400, 401, 401, 404):
        decide(client, bars[end - 300 : end])
    assert sent == [NEEDED, 2, 1, 4]


def test_any_sequence_of_histories_gets_fresh_answers(client, daemon, bars):
    dice, end = random.Random(1), 1100
    for _ in range(40):
        end += dice.choice([0, 1, 1, 1, 5, -1, -3])
        if dice.random() < 0.4:
            bars = raised(bars, end - dice.randint(1, 6))
        history = bars[end - dice.choice([NEEDED, 400, end]) : end]
        assert_fresh(decide(client, history), daemon, history)


def test_a_named_stream_takes_two_bars_and_outlives_the_daemon(client, daemon, bars, sent):
    decide(client, bars[:400], stream="s")
    bars = raised(bars, 399)
    revised = decide(client, bars[399:401], stream="s")
    daemon.close()
    daemon.start()
    recovered = decide(client, bars[400:402], stream="s")
    assert sent == [NEEDED, 2, 2, NEEDED]
    assert_fresh(revised, daemon, bars[:401])
    assert_fresh(recovered, daemon, bars[:402])


def test_refused_bars_are_not_remembered(client, daemon, bars):
    decide(client, bars[:400], stream="s")
    with pytest.raises(Invalid, match="low"):
        decide(client, bars[399:401].assign(low=np.nan), stream="s")
    with pytest.raises(MoreBarsNeeded):
        decide(client, bars[401:403], stream="s")  # A bar was skipped.
    assert_fresh(decide(client, bars[399:401], stream="s"), daemon, bars[:401])


def test_without_a_name_the_bars_are_the_whole_history(client, bars):
    decide(client, bars[:400])
    with pytest.raises(MoreBarsNeeded) as caught:
        decide(client, bars[399:401])
    assert caught.value.bars_needed == NEEDED


def test_a_model_may_need_a_deep_history(client, daemon, bars, sent):
    decide(client, bars[:1500], "deep")
    decision = decide(client, bars[:1501], "deep")
    assert sent == [1180, 2]
    assert_fresh(decision, daemon, bars[:1501], "deep")
    with pytest.raises(MoreBarsNeeded):
        decide(client, bars[:1179], "deep")


def test_errors_have_their_class_and_leave_the_client_usable(client, bars):
    with pytest.raises(UnknownModel, match="absent"):
        decide(client, bars, "absent")
    with pytest.raises(Invalid, match="XAUUSD"):
        client.decide("trader", "XAUUSD", bars, FLAT, last_bar="closed")
    with pytest.raises(Invalid, match="time"):
        decide(client, bars[::-1])
    assert decide(client, bars).bar_time == bars["time"].iloc[-1].timestamp()


@pytest.mark.parametrize("last_bar", ["closed", "forming"])
def test_a_refusal_names_the_callers_own_row(client, bars, last_bar):
    broken = bars.assign(low=bars["low"].where(bars.index != 1197))[:1200]
    for _ in ("sent whole", "sent as news"):
        with pytest.raises(Invalid, match=r"^bars\[-3\]: low"):
            decide(client, broken, last_bar=last_bar)
        decide(client, bars[:1195])


def test_a_level_beyond_the_outermost_is_refused(client, bars):
    buy = decide(client, bars).outlooks["buy"]
    assert [buy.quantile(level) for level in buy.levels.tolist()] == buy.quantiles.tolist()
    for level in (0, 0.001, buy.levels[0] * 0.999, 0.999, 1, 95, 1e300, np.nan):
        with pytest.raises(Invalid, match="outermost"):
            buy.quantile(level)


def test_a_cancelled_call_lets_go_of_its_stream(daemon, bars, sent):
    async def ask():
        async with AsyncClient(daemon.address) as client:
            await client.models()
            task = asyncio.create_task(decide(client, raised(bars, 397)[:400]))
            await asyncio.sleep(0)
            task.cancel()
            with pytest.raises(asyncio.CancelledError) as kept:
                await task
            await decide(client, bars[:400])
            return kept, await decide(client, bars[:401])

    _, decision = asyncio.run(ask())
    assert sent == [NEEDED, NEEDED, 2]
    assert_fresh(decision, daemon, bars[:401])


def test_an_async_client_says_that_it_serves_one_loop(daemon):
    client = AsyncClient(daemon.address)
    with asyncio.Runner() as first:
        first.run(client.models())
        with pytest.raises(Invalid, match="one event loop"):
            asyncio.run(client.models())
        client.close()


def test_concurrent_tasks_get_their_own_answers(daemon, bars):
    histories = [raised(bars, 398 - i % 2)[: 400 + i % 3] for i in range(12)]

    async def ask():
        async with AsyncClient(daemon.address) as client:
            calls = (decide(client, each, stream=f"{i % 4}") for i, each in enumerate(histories))
            return [*await asyncio.gather(*calls), await decide(client, bars[:403], stream="0")]

    for decision, history in zip(asyncio.run(ask()), [*histories, bars[:403]], strict=True):
        assert_fresh(decision, daemon, history)


def test_threads_may_share_a_client(daemon, bars):
    histories = [bars[:end] for end in range(400, 412)]
    with Client(daemon.address) as client, ThreadPoolExecutor(4) as pool:
        decisions = list(pool.map(lambda history: decide(client, history), histories))
    for decision, history in zip(decisions, histories, strict=True):
        assert_fresh(decision, daemon, history)
