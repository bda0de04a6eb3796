import gc
import json
import os
import sys
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest
import typer

from bench.cli import main
from corpora import catalog
from corpora.corpus import CorpusUnavailable
from tests.fake_pivot import no_encoder, pivot  # noqa: F401 (fixtures)
from tests.mock_server import server  # noqa: F401 (a fixture)

if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ["OMP_NUM_THREADS"] = "1"  # the workers' thread pools would fight over the cores


def pytest_collection_finish():
    gc.freeze()  # or every collection walks all that torch and the tests have imported


@pytest.fixture(scope="session", autouse=True)
def no_downloads():
    os.environ["PUNBENCH_OFFLINE"] = "1"
    os.environ["HF_HUB_OFFLINE"] = "1"


@pytest.fixture(scope="session", autouse=True)
def bytecode_for_new_processes():
    """Tests start hundreds of them, and each would compile this project again."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@pytest.fixture(scope="session", autouse=True)
def start_up_once():
    """A command builds its options once. Tests give hundreds."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(typer.main, "get_command", cache(typer.main.get_command))
        yield


@pytest.fixture(autouse=True)
def plots_only_on_request(request, monkeypatch):
    """Drawing is most of a small run's time."""
    if "with_plots" not in request.keywords:
        monkeypatch.setattr("bench.report.plots.draw", lambda tables, throughput: {})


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
        imported_before = set(sys.modules)
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        # A user's module is imported afresh by each command, as it would be by a new process.
        for name in sys.modules.keys() - imported_before:
            if Path(vars(sys.modules[name]).get("__file__") or "/").is_relative_to(tmp_path):
                del sys.modules[name]
        out, err = capsys.readouterr()
        return SimpleNamespace(code=stop.value.code, out=out, err=err)

    return call


USERS_LOCATORS = """
import signal, time
from dataclasses import dataclass
from pathlib import Path

from locators import Location

def the_run():
    import psutil
    return next(p for p in psutil.Process().parents() if "serve()" not in str(p.cmdline()))

class Mine:
    place = -1

    def fit(self, train, dev):
        with open("fits.log", "a", encoding="utf-8") as log:
            log.write(type(self).__name__ + "\\n")

    def locate(self, texts):
        return [Location([1.0] * len(t.tokens), [self.place % len(t.tokens)]) for t in texts]

class First(Mine):
    place = 0

class Seeded(Mine):
    @dataclass(frozen=True)
    class Settings:
        seed: int = 0

    def __init__(self, settings):
        self.settings, self.place = settings, settings.seed - 1

class Fragile(Mine):
    def fit(self, train, dev):
        trouble = Path("trouble").read_text(encoding="utf-8") if Path("trouble").exists() else ""
        if trouble.startswith("SIG"):
            the_run().send_signal(getattr(signal, trouble))
            time.sleep(10)
        if trouble:
            raise RuntimeError(trouble)
        super().fit(train, dev)
"""


@pytest.fixture
def toy_files(tmp_path):
    """mine.py, and toy.jsonl: 30 of its 40 test texts end on their pun, and 10 begin with it."""
    (tmp_path / "mine.py").write_text(USERS_LOCATORS, encoding="utf-8")
    lines = [
        {
            "id": f"t{number}",
            "tokens": [f"a{number}", f"b{number}", f"c{number}"],
            "labels": [0, 0, 1] if number % 4 else [1, 0, 0],
            "split": "test" if number < 40 else "dev" if number < 44 else "train",
            "group": f"g{number}",
        }
        for number in range(60)
    ]
    (tmp_path / "toy.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines), encoding="utf-8")
