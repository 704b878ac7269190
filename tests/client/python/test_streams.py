"""What the clients keep and send: against the real daemon, and on the calls alone for models that
the test describes."""

import pytest
from conftest import NEEDED
from pareto_client import Account, Invalid, MoreBarsNeeded, Unavailable, streams
from pareto_client import pareto_pb2 as pb
from pareto_client.calls import Calls

FLAT = Account.flat(10_000, 0.1)


def decide(client, bars, stream):
    return client.decide("trader", "EURUSD", bars, FLAT, last_bar="closed", stream=stream)


@pytest.fixture
def limited(serve, connect, tmp_path):
    def start(limits):
        (tmp_path / "settings").write_text(f"limits: {{{limits}}}\n")
        return connect(serve("--config", tmp_path / "settings").address)

    return start


@pytest.mark.parametrize("limit", [0, 1, 4])
def test_dropped_streams_never_reach_the_daemons_limit(limited, bars, limit):
    client = limited(f"streams: {limit}")
    for name in range(12):
        decide(client, bars[:400], str(name))
    for name in range(12):
        assert decide(client, bars[399:401], str(name)).bar_time == bars["time"][400].timestamp()


def test_closed_and_long_unused_streams_are_freed(limited, bars, monkeypatch):
    monkeypatch.setattr(streams, "MOST_HELD", 2)
    monkeypatch.setattr(streams, "MOST_REMEMBERED", 3)
    monkeypatch.delattr(streams.Streams, "make_room")  # The daemon never has to refuse.
    client = limited("streams: 2")
    for name in "abcad":
        decide(client, bars[:400], name)
    client.close_stream("trader", "EURUSD", "d")
    assert decide(client, bars[399:401], "c").action
    for name in "bd":
        with pytest.raises(MoreBarsNeeded) as caught:
            decide(client, bars[399:401], name)
        assert caught.value.bars_needed == NEEDED


class Script:
    """Answers the calls' requests as a daemon with this one model would."""

    def __init__(self, **model):
        self.calls, self.sent, self.has_stream, self.away = Calls(), [], False, False
        self.serve(**model)

    def serve(self, **fields):
        self.model = pb.Model(name="m", version=str(fields), bars_needed=64, **fields)

    def answer(self, request):
        if self.away:
            return Unavailable()
        if request.HasField("list_models"):
            return pb.Response(model_list={"models": [self.model]})
        self.sent.append(pb.Decide.FromString(request.decide.SerializeToString()))
        if request.decide.continues and not self.has_stream:
            return MoreBarsNeeded()
        self.has_stream = True
        outlooks = [{"action": action, "allowed": True} for action in (1, 2, 3, 4)]
        decision = {"action": 4, "outlooks": outlooks, "model_version": self.model.version}
        return pb.Response(decision=decision | {"bar_time": request.decide.bars[-1].time})

    def decide(self, bars, **options):
        """Returns the last Decide that was sent."""
        call = self.calls._decide("m", "s", bars, FLAT, last_bar="closed", **options)
        try:
            request = next(call)
            while True:
                request = call.send(self.answer(request))
        except StopIteration:
            return self.sent[-1]


def test_it_sends_what_the_model_wants_now(bars):
    script = Script(bars_wanted=0)  # As a daemon of release 0.1 says.
    assert len(script.decide(bars[:400], stream="s").bars) == 64
    script.serve(bars_wanted=1200)
    assert len(script.decide(bars[399:401], stream="s").bars) == 401
    news = script.decide(bars[400:1300], stream="s", cost_bp=1.5)
    assert (len(news.bars), news.continues, news.cost_bp) == (900, True, 1.5)
    script.has_stream = False
    whole = script.decide(bars[1299:1301], stream="s")
    assert (len(whole.bars), whole.continues) == (1200, False)


def test_a_reconnection_restores_all_that_a_sliding_window_has_sent(bars):
    script = Script(bars_wanted=1200)
    assert [len(script.decide(bars[i : i + 100]).bars) for i in (0, 1, 5)] == [100, 2, 5]
    script.has_stream = False
    assert len(script.decide(bars[6:106]).bars) == 106


def test_a_first_call_that_went_unanswered_still_counts(bars):
    script = Script(bars_wanted=1200)
    script.away = True
    with pytest.raises(Unavailable):
        script.decide(bars[:1100], stream="s")
    script.away = False
    assert len(script.decide(bars[1099:1101], stream="s").bars) == 1101


def test_inputs_go_by_name_after_a_reload_too(bars):
    bars = bars.assign(funding=bars.index, flow=-bars.index)
    script = Script(bars_wanted=100, inputs=["flow", "funding"])
    assert script.decide(bars[:400]).bars[0].inputs == [-300, 300]
    script.serve(bars_wanted=100, inputs=["funding", "flow"])
    assert script.decide(bars[:401]).bars[0].inputs == [301, -301]
    script.serve(bars_wanted=100, inputs=["funding", "BTCUSD"])
    with pytest.raises(Invalid, match="no column BTCUSD"):
        script.decide(bars[:402])
