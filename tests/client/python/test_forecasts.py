import json

import numpy as np
import pytest
from conftest import assert_close
from pareto_client import Account, Invalid
from programs import pareto


def decide(client, bars, model="base", **options):
    return client.decide(model, "EURUSD", bars, Account.flat(1, 1), last_bar="closed", **options)


def test_forecasts_agree_with_the_c_client(client, daemon, bar_file, bars):
    flags = ["--model", "base", "--bars", bar_file, "--server", daemon.address, "--json"]
    expected = json.loads(pareto("decide", *flags))
    decision = decide(client, bars)
    assert (decision.action, decision.bars_used) == ("hold", expected["bars_used"])
    assert list(decision.forecasts) == [1, 5, 24] == client.models()[-1].horizons
    for forecast, wanted in zip(decision.forecasts.values(), expected["forecasts"], strict=True):
        for field in ("expected", "levels", "close", "low", "high"):
            assert_close(getattr(forecast, field), wanted[field])
    assert decide(client, bars, "trader").forecasts == {}


def test_a_forecast_has_quantiles_within_its_levels(client, bars):
    forecast = decide(client, bars).forecasts[5]
    assert forecast.quantile(0.01, "low") == forecast.low[0]
    assert forecast.quantile(0.99, "high") == forecast.high[-1]
    assert_close(forecast.quantile(0.375), forecast.close[4:6].mean())
    for arguments in [(0.009,), (0.991, "low"), (0.5, "levels")]:
        with pytest.raises(Invalid):
            forecast.quantile(*arguments)


@pytest.mark.parametrize("stream", [None, "s"])
def test_a_reconnection_changes_no_forecast(client, daemon, bars, stream):
    for end in (100, 150, 200):
        before = decide(client, bars[end - 100 : end], stream=stream)
    daemon.close()
    daemon.start()
    after = decide(client, bars[100:200], stream=stream)
    assert before.bars_used == after.bars_used == decide(client, bars[:200], stream="t").bars_used
    assert_close(after.forecasts[1].close, before.forecasts[1].close)


def test_base_takes_any_timeframe(client, bars):
    for step in (np.timedelta64(1, "m"), np.timedelta64(1, "D")):
        other = bars[:100].assign(time=bars["time"][0] + np.arange(100) * step)
        assert decide(client, other).bars_used == 100
