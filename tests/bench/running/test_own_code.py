"""A user's locator runs in processes of its own, every time."""

import json
import os
import random
import re
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest

import bench
import punbench
from bench.running import provenance
from bench.running.isolation.process import UserCode, end_hosts
from bench.running.provenance import is_the_users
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
CONFIGURED = """
import json, pathlib, mine
class Configured(mine.Mine):
    def fit(self, train, dev):
        config = json.loads(pathlib.Path("config.json").read_bytes())
        if config.get("dies_after") == len(pathlib.Path("fits.log").read_bytes().split()):
            raise KeyboardInterrupt
        super().fit(train, dev)
        self.place = config["place"]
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
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(content, "utf-8")


def test_no_fit_sees_what_another_left_in_the_module(run, rows):
    write("memory.py", MEMORY)
    assert run("memory:Memory", "--folds", "2").code == 0
    # In one process, the second fold would know the first fold's training labels, which are its test labels.
    assert (rows()["memory:Memory"]["n"], rows()["memory:Memory"]["f1"]) == (60, 0)


COUNTED = """
import os, sys, mine
sys.path.insert(0, "libraries/site-packages")
import slow_library
{at_import}
class Counted(mine.Mine):
    def fit(self, train, dev):
        import sklearn.stand_in
        assert not slow_library.SEEN and "SEEN" not in os.environ and {check}
        slow_library.SEEN = os.environ["SEEN"] = "a fold"
"""
NOTED = "with open('imports.log', 'a') as log: log.write(__name__ + ' ')\nSEEN = ''"


@pytest.mark.skipif(sys.platform != "linux", reason="only there is a fork safe")
@pytest.mark.parametrize(
    ("at_import", "check", "imports"),
    [
        ("", "True", 1),
        ("FILE = open('toy.jsonl')", "FILE.read()", 5),
        ("import threading; T = threading.Timer(60, print); T.daemon = True; T.start()", "T.is_alive()", 5),
    ],
    ids=["a plain module", "one with an open file", "one with a thread"],
)
def test_libraries_load_once_unless_a_fork_would_change_the_fit(run, at_import, check, imports):
    for name in ("slow_library.py", "sklearn/__init__.py", "sklearn/stand_in.py"):
        write(f"libraries/site-packages/{name}", NOTED)
    write("counted.py", COUNTED.format(at_import=at_import, check=check))
    result = run("counted:Counted", "--folds", "2", "--seeds", "2")
    assert result.code == 0 and "4 jobs" in result.err
    loaded = Path("imports.log").read_text("utf-8").split()
    assert loaded.count("slow_library") == loaded.count("sklearn.stand_in") == imports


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


POOLED = """
import atexit, concurrent.futures, multiprocessing, os, tempfile, mine
SHARED = tempfile.TemporaryDirectory()
class Pooled(mine.Mine):
    def fit(self, train, dev):
        global POOL
        assert os.path.exists(SHARED.name)
        atexit.register(os.mkdir, f"closed-{os.getpid()}")
        multiprocessing.set_start_method("fork")
        POOL = concurrent.futures.ProcessPoolExecutor(1, initializer=note_the_end)
        POOL.submit(abs, 1).result()
def note_the_end():
    multiprocessing.util.Finalize(None, lambda: open("ended", "w").close(), exitpriority=0)
"""


def test_a_fit_ends_its_pools_and_runs_its_own_exit_handlers_alone(run):
    write("pooled.py", POOLED)
    assert run("pooled:Pooled", "--folds", "2").code == 0
    assert Path("ended").exists() and len(list(Path().glob("closed-*"))) == 2


def test_an_edit_to_a_helper_that_is_imported_late_takes_effect(run, rows):
    write("helped.py", HELPED)
    for place, f1 in [(2, 0.75), (0, 0.25)]:
        write("lib/helper.py", f"PLACE = {place}")
        os.utime("lib/helper.py", (0, 0))  # so that its bytecode would pass for fresh
        run("helped:Helped")
        assert rows()["helped:Helped"]["f1"] == f1


@pytest.fixture
def configured(run):
    def call(*flags, **config):
        write("config.json", json.dumps(config))
        write("fits.log", "")
        result = run("configured:Configured", *flags)
        result.fits = len(Path("fits.log").read_bytes().split())
        return result

    write("configured.py", CONFIGURED)
    return call


def test_an_edit_to_a_file_that_the_locator_reads_is_scored_and_compared(cli, configured, rows):
    configured("--out", "before", place=2)
    assert configured(place=0).fits == 1 and rows()["configured:Configured"]["f1"] == 0.25
    assert cli("compare", "before", "reports/latest").code == 1
    assert "0 cached" in configured("--dry-run").out and "1 cached" in configured("--dry-run", "--resume").out


def test_resume_goes_on_from_the_stopped_run_and_takes_nothing_from_one_before(configured, rows):
    assert configured("--folds", "2", place=2).fits == 2
    stopped = configured("--folds", "2", place=0, dies_after=1)
    assert stopped.code == 130 and "run the same command with --resume" in stopped.err
    assert configured("--folds", "2", "--resume", place=0).fits == 1
    assert rows()["configured:Configured"]["f1"] == 0.25


def test_resume_takes_no_job_of_other_code(run, rows):
    run("mine:First")
    before = rows()["mine:First"]
    write("mine.py", Path("mine.py").read_text("utf-8").replace("place = 0", "place = 2"))
    run("mine:First", "--resume")
    after = rows()["mine:First"]
    assert after["f1"] == 0.75 and before["signature"] != after["signature"] and after["date"]


def test_the_folds_of_a_row_run_the_same_code(cli, toy_files):
    code = UserCode("mine:Mine")
    code.call(abs, 0)
    write("mine.py", Path("mine.py").read_text("utf-8") + "# edited")
    assert code.call(default_settings, "mine:Mine") == {}  # its host still has the code as it was
    end_hosts()
    with pytest.raises(ValueError, match=r"mine\.py was edited during the run"):
        code.call(default_settings, "mine:Mine")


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


def test_the_manuals_locator_runs_from_the_shell_and_from_python(cli, rows, capsys, monkeypatch):
    page = (provenance.HOME / "docs/your-locator.md").read_text("utf-8")
    locator, script = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    write("mine.py", locator)
    assert cli(*re.search(r"```sh\npunbench (.*)", page)[1].split()).code == 0
    monkeypatch.syspath_prepend(Path.cwd())
    exec(script, {})
    punbench.check_locator(sys.modules.pop("mine").Mine)
    (line,) = (line for line in capsys.readouterr().out.splitlines() if line.startswith("| Mine"))
    assert f"{rows()['mine:Mine']['f1']:.3f} (" in line


def test_libraries_and_punbench_are_not_the_users_files(tmp_path):
    assert not any(is_the_users(module.__file__) for module in (pytest, json, bench, punbench))
    assert is_the_users(str(tmp_path / "mine.py"))
    project = tomllib.loads((provenance.HOME / "pyproject.toml").read_text("utf-8"))
    for package in project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]:
        assert not is_the_users(str(provenance.HOME / package / "__init__.py"))


def test_a_hidden_word_comes_back_from_the_process_and_from_the_cache(run):
    write("mine.py", Path("mine.py").read_text("utf-8").replace("]) for t", "], sounds_like='wine') for t"))
    for folder in ("fitted", "cached"):
        run("mine:Mine", "--resume", "--out", folder)
        lines = Path(folder, "predictions/toy/mine:Mine.jsonl").read_bytes().splitlines()
        assert {json.loads(line)["sounds_like"] for line in lines} == {"wine"}
    assert Path("fits.log").read_bytes() == b"Mine\n"
