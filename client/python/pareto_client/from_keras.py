"""Saves a Keras Transformer as a pareto model file. Needs Keras 3.0.5 or later, any back end.

The model must map token ids to logits through an `Embedding`, blocks of `MultiHeadAttention`,
`LayerNormalization`, two `Dense` and `LayerNormalization` with the norms after the residual sums,
and a last `Dense`. Its weights are put into a twin that is wired as pareto computes, and it is
saved only if the two agree. That also shows whether it is causal and whether it adds positions.
"""

import itertools
import os
from collections.abc import Iterator
from typing import Any

import keras
import numpy as np
from keras import layers
from numpy.typing import NDArray

from pareto_client import modelfile

_ACTIVATIONS = {"linear": "none", "relu": "relu", "tanh": "tanh", "sigmoid": "sigmoid"}
_SHAPE = (
    "pareto needs one Embedding, blocks of MultiHeadAttention, LayerNormalization(epsilon=1e-6) "
    "after each residual sum and two Dense, and a last Dense, all with biases; a padding mask must "
    "reach every attention layer"
)


def sinusoidal_positions(tokens: int, width: int) -> NDArray[np.float32]:
    """What `positions: sinusoidal` adds to the embeddings, as `[tokens, width]`."""
    channel = np.arange(width)
    angle = np.arange(tokens)[:, None] / 10000 ** ((channel - channel % 2) / width)
    return np.asarray(np.where(channel % 2, np.cos(angle), np.sin(angle)), dtype=np.float32)


def save(model: Any, path: str | os.PathLike[str], tokens: int) -> str:
    """Saves `model` for sequences of up to `tokens` ids, and returns the file's version.

    Raises ValueError if pareto would compute something else.
    """
    found = list(_leaves(model))
    tables, attentions, norms, denses = (
        [layer for layer in found if isinstance(layer, kind)]
        for kind in (
            layers.Embedding,
            layers.MultiHeadAttention,
            layers.LayerNormalization,
            layers.Dense,
        )
    )
    if (len(tables), len(norms), len(denses)) != (1, 2 * len(attentions), len(norms) + 1):
        raise ValueError(_SHAPE)
    blocks = list(zip(attentions, norms[::2], denses[::2], denses[1::2], norms[1::2], strict=False))
    table = tables[0].get_weights()[0]
    causal, sinusoidal = _wiring(model, tables[0], blocks, denses[-1], tokens)

    vocabulary, width = table.shape
    positions = "sinusoidal" if sinusoidal else "none"
    specs = [
        {"type": "embedding", "vocabulary": vocabulary, "width": width, "positions": positions}
    ]
    tensors = {"layers.0.weight": table}
    for block in blocks:
        tensors |= _block_tensors(f"layers.{len(specs)}", *block)
        specs.append(_block_spec(block, width, causal))
    tensors |= _affine(f"layers.{len(specs)}", denses[-1].get_weights())
    last = {"size": denses[-1].units, "width": width, "activation": _activation(denses[-1])}
    specs.append({"type": "dense", **last})
    return modelfile.save(path, {"input": {"tokens": tokens}, "layers": specs}, tensors)


def _leaves(layer: Any) -> Iterator[Any]:
    """A layer and every one within it, in the order of their definition."""
    yield layer
    # Only a model lists its layers in public, and PyTorch keeps them out of a layer's attributes.
    for inner in layer.layers if isinstance(layer, keras.Model) else layer._layers:
        yield from _leaves(inner)


def _activation(dense: Any) -> str:
    name = getattr(dense.activation, "__name__", "custom")
    if name not in _ACTIVATIONS:
        raise ValueError(f"{dense.name} has the activation {name}; use {', '.join(_ACTIVATIONS)}")
    return _ACTIVATIONS[name]


def _affine(name: str, weights: list[Any]) -> dict[str, Any]:
    weight, bias = weights
    return {f"{name}.weight": weight.T, f"{name}.bias": bias}


def _block_tensors(name: str, attention: Any, *others: Any) -> dict[str, Any]:
    *projections, out, out_bias = attention.get_weights()
    qkv = np.stack(projections[::2], axis=1)  # [width, Q K V, head, head_size]
    width = len(qkv)
    tensors = _affine(f"{name}.qkv", [qkv.reshape(width, -1), np.stack(projections[1::2]).ravel()])
    tensors |= _affine(f"{name}.out", [out.reshape(-1, width), out_bias])
    for part, layer in zip(("norm1", "ff1", "ff2", "norm2"), others, strict=True):
        tensors |= _affine(f"{name}.{part}", layer.get_weights())
    return tensors


def _block_spec(block: tuple[Any, ...], width: int, causal: bool) -> dict[str, Any]:
    attention, _, ff1, ff2, _ = block
    return {
        "type": "attention",
        "width": width,
        "heads": attention.num_heads,
        "head_size": attention.key_dim,
        "hidden": ff1.units,
        "causal": causal,
        "activation": _activation(ff1),
        "output_activation": _activation(ff2),
    }


def _twin(layer: Any, x: Any, **options: bool) -> Any:
    """Applies a layer with the same weights, and otherwise with pareto's settings."""
    inputs = [x]
    if isinstance(layer, layers.MultiHeadAttention):
        twin, inputs = layers.MultiHeadAttention(layer.num_heads, layer.key_dim), [x, x]
    elif isinstance(layer, layers.Dense):
        twin = layers.Dense(layer.units, _activation(layer).replace("none", "linear"))
    else:
        twin = layers.LayerNormalization(epsilon=1e-6)
    twin(*inputs)
    if [w.shape for w in twin.weights] != [w.shape for w in layer.weights]:
        raise ValueError(f"{layer.name} has other weights than expected: {_SHAPE}")
    twin.set_weights(layer.get_weights())
    return twin(*inputs, **options)


def _wiring(
    model: Any, embedding: Any, blocks: list[Any], last: Any, tokens: int
) -> tuple[bool, bool]:
    """Returns (causal, sinusoidal) of the twin that gives the model's logits."""
    table = embedding.get_weights()[0]
    length = (tokens + 1) // 2 if embedding.mask_zero else tokens  # Padding must change nothing.
    ids = np.random.default_rng(0).integers(1, len(table), (1, length))
    padded = np.pad(ids, [(0, 0), (0, tokens - length)])
    expected = keras.ops.convert_to_numpy(model(padded, training=False))[:, :length]
    errors = {}
    for causal, sinusoidal in itertools.product((False, True), repeat=2):
        x = table[ids] + sinusoidal * sinusoidal_positions(length, table.shape[1])
        x = keras.ops.convert_to_tensor(x)
        for attention, norm1, ff1, ff2, norm2 in blocks:
            x = _twin(norm1, x + _twin(attention, x, use_causal_mask=causal))
            x = _twin(norm2, x + _twin(ff2, _twin(ff1, x)))
        got = keras.ops.convert_to_numpy(_twin(last, x))
        errors[causal, sinusoidal] = (
            np.abs(got - expected).max() if got.shape == expected.shape else np.inf
        )
    best = min(errors, key=errors.__getitem__)
    if not errors[best] <= 2e-5 * max(1, np.abs(expected).max()):
        raise ValueError(f"the logits would be off by {errors[best]:.2g}: {_SHAPE}")
    return best
