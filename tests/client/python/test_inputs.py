"""A trained model with inputs of the user's own, in the real daemon."""

import json

import numpy as np
import pytest
from conftest import assert_close, train_on_inputs
from pareto_client import Account, Invalid, modelfile
from programs import pareto


def decide(client, bars, **options):
    return client.decide("own", "EURUSD", bars, Account.flat(1e4, 1), last_bar="closed", **options)


def test_a_frame_a_stream_and_a_file_agree(tmp_path, serve, connect, bars):
    frame = train_on_inputs(tmp_path, bars)
    daemon = serve(folder=tmp_path)
    client = connect(daemon.address)
    assert client.models()[0].inputs == ["flow", "interest"]
    flags = ["--model", "own", "--bars", tmp_path / "own.csv", "--server", daemon.address]
    wanted = json.loads(pareto("decide", *flags, "--json"))
    decide(client, frame[:-5], stream="s")
    for decision in (decide(client, frame), decide(client, frame[-6:], stream="s")):
        assert_close(decision.outlooks["buy"].quantiles, wanted["outlooks"][0]["quantiles"])
        assert_close(decision.forecasts[1].close, wanted["forecasts"][0]["close"])
    other = decide(client, frame.assign(flow=-frame.flow))
    assert other.outlooks["buy"].expected != decision.outlooks["buy"].expected
    with pytest.raises(Invalid, match="no column flow"):
        decide(client, frame.drop(columns="flow"))
    with pytest.raises(Invalid, match="interest"):
        decide(client, frame.assign(interest=np.inf))


def test_the_file_is_read_and_saved_whole(tmp_path, bars):
    train_on_inputs(tmp_path, bars)
    model = modelfile.load(tmp_path / "own.safetensors")
    modelfile.save(copy := tmp_path / "copy.safetensors", model.architecture, model.tensors)
    assert modelfile.load(copy).architecture == model.architecture
    assert "flow flow.missing interest.distance" in pareto("inspect", copy)
