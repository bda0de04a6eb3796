"""A real scheduler with two workers on loopback. Each worker has a folder and a cache of its own."""

import json
import os
import signal
import time
from pathlib import Path

import pytest

distributed = pytest.importorskip("distributed")

from bench.running.cluster import worker_environments  # noqa: E402

# A sum split over other threads differs in its last digits.
ONE_THREAD = {"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
SLOW = """
import os, time, mine
class Slow(mine.Seeded):
    def fit(self, train, dev):
        try:
            with open({mark!r}, "x", encoding="utf-8") as file:
                file.write(str(os.getppid()))
        except FileExistsError:
            return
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


def test_a_worker_killed_mid_job_still_gives_a_serial_runs_predictions(own, python, address, tmp_path):
    mark = tmp_path / "started"
    (tmp_path / "slow.py").write_text(SLOW.format(mark=str(mark)), "utf-8")
    command = [
        "-m",
        "bench",
        "run",
        "--locators",
        "random,slow:Slow,gameiro",
        "--corpora",
        "sample-en",
        "--seeds",
        "2",
        "--force",
    ]
    command += ["--set", "gameiro.encoder=random-weights:tiny"]
    spread = python(*command, "--scheduler", address, "--out", "spread")
    while not (mark.exists() and mark.stat().st_size):
        assert spread.poll() is None, spread.communicate()
        time.sleep(0.05)
    os.kill(int(mark.read_text("utf-8")), signal.SIGKILL)
    serial = python(*command, "--out", "serial", **ONE_THREAD)
    assert (spread.wait(120), serial.wait(120)) == (0, 0), spread.communicate()
    assert len(predictions(tmp_path / "serial")) == 6
    assert predictions(tmp_path / "spread") == predictions(tmp_path / "serial")


def test_local_workers_report_a_failure_and_go_on(own, python, tmp_path):
    (tmp_path / "trouble").write_text("out of cheese", "utf-8")
    process = python(
        *[
            "-m",
            "bench",
            "run",
            "--locators",
            "mine:Mine,mine:Fragile",
            "--corpora",
            "toy.jsonl",
            "--jobs",
            "2",
        ]
    )
    _, errors = process.communicate(timeout=120)
    assert process.returncode == 1 and "out of cheese" in errors and "Traceback" not in errors, errors
    rows = json.loads((tmp_path / "reports/latest/results.json").read_bytes())["rows"]
    assert [row["f1"] for row in rows] == [None, 0.75]


def test_local_workers_share_the_cores_and_take_a_gpu_each():
    found = worker_environments(2, ["3", "5"], cores=8)
    assert [(e["CUDA_VISIBLE_DEVICES"], e["OMP_NUM_THREADS"]) for e in found] == [("3", "4"), ("5", "4")]
