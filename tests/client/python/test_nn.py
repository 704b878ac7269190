import re

import pytest
from conftest import ROOT, assert_close, train_on_inputs, vector

torch = pytest.importorskip("torch", reason="PyTorch is not installed; `./run peers` has it")

from pareto_client import Client, modelfile  # noqa: E402
from pareto_client.nn import Model  # noqa: E402

VECTORS = sorted((ROOT / "tests/vectors").glob("*.safetensors"))
RELEASED = sorted((ROOT / "tests/released").rglob("*.safetensors"))


@pytest.mark.parametrize("path", VECTORS, ids=lambda path: path.stem)
def test_vectors_alone_and_in_a_batch(path):
    model = Model.load(path).requires_grad_(False)
    tokens = "tokens" in model.architecture["input"]
    inputs, expected = vector(path.stem)
    rows = [torch.tensor(row, dtype=torch.long if tokens else torch.float32) for row in inputs]
    lengths = torch.tensor([len(row) for row in rows]) if tokens else None
    together = model(torch.nn.utils.rnn.pad_sequence(rows, batch_first=True), lengths)
    for row, batched, wanted in zip(rows, together, expected, strict=True):
        assert_close(model(row[None]).numpy(), wanted)
        assert_close(batched.numpy().ravel()[: len(wanted)], wanted)


def test_a_model_trained_here_is_served(tmp_path, serve):
    attention = {"width": 4, "heads": 2, "head_size": 3, "hidden": 5, "keep": 0.5, "span": 3}
    layers = [
        {"type": "batch_norm"},
        {"type": "conv", "window": 3, "step": 3, "filters": 4},
        {"type": "attention", "pattern": "strided", "scores": "row_max", **attention},
        {"type": "fqf", "actions": 2, "quantiles": 3},
    ]
    torch.manual_seed(1)
    model = Model({"input": {"size": 29}, "layers": layers})
    rows = torch.randn(32, 29) * 5 + 3
    rows[:, 1] = 0.1
    model.layers[0].fit(rows)
    assert model.layers[0].running_var[1] == 0
    optimizer = torch.optim.Adam(model.parameters(), 0.01)
    losses = []
    for _ in range(30):
        optimizer.zero_grad()
        loss = (model(rows)[:, 0] - rows[:, 0] / 5).square().mean()
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    assert losses[-1] < losses[0] / 5
    version = model.eval().save(tmp_path / "m.safetensors")
    assert Model.load(tmp_path / "m.safetensors")(rows).equal(model(rows))
    served = serve(folder=tmp_path)
    with Client(served.address) as client:
        outputs = client.infer("m", rows.numpy())
    assert outputs.model_version == version
    assert_close(outputs.values, model(rows).detach().numpy())


@pytest.mark.parametrize(
    ("layer", "cause"),
    [
        ({"type": "lstm"}, "lstm"),
        ({"type": "dense", "size": 2, "from": "later"}, "later"),
        ({"type": "dense", "size": 2, "units": 2}, "units"),
        ({"type": "dense", "size": 2, "activation": "gelu"}, "gelu"),
        ({"type": "dense", "size": 2, "width": 4}, "width 4 does not divide"),
    ],
)
def test_a_wrong_layer_is_named(layer, cause):
    with pytest.raises(ValueError, match=f"layer 0: .*{cause}"):
        Model({"input": {"size": 6}, "layers": [layer]})


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: path.stem)
def test_a_copy_still_knows_which_bars_it_has_seen(path, tmp_path):
    record = modelfile.load(path).training
    assert record
    Model.load(path).save(tmp_path / "copy")
    assert modelfile.load(tmp_path / "copy").training == record
    Model.load(path).save(tmp_path / "copy", {"note": 1})
    assert modelfile.load(tmp_path / "copy").training == record | {"note": 1}


def test_the_examples_in_the_manual_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs/python.md").read_text()
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        if "torch" in example:
            exec(example, {})
    Model.load("mine.safetensors")


def assert_served_alike(model, folder, serve):
    version = model.save(folder / "m.safetensors")
    rows = torch.randn(8, model.architecture["input"]["size"])
    with Client(serve(folder=folder).address) as client:
        outputs = client.infer("m", rows.numpy())
    assert outputs.model_version == version
    assert_close(outputs.values, model(rows).detach().numpy())


def test_base_runs_as_in_c_and_is_saved_whole(tmp_path, serve):
    path = ROOT / "conf/base.safetensors"
    assert_served_alike(Model.load(path), tmp_path, serve)
    copy, original = modelfile.load(tmp_path / "m.safetensors"), modelfile.load(path)
    assert (copy.version, copy.training) == (original.version, original.training)
    assert copy.metadata["pareto.format"] == "2"


def test_two_heads_on_named_layers_run_as_in_c(tmp_path, serve):
    values = [{"type": kind, "relative": True} for kind in ("body", "up", "down")]
    features = [
        {"name": "recent", "values": values, "width": 3},
        {"name": "last", "history": 1, "values": values, "width": 3},
    ]
    market = {"history": 5, "timeframe": 3600, "unit": "volatility", "features": features}
    layers = [
        {"type": "batch_norm", "from": ["recent", "last"]},
        {"type": "conv", "filters": 4, "name": "tokens"},
        {"type": "batch_norm", "from": "account", "name": "held"},
        {"type": "fqf", "actions": 4, "quantiles": 3, "from": ["tokens", "held"]},
        {"type": "conv", "filters": 6, "from": ["tokens", "last"]},
        {"type": "forecast", "horizons": [2, 7]},
    ]
    torch.manual_seed(1)
    model = Model({"input": {"size": 28}, "market": market, "layers": layers}).eval()
    assert_served_alike(model, tmp_path, serve)
    assert modelfile.load(tmp_path / "m.safetensors").metadata["pareto.format"] == "2"


def test_a_model_with_own_inputs_runs_as_in_c(tmp_path, serve, bars):
    (trained := tmp_path / "trained").mkdir()
    train_on_inputs(trained, bars)
    assert_served_alike(Model.load(trained / "own.safetensors"), tmp_path, serve)
