"""A user's locator runs in processes of its own, every time."""

import importlib
import json
import os
import random
import re
import sys
import tomllib
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import pytest

import bench
import punbench
from bench.backends import provenance
from bench.backends.provenance import is_the_users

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
    def locate(self, texts): os.kill(os.getpid(), signal.SIGTERM)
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
class Counted(mine.Mine):
    def fit(self, train, dev):
        assert not slow_library.SEEN and "SEEN" not in os.environ
        slow_library.SEEN = os.environ["SEEN"] = "a fold"
"""
NOTED = "with open('imports.log', 'a') as log: log.write(__name__ + ' ')\nSEEN = ''"


def test_each_fit_imports_everything_afresh(run):
    write("libraries/site-packages/slow_library.py", NOTED)
    write("counted.py", COUNTED)
    result = run("counted:Counted", "--folds", "2", "--seeds", "2")
    assert result.code == 0 and "4 jobs" in result.err
    assert len(Path("imports.log").read_bytes().split()) == 5  # once more, to describe it


CHECKPOINT = """
import dataclasses, os, pickle, tempfile
from locators import Location
WORK = tempfile.TemporaryDirectory()
PATH = os.path.join(WORK.name, "checkpoint.pkl")
class Memo:
    path = PATH
    def fit(self, train, dev):
        if not os.path.exists(self.path):
            with open(self.path, "wb") as file:
                pickle.dump({e.tokens: e.gold for e in train}, file)
        with open(self.path, "rb") as file:
            self.known = pickle.load(file)
    def locate(self, texts):
        return [Location([1] * len(t.tokens), self.known.get(t.tokens, [])) for t in texts]
class BySetting(Memo):
    @dataclasses.dataclass(frozen=True)
    class Settings:
        path: str = PATH
    def __init__(self, settings): self.path = settings.path
"""


def test_folds_share_no_folder_that_was_made_at_import(run, rows, monkeypatch):
    write("checkpoint.py", CHECKPOINT)
    assert run("checkpoint:Memo,checkpoint:BySetting", "--folds", "2").code == 0
    assert [row["f1"] for row in rows().values()] == [0, 0]
    monkeypatch.syspath_prepend(Path.cwd())
    module = importlib.import_module("checkpoint")
    with module.WORK:
        assert punbench.evaluate(module.Memo, "toy.jsonl", folds=2).scores.f1[0] == 0


POOLS = """
import concurrent.futures, multiprocessing, sys, mine
PROCESSES = multiprocessing.Pool(1)
THREADS = concurrent.futures.ThreadPoolExecutor(1)
THREADS.submit(abs, 1).result()
class Pools(mine.Mine):
    def fit(self, train, dev):
        assert sys.stdin.read() == "" and not sys.argv[1:]
        self.place = PROCESSES.apply(abs, [-1]) + THREADS.submit(abs, -1).result()
"""


def test_pools_that_were_started_at_import_work_in_every_fit(run, rows):
    write("pools.py", POOLS)
    assert run("pools:Pools", "--folds", "2").code == 0 and rows()["pools:Pools"]["f1"] == 0.75


AWKWARD = """
import dataclasses, mine
class Awkward(mine.Mine):
    citation = "@misc{awkward, title = {Awkward}}"
    @dataclasses.dataclass(frozen=True)
    class Settings:
        name: str = "a"
        cls: int = 0
        self: int = 0
        settings: int = 0
        seed: str = "text"
        derived: int = dataclasses.field(default=0, init=False)
        place: int | None = None
        def __post_init__(this):
            if this.place is None:
                object.__setattr__(this, "place", len(this.name) + this.cls + this.self + this.settings)
    def __init__(self, settings): self.place = settings.place
"""


def test_a_setting_may_have_any_name_and_may_follow_from_the_others(run, rows):
    write("awkward.py", AWKWARD)
    flags = [f"--set=awkward:Awkward.{one}" for one in ("name=ab", "cls=1", "self=1", "settings=1")]
    assert run("awkward:Awkward", *flags, "--tag", "t").code == 0
    row = rows()["awkward:Awkward@t"]
    assert (row["f1"], row["citation"]) == (0.75, "@misc{awkward, title = {Awkward}}")


OWN_SEED = """
import dataclasses, mine
class Own(mine.Mine):
    @dataclasses.dataclass(frozen=True)
    class Settings:
        random_state: int = 2
    def __init__(self, settings): self.place = settings.random_state
class Certain(mine.Mine):
    deterministic = True
"""


def test_random_state_takes_each_fits_seed_and_a_row_says_which_it_had(run, rows):
    write("own.py", OWN_SEED)
    assert run("own:Own", "--seeds", "3").code == 0
    row = rows()["own:Own"]
    assert (row["f1_by_seed"], row["fit_seeds"]) == ([0.75, 0.25, 0], [[0], [1], [2]])
    assert run("own:Own,own:Certain", "--folds", "2", "--out", "folds").code == 0
    own, certain = rows("folds")["own:Own"], rows("folds")["own:Certain"]
    assert own["fit_seeds"] == [[0, 100]] and "deterministic" not in own
    assert certain["deterministic"] is True and "fit_seeds" not in certain


LEAVES = """
import os, pathlib, signal, subprocess, sys, time, mine
class Leaves(mine.Mine):
    def fit(self, train, dev):
        server = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(100)"])
        pathlib.Path("pids").write_text(f"{os.getpid()} {server.pid}")
        if ENDING == "crash":
            os._exit(1)
        if ENDING != "return":
            mine.the_run().send_signal(getattr(signal, ENDING))
            time.sleep(100)
ENDING = os.environ["ENDING"]
"""


def is_running(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.parametrize("ending", ["return", "crash", "SIGTERM", "SIGINT"])
def test_no_process_is_left_behind(toy_files, python, tmp_path, ending):
    if (ending, sys.platform) == ("SIGINT", "win32"):
        pytest.skip("only a console can send Ctrl-C")
    (tmp_path / "leaves.py").write_text(LEAVES, "utf-8")
    # A shell's background jobs ignore SIGINT.
    script = "import signal, bench.cli; signal.signal(2, signal.default_int_handler); bench.cli.main()"
    process = python("-c", script, "run", "--locators=leaves:Leaves", "--corpora=toy.jsonl", ENDING=ending)
    process.communicate(timeout=60)  # which waits for every process that holds its output
    pids = list(map(int, (tmp_path / "pids").read_bytes().split()))
    psutil.wait_procs([psutil.Process(pid) for pid in pids if is_running(pid)], timeout=1)
    assert not any(map(is_running, pids))


def test_an_exit_a_crash_or_a_change_of_folder_touches_only_its_own_row(run, rows):
    write("unruly.py", UNRULY)
    write("elsewhere/dies.py", "")
    write("dies.py", "import os; os._exit(3)")
    result = run("dies:Early,unruly:Exits,unruly:Crashes,unruly:Raises,unruly:Wanders")
    assert result.code == 1 and rows()["unruly:Wanders"]["f1"] == 0.75
    assert not Path("elsewhere/reports").exists()
    reasons = {name: row.get("reason", "") for name, row in rows().items()}
    assert "status 3" in reasons["dies:Early"] and "status 0" in reasons["unruly:Exits"]
    killed = "status 15" if sys.platform == "win32" else "Terminated"
    assert killed in reasons["unruly:Crashes"] and "KeyError" in reasons["unruly:Raises"]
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
        multiprocessing.set_start_method("spawn")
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


def test_the_folds_of_a_row_run_the_same_code(run, rows):
    write("mine.py", Path("mine.py").read_text("utf-8").replace('"fits.log"', "__file__"))
    assert run("mine:Mine", "--folds", "2").code == 1
    assert "mine.py was edited during the run" in rows()["mine:Mine"]["reason"]


def test_random_numpy_and_torch_are_seeded_before_the_import(run):
    # A stand-in, since the real one takes seconds to import.
    write(
        "first/torch.py",
        "def manual_seed(seed):\n    global initial_seed\n    initial_seed = lambda: seed + 5",
    )
    write("draws.py", "import sys; sys.path.insert(0, 'first')" + DRAWS)
    run("draws:Draws", "--seeds", "2")
    line = Path("reports/latest/predictions/toy/seeds/draws%3ADraws.1.jsonl").read_bytes().splitlines()[0]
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
        lines = Path(folder, "predictions/toy/mine%3AMine.jsonl").read_bytes().splitlines()
        assert {json.loads(line)["sounds_like"] for line in lines} == {"wine"}
    assert Path("fits.log").read_bytes().split() == [b"Mine"]
