"""`evaluate` scores a class or an instance as it is in memory, under a name that it has earned."""

import importlib
import os
import subprocess
import sys
import threading
from dataclasses import dataclass
from pathlib import Path

import pytest

import punbench
from bench.results import store
from punbench import Location

CONFIG = """
import functools, threading, types, typing
Word = typing.NewType("Word", str)
PLACE = 2
OPTIONS = types.SimpleNamespace(place=2)
LOCK = threading.Lock()
def place():
    with LOCK:
        return PLACE
@functools.cache
def cached(): return PLACE
def load():
    global MODEL
    MODEL = PLACE
"""
FITS = """
from __future__ import annotations
import dataclasses, importlib, multiprocessing.dummy, os, typing, mine, kit.config
from kit import config
from kit.config import OPTIONS, cached, place
def pooled(_): return place()
class Attribute(mine.Mine):
    def fit(self, train, dev):
        config.load()
        assert kit.config is config
        # Where processes are spawned, they import the files, as under plain Python.
        kind = multiprocessing.dummy if os.name == "nt" else multiprocessing.get_context("fork")
        with kind.Pool(1) as pool:
            places = {config.PLACE, config.MODEL, place(), cached(), OPTIONS.place, *pool.map(pooled, [1])}
        (self.place,) = places
class Late(mine.Mine):
    def fit(self, train, dev):
        from kit.config import PLACE
        self.place = PLACE
class Unloaded(mine.Mine):
    def fit(self, train, dev):
        import unloaded
        self.place = unloaded.PLACE
End = typing.Literal[0, 2]
class Annotated(mine.Mine):
    @dataclasses.dataclass(frozen=True)
    class Settings:
        end: End = 2
    def __init__(self, settings): self.settings, self.place = settings, settings.end
"""


@pytest.fixture
def fits(toy_files, tmp_path, monkeypatch):
    """The user's module, imported as in a notebook."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path("kit").mkdir()
    files = {"kit/config.py": CONFIG, "fits.py": FITS, "unloaded.py": "from kit.config import PLACE"}
    for name, content in files.items():
        Path(name).write_text(content, "utf-8")
    yield importlib.import_module("fits")
    for name in ("fits", "mine", "kit", "kit.config"):
        del sys.modules[name]


def test_a_change_in_memory_is_scored_however_the_module_is_reached(fits):
    fits.config.PLACE = fits.OPTIONS.place = 0
    scores = punbench.evaluate([fits.Attribute, fits.Late, fits.Unloaded], "toy.jsonl").scores
    assert scores.f1.tolist() == [0.25] * 3


def test_a_file_that_was_edited_after_its_import_is_not_read(fits):
    Path("mine.py").write_text("broken(", "utf-8")
    assert punbench.evaluate(fits.mine.First, "toy.jsonl").scores.f1.tolist() == [0.25]


def test_changed_values_that_cannot_be_copied_are_refused(fits):
    fits.OPTIONS.lock = threading.Lock()
    with pytest.raises(punbench.LocatorError, match="Attribute cannot be copied"):
        punbench.evaluate(fits.Attribute, "toy.jsonl")


def test_a_connection_that_is_not_the_files_own_is_refused(fits):
    with Path("mine.py").open("ab") as fits.config.LOCK, pytest.raises(punbench.LocatorError, match="LOCK"):
        punbench.evaluate(fits.Attribute, "toy.jsonl")


def test_a_setting_is_checked_by_an_annotation_of_the_users_module(fits):
    instance = fits.Annotated(fits.Annotated.Settings())
    with pytest.raises(punbench.LocatorError, match="end must be"):
        punbench.evaluate(instance, "toy.jsonl", set={"Annotated.end": 1})


class Derives:
    @dataclass(frozen=True)
    class Settings:
        seed: int = 0
        shift: int = 2

    def __init__(self, settings, extra=0):
        self.settings, self.place = settings, settings.seed + settings.shift + extra

    def fit(self, train, dev):
        pass

    def locate(self, texts):
        return [Location([1.0] * 3, [self.place % 3]) for _ in texts]


def test_an_instance_is_made_again_for_other_settings(toy_files, tmp_path):
    instance = Derives(Derives.Settings(seed=1))
    punbench.evaluate(
        instance, tmp_path / "toy.jsonl", set={"Derives.shift": 1}, seeds=2, out=tmp_path / "out"
    )
    (row,) = store.read(tmp_path / "out").rows
    assert (row["locator"], row["f1_by_seed"]) == ("Derives@shift=1", [0.75, 0.25])


@pytest.mark.parametrize("flags", [{"set": {"Derives.shift": 0}}, {"seeds": 2}])
def test_an_instance_that_is_more_than_its_settings_is_refused_for_others(toy_files, tmp_path, flags):
    with pytest.raises(punbench.LocatorError, match="cannot be made again with another s"):
        punbench.evaluate(Derives(Derives.Settings(), extra=1), tmp_path / "toy.jsonl", **flags)


def test_such_an_instance_is_scored_as_it_is(toy_files, tmp_path):
    assert (
        punbench.evaluate(Derives(Derives.Settings(), extra=1), tmp_path / "toy.jsonl").scores.f1[0] == 0.25
    )


def test_such_an_instance_runs_on_several_folds_with_one_seed(toy_files, tmp_path):
    instances = {"Fixed": Derives(Derives.Settings(), extra=1), "Free": Derives(Derives.Settings())}
    punbench.evaluate(instances, tmp_path / "toy.jsonl", folds=2, out=tmp_path / "out")
    seeds = {row["locator"]: row["fit_seeds"] for row in store.read(tmp_path / "out").rows}
    assert seeds == {"Fixed": [[0, 0]], "Free": [[0, 100]]}


PICKLES = """
import pickle, sys, punbench, mine
class Net: pass
class Earlier:
    place = 2
def tokenize(text): return text.split()
class Pickles(mine.Mine):
    class Nested: pass
    def fit(self, train, dev):
        assert type(pickle.loads(pickle.dumps([Net(), tokenize, self, self.Nested()]))[0]) is Net
        assert sys.argv[1:] == ["--flag"]
        with open("earlier.pkl", "rb") as file:
            self.place = pickle.load(file).place
with open("earlier.pkl", "wb") as file:
    pickle.dump(Earlier(), file)
print(punbench.evaluate(Pickles, "toy.jsonl", lang="en").scores.f1[0])
"""
GUARDED = """
import concurrent.futures, multiprocessing, punbench, mine
THREADS = concurrent.futures.ThreadPoolExecutor(1)
def one(): return 1
class Guarded(mine.Mine):
    def fit(self, train, dev):
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            self.place = pool.apply(one) + THREADS.submit(one).result()
if __name__ == "__main__":
    THREADS.submit(one).result()
    print(punbench.evaluate(Guarded, "toy.jsonl", lang="en").scores.f1[0])
"""
CIRCULAR = """
import punbench, mine
class Mine(mine.Mine): pass
punbench.evaluate("script:Mine", "toy.jsonl", lang="en")
"""


def run_script(folder, source):
    (folder / "script.py").write_text(source, "utf-8")
    environment = os.environ | {"PYTHONPATH": str(Path(punbench.__file__).parents[1])}
    command = [sys.executable, "script.py", "--flag"]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize("source", [PICKLES, GUARDED], ids=["pickles", "pools"])
def test_a_scripts_classes_and_functions_work_in_fit_as_they_do_in_the_script(toy_files, tmp_path, source):
    done = run_script(tmp_path, source)
    assert done.stdout == "0.75\n", done.stderr


def test_a_script_that_would_start_itself_without_end_is_refused(toy_files, tmp_path):
    done = run_script(tmp_path, CIRCULAR)
    assert done.returncode == 1 and "under `if __name__ == '__main__':`" in done.stderr


SCRIPT = """
import punbench, mine
WORDS = SAME = {"a", "b", "c", "d", "e"}
class Scripted(mine.Mine):
    def fit(self, train, dev):
        assert WORDS is SAME and train[0].language in {"en", "pt", "de"}
        super().fit(train, dev)
print(punbench.evaluate(Scripted, "toy.jsonl", lang="en", resume=True).scores.f1[0])
"""


def test_a_new_process_resumes_the_same_code(toy_files, tmp_path):
    for hash_seed in "12":
        variables = {"PYTHONHASHSEED": hash_seed, "PYTHONPATH": str(Path(punbench.__file__).parents[1])}
        command = [sys.executable, "-c", SCRIPT]
        assert subprocess.check_output(command, cwd=tmp_path, env=os.environ | variables).strip() == b"0.75"
    assert (tmp_path / "fits.log").read_bytes().split() == [b"Scripted"]
