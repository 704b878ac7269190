import os
import struct

import numpy as np
import pytest
from conftest import ROOT
from pareto_client import modelfile
from programs import pareto

SOURCE = ROOT / "tests/vectors/dense.safetensors"


def test_a_copy_has_the_same_version_and_loads_in_c(tmp_path):
    model, path = modelfile.load(SOURCE), tmp_path / "m.safetensors"
    strided = {name: np.asfortranarray(each, np.float64) for name, each in model.tensors.items()}
    assert modelfile.save(path, model.architecture, strided, {"seed": 7}) == model.version
    assert modelfile.load(path).training == {"seed": 7}
    assert model.version in pareto("inspect", path, "--json")


def test_a_saved_file_is_as_readable_as_any_other(tmp_path):
    (tmp_path / "other").touch()
    modelfile.save(tmp_path / "m", {}, {"a": [1]})
    assert (tmp_path / "m").stat().st_mode == (tmp_path / "other").stat().st_mode


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    path = tmp_path / "m"
    version = modelfile.save(path, {}, {"a": [1]})
    with pytest.raises(ValueError, match="a holds a value that is not finite"):
        modelfile.save(path, {}, {"a": [np.nan]})

    def full(descriptor):
        raise OSError("no space")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="no space"):
        modelfile.save(path, {}, {"a": [2]})
    assert list(tmp_path.iterdir()) == [path]
    assert modelfile.load(path).version == version


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda whole: whole[:-4] + struct.pack("<f", 9), "checksum"),
        (lambda whole: whole.replace(b'format":"1', b'format":"3'), "pareto.format is '3'"),
        (lambda whole: whole.replace(b'"F32"', b'"I32"'), "int32, not float32"),
        (lambda whole: whole[:-4], "damaged"),
        (lambda whole: b"", "damaged"),
    ],
)
def test_a_damaged_file_is_refused(tmp_path, damage, cause):
    path = tmp_path / "damaged"
    path.write_bytes(damage(SOURCE.read_bytes()))
    with pytest.raises(ValueError, match=cause):
        modelfile.load(path)


def test_saving_keeps_the_record_the_mode_and_a_link(tmp_path):
    modelfile.save(tmp_path / "first", {}, {"a": [1]}, {"seed": 7})
    (tmp_path / "target").touch(0o640)
    (tmp_path / "link").symlink_to("target")
    modelfile.load(tmp_path / "first").save(tmp_path / "link")
    assert modelfile.load(tmp_path / "target").training == {"seed": 7}
    assert (tmp_path / "target").stat().st_mode & 0o777 == 0o640
