import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import bench

OWN_LOCATORS = """
import os, signal, time
from dataclasses import dataclass
from pathlib import Path

from locators import Location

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
            os.kill(os.getpid(), getattr(signal, trouble))
            time.sleep(10)
        if trouble:
            raise RuntimeError(trouble)
        super().fit(train, dev)
"""


@pytest.fixture
def own(tmp_path):
    """mine.py, and toy.jsonl: 30 of its 40 test texts end on their pun, and 10 begin with it."""
    (tmp_path / "mine.py").write_text(OWN_LOCATORS, encoding="utf-8")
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


@pytest.fixture
def run(cli, own):
    """`punbench run` on the toy corpus."""
    return lambda locators, *more: cli("run", "--locators", locators, "--corpora", "toy.jsonl", *more)


@pytest.fixture
def rows(tmp_path):
    """The rows of a folder with one corpus, by locator."""

    def read(folder="reports/latest"):
        stored = json.loads((tmp_path / folder / "results.json").read_bytes())
        return {row["locator"]: row for row in stored["rows"]}

    return read


@pytest.fixture
def python(tmp_path):
    """Starts a new Python that can import this project. Those left running are killed."""
    started = []

    def start(*arguments, cwd=tmp_path, **variables):
        environment = os.environ | {"PYTHONPATH": str(Path(bench.__file__).parents[1])} | variables
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        started.append(subprocess.Popen([sys.executable, *arguments], cwd=cwd, env=environment, **pipes))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


@pytest.fixture(autouse=True)
def plots_only_on_request(request, monkeypatch):
    """Drawing is most of a small run's time."""
    if "with_plots" not in request.keywords:
        monkeypatch.setattr("bench.report.plots.draw", lambda tables, throughput: {})
