"""pareto's layers in PyTorch. `nn.Model` puts them together.

Each layer takes and returns flat rows, `[rows, size]`. Its constructor takes the size of its input
row and then the layer's keys in the architecture, and sets `size` to that of its output row.
"""

# A module's call returns Any, and PyTorch may not be installed at all.
# mypy: allow-subclassing-any, no-warn-return-any

import math
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "none": lambda x: x,
    "relu": functional.relu,
    "leaky_relu": functional.leaky_relu,
    "tanh": torch.tanh,
    "sigmoid": torch.sigmoid,
}

# Whether query i may see key j: for the even heads, and for the odd ones.
PATTERNS: dict[str, Callable[[Tensor, Tensor, int], tuple[Tensor, Tensor]] | None] = {
    "all": None,
    "local": lambda i, j, span: ((i - j).abs() < span, (i - j).abs() < span),
    "strided": lambda i, j, span: ((i - j).abs() < span, (i - j) % span == 0),
    "fixed": lambda i, j, span: (i // span == j // span, (j % span == span - 1) | (j == i)),
}


def _tokens(size: int, width: int) -> int:
    if size % width:
        raise ValueError(f"width {width} does not divide the input's size {size}")
    return size // width


class BatchNorm(nn.Module):
    """Standardises with stored statistics, which only `fit` changes."""

    running_mean: Tensor
    running_var: Tensor

    def __init__(self, inputs: int, /) -> None:
        super().__init__()
        self.size = inputs
        self.weight = nn.Parameter(torch.ones(inputs))
        self.bias = nn.Parameter(torch.zeros(inputs))
        self.register_buffer("running_mean", torch.zeros(inputs))
        self.register_buffer("running_var", torch.ones(inputs))

    def fit(self, rows: Tensor) -> None:
        """Takes the statistics from the training rows."""
        variance, mean = torch.var_mean(rows.detach().double(), 0, correction=0)
        self.running_mean.copy_(mean)
        self.running_var.copy_(variance)

    def forward(self, x: Tensor) -> Tensor:
        factor = torch.where(self.running_var > 0, self.running_var.rsqrt(), 0)
        return ((x - self.running_mean) * factor).clamp(-10, 10) * self.weight + self.bias


class Dense(nn.Linear):
    def __init__(
        self, inputs: int, /, size: int, activation: str = "none", width: int | None = None
    ) -> None:
        super().__init__(width or inputs, size)
        self.size = _tokens(inputs, self.in_features) * size
        self.activation = ACTIVATIONS[activation]
        self.per_token = width is not None

    def forward(self, x: Tensor) -> Tensor:
        if self.per_token:
            x = torch.unflatten(x, 1, (-1, self.in_features))
        return self.activation(super().forward(x)).flatten(1)


class Conv(nn.Linear):
    def __init__(
        self, inputs: int, /, window: int, step: int, filters: int, activation: str = "none"
    ) -> None:
        super().__init__(window, filters)
        positions = math.ceil((inputs - window) / step) + 1
        self.size = positions * filters
        self.step = step
        self.last_start = (positions - 1) * step
        self.padding = self.last_start + window - inputs
        self.activation = ACTIVATIONS[activation]

    def forward(self, x: Tensor) -> Tensor:
        if self.padding:
            x = functional.pad(x, (0, self.padding))
        return self.activation(super().forward(self.windows(x))).flatten(1)

    def windows(self, x: Tensor) -> Tensor:
        """Returns `[rows, positions, window]`."""
        if self.step == self.in_features:
            return torch.unflatten(x, 1, (-1, self.step))
        # Not unfold, which ONNX spells as one slice for each position.
        ends = range(self.last_start + 1, self.last_start + 1 + self.in_features)
        return torch.stack([x[:, start : end : self.step] for start, end in enumerate(ends)], 2)


class Embedding(nn.Embedding):
    signal: Tensor

    def __init__(
        self,
        inputs: int,
        /,
        vocabulary: int,
        width: int,
        positions: str = "none",
        dropout: float = 0,
    ) -> None:
        super().__init__(vocabulary, width)
        self.size = inputs * width
        self.dropout = nn.Dropout(dropout)
        channel = torch.arange(width, dtype=torch.float64)
        angle = torch.arange(inputs)[:, None] / 10000 ** ((channel - channel % 2) / width)
        signals = {
            "none": torch.zeros_like(angle),
            "sinusoidal": torch.where(channel % 2 == 0, angle.sin(), angle.cos()),
        }
        self.register_buffer("signal", signals[positions].float(), persistent=False)

    def forward(self, ids: Tensor) -> Tensor:
        return self.dropout(super().forward(ids) + self.signal[: ids.shape[1]]).flatten(1)


class Attention(nn.Module):
    def __init__(
        self,
        inputs: int,
        /,
        width: int,
        heads: int,
        head_size: int,
        hidden: int,
        keep: float = 1,
        scores: str = "scaled",
        causal: bool = False,
        pattern: str = "all",
        span: int = 0,
        activation: str = "relu",
        output_activation: str = "none",
        dropout: float = 0,
    ) -> None:
        super().__init__()
        self.size = _tokens(inputs, width) * width
        self.width, self.heads, self.head_size = width, heads, head_size
        self.keep, self.causal, self.span = keep, causal, span
        self.row_max = {"scaled": False, "row_max": True}[scores]
        self.pattern = PATTERNS[pattern]
        if self.pattern and span < 1:
            raise ValueError(f"pattern {pattern} needs a span")
        self.activation = ACTIVATIONS[activation]
        self.output_activation = ACTIVATIONS[output_activation]
        self.dropout = nn.Dropout(dropout)
        self.qkv = nn.Linear(width, 3 * heads * head_size)
        self.out = nn.Linear(heads * head_size, width)
        self.ff1 = nn.Linear(width, hidden)
        self.ff2 = nn.Linear(hidden, width)
        self.norm1 = nn.LayerNorm(width, eps=1e-6)
        self.norm2 = nn.LayerNorm(width, eps=1e-6)

    def forward(self, x: Tensor, lengths: Tensor | None = None) -> Tensor:
        x = torch.unflatten(x, 1, (-1, self.width))
        q, k, v = self.qkv(x).unflatten(2, (3, self.heads, self.head_size)).permute(2, 0, 3, 1, 4)
        visible = self.visible(x, lengths)
        if self.keep == 1 and not self.row_max:
            mixed = functional.scaled_dot_product_attention(q, k, v, visible)
        else:
            mixed = self.weights(q @ k.transpose(2, 3), visible) @ v
        x = self.norm1(x + self.dropout(self.out(mixed.transpose(1, 2).flatten(2))))
        branch = self.output_activation(self.ff2(self.activation(self.ff1(x))))
        x = self.norm2(x + self.dropout(branch))
        return x.flatten(1)

    def visible(self, x: Tensor, lengths: Tensor | None) -> Tensor | None:
        """The keys that each query may see, to broadcast over the scores; None for all of them."""
        if not self.pattern and not self.causal and lengths is None:
            return None
        j = torch.arange(x.shape[1], device=x.device)
        i = j[:, None]
        mask = j <= (i if self.causal else torch.full_like(i, x.shape[1]))
        if self.pattern:
            even, odd = self.pattern(i, j, self.span)
            mask = mask & torch.stack([odd if head % 2 else even for head in range(self.heads)])
        if lengths is not None:
            # Padding sees itself, since a softmax over nothing is NaN.
            mask = mask & ((j < lengths[:, None, None, None]) | (j == i))
        return mask

    def weights(self, scores: Tensor, visible: Tensor | None) -> Tensor:
        """The softmax over the kept keys. Scores are `[rows, heads, query, key]`."""
        seen = scores if visible is None else scores.masked_fill(~visible, -math.inf)
        dropped = seen < self.lowest_kept(seen.detach(), visible)
        if self.row_max:
            highest = seen.amax(-1, keepdim=True)
            scores = scores / torch.where(highest == 0, 1, highest)
        return (scores * self.head_size**-0.5).masked_fill(dropped, -math.inf).softmax(-1)

    def kept(self, keys: int) -> int:
        return max(math.floor(keys * self.keep + 1e-6), min(keys, 3))

    def lowest_kept(self, seen: Tensor, visible: Tensor | None) -> Tensor:
        keys = int(seen.shape[-1])
        best = seen.topk(self.kept(keys)).values
        if visible is None:
            return best[..., -1:]
        places = torch.tensor([self.kept(n) - 1 for n in range(keys + 1)], device=seen.device)
        return best.gather(-1, places[visible.sum(-1, keepdim=True)].expand_as(best[..., :1]))


class Fqf(nn.Module):
    """A quantile function for each action. Its row is `expected`, `levels` and `quantiles`."""

    scale: Tensor
    frequency: Tensor

    def __init__(self, inputs: int, /, actions: int, quantiles: int) -> None:
        super().__init__()
        self.shape = (actions, quantiles)
        count = actions * quantiles
        self.size = actions + 2 * count
        self.fraction = nn.Linear(inputs, count)
        self.embed = nn.Linear(count, inputs)
        self.hidden = nn.Linear(inputs, 4 * count)
        self.value = nn.Linear(4 * count, count)
        self.register_buffer("scale", torch.ones(1))
        self.register_buffer("frequency", torch.arange(quantiles) * math.pi, persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        _, expected, levels, quantiles = self.distribution(x)
        return torch.cat([expected, levels.flatten(1), quantiles.flatten(1)], 1)

    def distribution(self, x: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Returns masses, expected, levels and quantiles: `[rows, actions]`, then the quantile."""
        masses = self.fraction(x).unflatten(1, self.shape).softmax(-1)
        levels = masses.cumsum(-1) - masses / 2
        gate = functional.leaky_relu(self.embed((levels * self.frequency).cos().flatten(1)))
        raw = self.value(functional.leaky_relu(self.hidden(x * gate))).unflatten(1, self.shape)
        mean = raw[..., :1]
        rise = functional.softplus(raw).cumsum(-1)  # Its first term cancels in the next line.
        quantiles = mean + rise - (masses * rise).sum(-1, keepdim=True)
        return masses, self.scale * mean[..., 0], levels, self.scale * quantiles


class Forecast(nn.Linear):
    """For each horizon, 11 rising quantiles of the close, the lowest low and the highest high.

    They are logarithms of returns in the row's unit of volatility, which the daemon applies.
    """

    PRICES, LEVELS, GAIN, LIMIT = 3, 11, 0.25, 20

    def __init__(self, inputs: int, /, horizons: Sequence[int]) -> None:
        ladders = len(horizons) * self.PRICES
        super().__init__(inputs, ladders * (self.LEVELS + 1))
        self.size = ladders * self.LEVELS

    def forward(self, x: Tensor) -> Tensor:
        raw = torch.unflatten(super().forward(x), 1, (-1, self.LEVELS + 1))
        scale = raw[..., :1].clamp(-self.LIMIT, self.LIMIT).exp()
        median = self.GAIN * raw[..., 1:2]
        down, up = (self.GAIN * raw[..., 2:]).clamp(-self.LIMIT, self.LIMIT).exp().chunk(2, -1)
        # Summed outward from the median, so that a large step in one tail blurs nothing else.
        below, above = median - down.flip(-1).cumsum(-1).flip(-1), median + up.cumsum(-1)
        return (scale * torch.cat([below, median, above], -1)).flatten(1)


LAYERS: dict[str, Callable[..., Any]] = {
    "batch_norm": BatchNorm,
    "conv": Conv,
    "dense": Dense,
    "embedding": Embedding,
    "attention": Attention,
    "fqf": Fqf,
    "forecast": Forecast,
}
