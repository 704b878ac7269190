"""Reads and writes pareto model files as NumPy arrays.

The checks here cover the container. Whether the tensors fit the layers is for whoever builds those:
`pareto inspect`, the daemon or `pareto_client.nn`.
"""

import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import ArrayLike, NDArray

FORMATS = ("1", "2")


@dataclass(frozen=True)
class ModelFile:
    """A model file's contents. Tensors are named `layers.N.NAME`; a weight is `[out, in]`."""

    architecture: dict[str, Any]
    tensors: dict[str, NDArray[np.float32]]
    training: dict[str, Any] | None
    version: str
    metadata: dict[str, str]  # The file's own, with its format and the keys of other tools.

    def save(self, path: str | os.PathLike[str]) -> str:
        """As the function `save`, and with all that the file held."""
        return save(path, self.architecture, self.tensors, self.training, self.metadata)


def load(path: str | os.PathLike[str]) -> ModelFile:
    """Reads a model file. Raises ValueError, with the cause, if it is not a whole one."""
    try:
        with safetensors.safe_open(os.fspath(path), "numpy") as file:
            metadata = file.metadata() or {}
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if metadata.get("pareto.format") not in FORMATS:
            raise ValueError(f"pareto.format is {metadata.get('pareto.format')!r}, not 1 or 2")
        text = metadata.get("pareto.architecture", "")
        version = _checksum(text, tensors)
        if metadata.get("pareto.sha256") != version:
            raise ValueError("the checksum does not match the contents")
        _check_values(tensors)
        training = json.loads(metadata.get("pareto.training", "null"))
        return ModelFile(json.loads(text), tensors, training, version, metadata)
    except (safetensors.SafetensorError, TypeError, ValueError) as error:
        raise ValueError(f"{os.fspath(path)}: {error}") from error


def save(
    path: str | os.PathLike[str],
    architecture: Mapping[str, Any],
    tensors: Mapping[str, ArrayLike],
    training: Mapping[str, Any] | None = None,
    metadata: Mapping[str, str] | None = None,
) -> str:
    """Replaces `path` atomically, so it may lie in a served folder. Returns the model's version.

    With the `metadata` of the file that it came from, an unchanged model keeps its version.
    """
    arrays = {name: np.ascontiguousarray(value, np.float32) for name, value in tensors.items()}
    _check_values(arrays)
    metadata = dict(metadata or {})
    text = metadata.get("pareto.architecture", "null")
    if json.loads(text) != architecture:
        text = json.dumps(dict(architecture), allow_nan=False)
    version = _checksum(text, arrays)
    metadata["pareto.format"] = max(metadata.get("pareto.format", ""), _least_format(architecture))
    metadata |= {"pareto.architecture": text, "pareto.sha256": version}
    if training is not None:
        metadata["pareto.training"] = json.dumps(dict(training), allow_nan=False)
    _replace(Path(path).resolve(), safetensors.numpy.save(arrays, metadata))
    return version


def _least_format(architecture: Mapping[str, Any]) -> str:
    """Format 2 only adds keys, and `pareto models` tells a trading model of format 1 by this."""
    newer = {"features", "unit", "cost"} & set(architecture.get("market") or ()) or any(
        {"name", "from"} & set(layer)
        or layer.get("type") == "forecast"
        or (layer.get("type") == "conv" and "window" not in layer)
        for layer in architecture.get("layers", ())
    )
    return "2" if newer else "1"


def _checksum(text: str, tensors: Mapping[str, NDArray[np.float32]]) -> str:
    digest = hashlib.sha256(text.encode())
    for name in sorted(tensors):
        digest.update(tensors[name].tobytes())
    return digest.hexdigest()


def _check_values(tensors: Mapping[str, NDArray[np.float32]]) -> None:
    for name, values in tensors.items():
        if values.dtype != np.float32:
            raise ValueError(f"{name} is {values.dtype}, not float32")
        if not np.isfinite(values).all():
            raise ValueError(f"{name} holds a value that is not finite")


def _replace(path: Path, contents: bytes) -> None:
    # Not tempfile: its mode 0600 would hide the model from a daemon that runs as another user.
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    try:
        with partial.open("xb") as file:
            file.write(contents)
            file.flush()
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            shutil.copymode(path, partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
