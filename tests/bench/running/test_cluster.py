"""A real scheduler with two workers on loopback. Each worker has a folder and a cache of its own."""

import json
import threading
from contextlib import suppress
from functools import partial
from pathlib import Path

import pytest
import torch

distributed = pytest.importorskip("distributed")

from bench.backends import hardware  # noqa: E402
from bench.backends.choice import backend_of  # noqa: E402
from bench.results import machine  # noqa: E402
from bench.running import workers  # noqa: E402
from locators import registry  # noqa: E402

# A sum split over other threads differs in its last digits.
ONE_THREAD = {"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
KILLER = """
import pathlib, time, mine
class Killer(mine.Seeded):
    def fit(self, train, dev):
        try:
            pathlib.Path({mark!r}).touch(exist_ok=False)
        except FileExistsError:
            return
        assert "dask_worker" in str(mine.the_run().cmdline())
        mine.the_run().kill()
        time.sleep(100)
"""


def predictions(folder):
    return {
        path.relative_to(folder): path.read_bytes() for path in Path(folder).glob("predictions/**/*.jsonl")
    }


@pytest.fixture
def address(python, tmp_path):
    quiet = {"host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=0, processes=True, **quiet) as cluster:
        for name in ("one", "other"):
            (home := tmp_path / name).mkdir()
            flags = "--nthreads 1 --no-nanny --no-dashboard --host 127.0.0.1 --dashboard-address 127.0.0.1:0"
            command = ["-m", "distributed.cli.dask_worker", cluster.scheduler_address, *flags.split()]
            python(*command, cwd=home, PUNBENCH_CACHE=str(home), PUNBENCH_DATA=str(home), **ONE_THREAD)
        cluster.wait_for_workers(2, timeout=60)
        yield cluster.scheduler_address


def test_a_worker_killed_mid_job_still_gives_a_serial_runs_predictions(cli, toy_files, address, request):
    request.addfinalizer(partial(torch.set_num_threads, torch.get_num_threads()))
    torch.set_num_threads(1)
    mark = Path("killed").resolve()
    Path("killer.py").write_text(KILLER.format(mark=str(mark)), "utf-8")
    command = "run --locators random,killer:Killer,gameiro --corpora sample-en --seeds 2 --force"
    command += " --set gameiro.encoder=random-weights:tiny --set gameiro.epochs=2"
    spread = cli(*command.split(), "--scheduler", address, "--out", "spread")
    assert spread.code == 0 and mark.exists(), spread.err
    assert cli(*command.split(), "--out", "serial").code == 0
    assert len(predictions("serial")) == 6
    assert predictions("spread") == predictions("serial")


def test_local_workers_report_a_failure_and_go_on(toy_files, python, tmp_path):
    (tmp_path / "trouble").write_text("out of cheese", "utf-8")
    command = "-m bench run --locators mine:Mine,mine:Fragile --corpora toy.jsonl --jobs 2"
    process = python(*command.split())
    _, errors = process.communicate(timeout=120)
    assert process.returncode == 1 and "out of cheese" in errors and "Traceback" not in errors, errors
    rows = json.loads((tmp_path / "reports/latest/results.json").read_bytes())["rows"]
    assert [row["f1"] for row in rows] == [None, 0.75]


def test_local_workers_share_the_cores_and_take_a_gpu_each():
    found = workers.worker_environments(2, ["3", "5"], cores=8)
    assert [(e["CUDA_VISIBLE_DEVICES"], e["OMP_NUM_THREADS"]) for e in found] == [("3", "4"), ("5", "4")]


PACKAGED = """
import multiprocessing, sys
sys.path.insert(0, {library!r})
import mine, places
from .deep import SHIFT
class Packaged(mine.Mine):
    place = places.PLACE + SHIFT
    def fit(self, train, dev):
        with multiprocessing.Pool(1) as pool:
            pool.map(abs, [1])
"""


def test_a_worker_that_outlives_an_edit_runs_the_new_source(run, rows, tmp_path):
    files = {"kit/__init__.py": "", "kit/deep.py": "SHIFT = 0", "lib/places.py": "PLACE = 2"}
    for name, content in (files | {"kit/own.py": PACKAGED.format(library=str(tmp_path / "lib"))}).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content, "utf-8")
    quiet = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **quiet) as cluster:
        run("kit.own:Packaged", "--scheduler", cluster.scheduler_address)
        assert rows()["kit.own:Packaged"]["f1"] == 0.75
        (tmp_path / "kit/deep.py").write_text("SHIFT = 1", "utf-8")
        run("kit.own:Packaged", "--scheduler", cluster.scheduler_address)
        assert rows()["kit.own:Packaged"]["f1"] == 0.25


def test_a_worker_without_the_users_files_gets_them_with_the_job(cli, toy_files):
    code = backend_of("mine:Seeded")
    code.call(abs, 0)
    Path("mine.py").unlink()
    assert code.call(registry.default_settings, "mine:Seeded") == {"seed": 0}


def test_a_worker_with_several_threads_runs_one_job_at_a_time(run, monkeypatch):
    second_fit, overlaps = threading.Barrier(2, timeout=0.3), []

    def fit(self, train, dev):
        with suppress(threading.BrokenBarrierError):
            overlaps.append(second_fit.wait())

    monkeypatch.setattr("locators.baselines.LastWord.fit", fit)
    quiet = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, processes=False, **quiet) as cluster:
        assert run("last-word", "--seeds", "2", "--scheduler", cluster.scheduler_address).code == 0
    assert not overlaps


@pytest.mark.parametrize(("device", "dealt"), [("auto", ["3", "5"]), ("cuda:1", [])])
def test_local_workers_see_every_card_if_one_is_named(monkeypatch, device, dealt):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3,5")
    monkeypatch.setattr("torch.cuda.device_count", lambda: 2)
    monkeypatch.setattr("locators.neural.devices.has_kernels", bool)
    assert workers.gpus_to_deal([device]) == dealt


def test_a_figure_names_the_card_that_was_used(monkeypatch):
    monkeypatch.setattr("locators.neural.devices.choose_device", str)
    monkeypatch.setattr("torch.cuda.get_device_name", {"cuda:0": "Old", "cuda:1": "New"}.get)
    assert machine.device_name(hardware.device_used({"device": "cuda"}, {"device": "cuda:1"})) == "New"
