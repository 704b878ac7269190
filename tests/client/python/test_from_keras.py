"""The converter takes what pareto can compute, and nothing else. It needs Keras."""

from contextlib import nullcontext

import pytest
from programs import pareto

keras = pytest.importorskip("keras", reason="Keras is not installed; `./run peers` has it")

from keras import layers  # noqa: E402
from pareto_client import from_keras, modelfile  # noqa: E402


class Block(keras.Layer):
    def __init__(self, epsilon=1e-6, activation="relu", norm_first=False, **attention):
        super().__init__()
        self.norm_first = norm_first
        self.attention = layers.MultiHeadAttention(2, 3, **attention)
        self.feed = keras.Sequential([layers.Dense(7, activation), layers.Dense(8)])
        self.norms = [layers.LayerNormalization(epsilon=epsilon) for _ in range(2)]

    def call(self, x):
        branches = (lambda x: self.attention(x, x, use_causal_mask=True), self.feed)
        for branch, norm in zip(branches, self.norms, strict=True):
            x = x + branch(norm(x)) if self.norm_first else norm(x + branch(x))
        return x


def model_with(*middle, last=None):
    start = [keras.Input((9,), dtype="int32"), layers.Embedding(11, 8)]
    return keras.Sequential([*start, *middle, layers.Dense(11, last)])


def test_blocks_may_be_layers_of_their_own(tmp_path):
    from_keras.save(model_with(Block(), Block(activation="tanh")), tmp_path / "model", 9)
    embedding, first, second, _ = modelfile.load(tmp_path / "model").architecture["layers"]
    assert embedding["positions"] == "none"
    assert (first["causal"], first["activation"], second["activation"]) == (True, "relu", "tanh")
    assert "1 to 9 token ids, each below 11" in pareto("inspect", tmp_path / "model")


class PrivateBlock(keras.Layer):
    def __init__(self):
        super().__init__()
        self._parts = {"block": Block()}

    def call(self, x):
        return self._parts["block"](x)


def test_layers_are_found_wherever_a_block_keeps_them(tmp_path):
    from_keras.save(model_with(PrivateBlock()), tmp_path / "model", 9)
    assert modelfile.load(tmp_path / "model").architecture["layers"][1]["type"] == "attention"


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: model_with(Block(epsilon=1e-3)), "would be off"),
        (lambda: model_with(Block(norm_first=True)), "would be off"),
        (lambda: model_with(layers.Rescaling(3), Block()), "would be off"),
        (lambda: model_with(Block(activation="leaky_relu")), "activation leaky_relu"),
        (lambda: model_with(Block(), last="softmax"), "activation softmax"),
        (lambda: model_with(Block(use_bias=False)), "other weights"),
        (lambda: model_with(Block(value_dim=5)), "other weights"),
        (lambda: model_with(Block(), layers.Dense(8)), "pareto needs"),
    ],
)
def test_another_computation_is_refused(tmp_path, build, cause):
    with pytest.raises(ValueError, match=cause):
        from_keras.save(build(), tmp_path / "model", 9)
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize("masked", [1, 2])
def test_padding_must_be_masked_in_every_block(tmp_path, masked):
    ids = keras.Input((9,), dtype="int32")
    x = keras.ops.add(layers.Embedding(11, 8, mask_zero=True)(ids), 0.0)  # It drops the mask.
    for block in range(2):
        seen = keras.ops.not_equal(ids, 0)[:, None, :] if block < masked else None
        x = x + layers.MultiHeadAttention(2, 3)(x, x, attention_mask=seen)
        x = layers.LayerNormalization(epsilon=1e-6)(x)
        x = layers.LayerNormalization(epsilon=1e-6)(x + layers.Dense(8)(layers.Dense(7)(x)))
    model = keras.Model(ids, layers.Dense(11)(x))
    with pytest.raises(ValueError, match="padding mask") if masked < 2 else nullcontext():
        from_keras.save(model, tmp_path / "model", 9)
