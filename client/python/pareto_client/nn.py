"""Any pareto model in PyTorch, to train here and serve with paretod. Needs the `torch` extra."""

# A module's call returns Any, and PyTorch may not be installed at all.
# mypy: allow-subclassing-any, no-warn-return-any

import os
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor, nn

from . import modelfile
from .layers import LAYERS, Attention, BatchNorm, Conv, Dense, Embedding, Forecast, Fqf

__all__ = [
    "LAYERS",
    "Attention",
    "BatchNorm",
    "Conv",
    "Dense",
    "Embedding",
    "Forecast",
    "Fqf",
    "Model",
]

# Those of a market that lists none.
ARTICLE_FEATURES: list[dict[str, Any]] = [{"name": "bars", "width": 12}]


class _Source(NamedTuple):
    """What a layer may read: an earlier layer's output, or a part of the input row."""

    place: int | slice
    size: int
    width: int  # Of one token.


def _parts(architecture: Mapping[str, Any]) -> dict[str, _Source]:
    """The input row is each group of features in turn, and then the account."""
    (size,) = architecture["input"].values()
    parts, start = {"input": _Source(slice(None), size, size)}, 0
    if market := architecture.get("market"):
        for group in market.get("features") or ARTICLE_FEATURES:
            if "width" not in group:
                raise ValueError(f"the features {group['name']} must state their width")
            end = start + group.get("history", market["history"]) * group["width"]
            parts[group["name"]] = _Source(slice(start, end), end - start, group["width"])
            start = end
        parts["account"] = _Source(slice(start, None), size - start, size - start)
    return parts


def _joined(sources: list[_Source]) -> tuple[int, int]:
    """Their size end to end, and the width of its tokens. Unlike tokens become one."""
    _, size, width = sources[0]
    for source in sources[1:]:
        size += source.size
        width = width if source.width == width else size
    return size, width


def _build(keys: dict[str, Any], size: int, width: int) -> tuple[Any, int]:
    """Returns the layer, and the width of its output's tokens."""
    kind = keys.pop("type")
    if kind == "conv" and "window" not in keys and "step" not in keys:
        keys |= {"window": width, "step": width}
    layer = LAYERS[kind](size, **keys)
    if isinstance(layer, BatchNorm):
        return layer, width
    if isinstance(layer, Forecast):
        return layer, Forecast.LEVELS
    return layer, keys.get("filters") or keys.get("size") or keys.get("width") or layer.size


class Model(nn.Module):
    """Any pareto architecture. `Model(architecture)` starts from PyTorch's random weights."""

    def __init__(self, architecture: Mapping[str, Any]) -> None:
        super().__init__()
        self.architecture = dict(architecture)
        self.record: dict[str, Any] | None = None  # Of its training, with the bars it has seen.
        self.layers = nn.ModuleList()
        self._metadata: dict[str, str] = {}  # Of the file that it came from.
        self._reads: list[list[int | slice]] = []
        named = _parts(architecture)
        previous = named["input"]
        for index, layer in enumerate(architecture["layers"]):
            keys = dict(layer)
            name, names = keys.pop("name", None), keys.pop("from", None)
            try:
                if name in named:
                    raise ValueError(f"the name {name} is taken")
                names = [names] if isinstance(names, str) else names
                sources = [named[each] for each in names] if names else [previous]
                built, width = _build(keys, *_joined(sources))
            except KeyError as error:
                raise ValueError(f"layer {index}: unknown or missing name {error}") from None
            except (TypeError, ValueError) as error:
                raise ValueError(f"layer {index}: {error}") from None
            self.layers.append(built)
            self._reads.append([source.place for source in sources])
            previous = _Source(index, built.size, width)
            if name:
                named[name] = previous
        last = {layer["type"]: index for index, layer in enumerate(architecture["layers"])}
        both = architecture.get("market") and {"fqf", "forecast"} <= last.keys()
        self._heads = [last["fqf"], last["forecast"]] if both else [len(self.layers) - 1]

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Reads a model file, and returns the model in evaluation mode."""
        file = modelfile.load(path)
        model = cls(file.architecture)
        model.load_state_dict({name: torch.tensor(array) for name, array in file.tensors.items()})
        model.record, model._metadata = file.training, file.metadata
        return model.eval()

    def save(self, path: str | os.PathLike[str], training: Mapping[str, Any] | None = None) -> str:
        """Writes a model file atomically, and returns its version.

        It keeps the training record that was loaded, and `training` adds to that.
        """
        if self.record is not None:
            training = self.record | dict(training or {})
        tensors = {name: value.float().cpu().numpy() for name, value in self.state_dict().items()}
        return modelfile.save(path, self.architecture, tensors, training, self._metadata)

    def forward(self, x: Tensor, lengths: Tensor | None = None) -> Tensor:
        """Maps `[rows, size]` to `[rows, outputs]`, or ids to `[rows, tokens, outputs]`.

        A trading model's outputs are its outlooks and then its forecasts. `lengths` gives the true
        length of each sequence of ids, where they are padded at the end.
        """
        outputs: list[Tensor] = []
        for layer, places in zip(self.layers, self._reads, strict=True):
            y = _cat([outputs[at] if isinstance(at, int) else x[:, at] for at in places])
            outputs.append(layer(y, lengths) if isinstance(layer, Attention) else layer(y))
        y = _cat([outputs[head] for head in self._heads])
        return (
            torch.unflatten(y, 1, (x.shape[1], -1)) if "tokens" in self.architecture["input"] else y
        )


def _cat(parts: list[Tensor]) -> Tensor:
    return parts[0] if len(parts) == 1 else torch.cat(parts, 1)
