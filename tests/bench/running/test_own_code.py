"""A user's locator runs in processes of its own, and is keyed by the source that it ran."""

import json
import random
from pathlib import Path

import numpy as np
import pytest

import bench
from bench.running.child import is_installed
from bench.running.description import of_own
from bench.running.own_code import OwnCode
from locators.registry import default_settings

MEMORY = """
from locators import Location
SEEN = {}
class Memory:
    def fit(self, train, dev):
        SEEN.update({e.tokens: e.gold for e in [*train, *dev]})
    def locate(self, texts):
        return [Location([1] * len(t.tokens), SEEN.get(t.tokens, [])) for t in texts]
"""
UNRULY = """
import multiprocessing, os, signal, mine
class Exits(mine.Mine):
    def fit(self, train, dev): os._exit(0)
class Crashes(mine.Mine):
    def locate(self, texts): os.kill(os.getpid(), signal.SIGKILL)
class Wanders(mine.Mine):
    def fit(self, train, dev):
        os.chdir("elsewhere")
        with multiprocessing.Pool(1) as pool:
            pool.map(abs, [1])
class Raises(mine.Mine):
    def fit(self, train, dev): deep_down()
def deep_down(): return {}["cheese"]
"""
HELPED = """
import sys, mine
class Helped(mine.Mine):
    def fit(self, train, dev):
        super().fit(train, dev)
        sys.path.insert(0, "lib")
        from helper import PLACE
        self.place = PLACE
"""
DRAWS = """
import random, numpy, torch, mine
from locators import Location
DRAWN = [random.random(), numpy.random.rand(), torch.initial_seed()]
class Draws(mine.Mine):
    def locate(self, texts): return [Location(DRAWN, []) for _ in texts]
"""
ENUM = """
import enum, dataclasses, mine
class End(enum.Enum):
    first = 0
    last = -1
class Ends(mine.Mine):
    @dataclasses.dataclass(frozen=True)
    class Settings:
        end: End = End.last
    def __init__(self, settings): self.place = settings.end.value
"""


def write(name, content):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(content, "utf-8")


def test_no_fit_sees_what_another_left_in_the_module(run, rows):
    write("memory.py", MEMORY)
    assert run("memory:Memory", "--folds", "2").code == 0
    # In one process, the second fold would know the first fold's training labels, which are its test labels.
    assert (rows()["memory:Memory"]["n"], rows()["memory:Memory"]["f1"]) == (60, 0)


def test_an_exit_a_crash_or_a_change_of_folder_touches_only_its_own_row(run, rows):
    write("unruly.py", UNRULY)
    write("elsewhere/dies.py", "")
    write("dies.py", "import os; os._exit(3)")
    result = run("dies:Early,unruly:Exits,unruly:Crashes,unruly:Raises,unruly:Wanders")
    assert result.code == 1 and rows()["unruly:Wanders"]["f1"] == 0.75
    assert not Path("elsewhere/reports").exists()
    reasons = {name: row.get("reason", "") for name, row in rows().items()}
    assert "status 3" in reasons["dies:Early"] and "status 0" in reasons["unruly:Exits"]
    assert "Killed" in reasons["unruly:Crashes"] and "KeyError" in reasons["unruly:Raises"]
    frames = [line for line in result.err.splitlines() if line.startswith("  File")]
    assert [frame.rpartition(" in ")[2] for frame in frames] == ["fit", "deep_down"]
    assert 'return {}["cheese"]' in result.err


def test_a_helper_imported_late_from_an_inserted_path_keys_the_cache(run, rows):
    write("helped.py", HELPED)
    write("lib/helper.py", "PLACE = 2")
    run("helped:Helped")
    before = rows()["helped:Helped"]
    assert "1 cached" in run("helped:Helped", "--dry-run").out
    write("lib/helper.py", "PLACE = 0")
    run("helped:Helped")
    after = rows()["helped:Helped"]
    assert (before["f1"], after["f1"]) == (0.75, 0.25) and before["signature"] != after["signature"]
    assert after["sources"].keys() == {"helped.py", "mine.py", "lib/helper.py"}


def test_code_that_is_edited_after_it_was_keyed_does_not_run_under_that_key(cli, own):
    known = of_own(OwnCode("mine:Mine"))
    write("mine.py", Path("mine.py").read_text("utf-8") + "# edited")
    with pytest.raises(ValueError, match=r"mine\.py was edited during the run"):
        known.own.call(default_settings, "mine:Mine")


def test_random_numpy_and_torch_are_seeded_before_the_import(run):
    # A stand-in, since the real one takes seconds to import.
    write(
        "first/torch.py",
        "def manual_seed(seed):\n    global initial_seed\n    initial_seed = lambda: seed + 5",
    )
    write("draws.py", "import sys; sys.path.insert(0, 'first')" + DRAWS)
    run("draws:Draws", "--seeds", "2")
    line = Path("reports/latest/predictions/toy/seeds/draws:Draws.1.jsonl").read_bytes().splitlines()[0]
    expected = [random.Random(1).random(), np.random.RandomState(1).rand(), 6]
    assert json.loads(line)["scores"] == pytest.approx(expected, abs=1e-6)


def test_a_setting_of_the_users_own_type_reaches_its_process(run, rows):
    write("ends.py", ENUM)
    assert run("ends:Ends", "--set", "ends:Ends.end=0", "--tag", "first").code == 0
    assert rows()["ends:Ends@first"]["f1"] == 0.25


def test_libraries_and_punbench_are_not_the_users_files(tmp_path):
    assert all(is_installed(Path(module.__file__)) for module in (pytest, bench))
    assert not is_installed(tmp_path / "mine.py")
