import os
import shutil
import subprocess
import sys

import pytest
from conftest import ROOT
from pareto_client import pareto_pb2
from programs import pareto

PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
OFFLINE = ["--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir"]


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def test_the_generated_code_follows_the_proto(tmp_path):
    run(ROOT / "client/python/generate.sh", tmp_path)
    code = "import pareto_pb2; print(pareto_pb2.DESCRIPTOR.serialized_pb.hex())"
    fresh = run(sys.executable, "-c", code, cwd=tmp_path / "pareto_client").strip()
    assert fresh == pareto_pb2.DESCRIPTOR.serialized_pb.hex(), "run client/python/generate.sh"


def wheel(checkout):
    run(*PIP, "wheel", *OFFLINE, "./client/python", cwd=checkout)
    return next(checkout.glob("pareto_client-*.whl"))


def git_url(checkout):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "test"]):
        run("git", *command, cwd=checkout)
    return f"git+file://{checkout}#subdirectory=client/python"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_the_installed_package_works(source, tmp_path, daemon):
    checkout, site = tmp_path / "checkout", tmp_path / "site"
    shutil.copytree(ROOT / "client/python", checkout / "client/python")
    run(*PIP, "install", *OFFLINE, "--no-compile", "--target", site, source(checkout))
    code = f"""
import sys, pareto_client
print(pareto_client.__file__, len(pareto_client.Client("{daemon.address}").models()))
assert not {{"pandas", "torch"}} & set(sys.modules)
"""
    printed = run(sys.executable, "-c", code, env=os.environ | {"PYTHONPATH": str(site)})
    assert printed.split() == [str(site / "pareto_client/__init__.py"), "6"]
    assert (site / "pareto_client/py.typed").exists()
    assert (site / "pareto_client/pareto_pb2.pyi").exists()
    version = pareto("--version").split()[-1]
    assert (site / f"pareto_client-{version}.dist-info").exists()
