import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import bench


@pytest.fixture
def run(cli, toy_files):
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
