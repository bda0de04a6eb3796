import os
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from bench.cli import main
from corpora import catalog
from corpora.corpus import CorpusUnavailable

if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ["OMP_NUM_THREADS"] = "1"  # the workers' thread pools would fight over the cores


@pytest.fixture(scope="session", autouse=True)
def no_downloads():
    os.environ["PUNBENCH_OFFLINE"] = "1"
    os.environ["HF_HUB_OFFLINE"] = "1"


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PUNBENCH_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="session")
def public(no_downloads):
    """Loads a public corpus by name, and skips the test where the corpora are not on disk."""
    try:
        for name in catalog.DEFAULT:
            catalog.load(name)
    except CorpusUnavailable:
        pytest.skip("needs the public corpora: run `punbench fetch`, or set PUNBENCH_DATA")
    return catalog.load


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs the command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def call(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        # A user's module is imported afresh by each command, as it would be by a new process.
        for name, module in list(sys.modules.items()):
            if Path(vars(module).get("__file__") or "/").is_relative_to(tmp_path):
                del sys.modules[name]
        out, err = capsys.readouterr()
        return SimpleNamespace(code=stop.value.code, out=out, err=err)

    return call
