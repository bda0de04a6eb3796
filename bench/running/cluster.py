"""Jobs on Dask. A job travels with its data and returns its predictions, so workers share no folder."""

import logging
import os
import tempfile
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from bench import UsageError
from bench.results import machine
from bench.running import jobs
from bench.running.jobs import Job, Outcome, Unfinished
from bench.running.progress import RunProgress
from locators import external

try:
    import distributed
except ImportError as error:
    raise UsageError("--jobs and --scheduler need Dask. Install it: pip install distributed") from error

_CONNECT_TIMEOUT_S = 15
_WORKER_TIMEOUT_S = 3600  # a batch queue can be slow


class DaskWorkers:
    def __init__(self, client: Any) -> None:
        self._client = client

    def fingerprint(self, locator: str, settings: Mapping[str, Any], language: str) -> dict[str, Any]:
        """Asked of a worker, which may have a GPU that this machine lacks."""
        return self._client.submit(_fingerprint, (locator, _Opaque(settings), language), pure=False).result()

    def execute(self, todo: Sequence[Job], watcher: RunProgress) -> Iterator[tuple[Job, Outcome]]:
        futures = {
            self._client.submit(_execute, _Opaque(job), pure=False, priority=-place): job
            for place, job in enumerate(todo)
        }
        # Dask runs a job again if its worker dies, and gives up on one that keeps killing them.
        for future in distributed.as_completed(futures):
            try:
                outcome = future.result()
            except Exception as error:
                outcome = Unfinished.because(error)
            yield futures.pop(future), outcome

    def send_source(self, target: str) -> None:
        """Give the workers a locator that lives in the user's folder."""
        with tempfile.TemporaryDirectory() as folder:
            archive = Path(folder) / f"punbench_{external.source_digest(target)}.zip"
            with zipfile.ZipFile(archive, "w") as bundle:
                for name, path in external.source_files(target).items():
                    bundle.write(path, name)
            # Not `upload_file`: it also imports on the scheduler, which may be this very process.
            self._client.register_plugin(distributed.UploadFile(str(archive)))


class _Opaque:
    """Keeps Dask from searching an argument for tasks, and from rebuilding its dataclasses."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _fingerprint(arguments: tuple[str, _Opaque, str]) -> dict[str, Any]:
    return jobs.fingerprint(arguments[0], arguments[1].value, arguments[2])


def _execute(job: _Opaque) -> Outcome:
    return jobs.execute(job.value)


def worker_environments(count: int, gpus: Sequence[str], cores: int) -> list[dict[str, str]]:
    """Local workers share out the cores, and take the GPUs in turn."""
    threads = str(max(1, cores // count))
    shared = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), threads)
    return [shared | ({"CUDA_VISIBLE_DEVICES": gpus[i % len(gpus)]} if gpus else {}) for i in range(count)]


def _gpus() -> list[str]:
    import torch

    found = [str(index) for index in range(torch.cuda.device_count())]
    return (os.environ.get("CUDA_VISIBLE_DEVICES") or ",".join(found)).split(",")[: len(found)]


def _local_cluster(count: int) -> Any:
    import dask

    # Dask's default is one thread for every worker, set before the worker's own environment.
    dask.config.set({"distributed.nanny.pre-spawn-environ": {}})
    options = {"nthreads": 1, "memory_limit": 0, "host": "127.0.0.1", "silence_logs": logging.ERROR}
    workers = {
        index: {"cls": distributed.Nanny, "options": options | {"env": environment}}
        for index, environment in enumerate(worker_environments(count, _gpus(), machine.cores()))
    }
    listen = {"host": "127.0.0.1", "port": 0, "dashboard": False, "dashboard_address": "127.0.0.1:0"}
    scheduler = {"cls": distributed.Scheduler, "options": listen}
    return distributed.SpecCluster(workers, scheduler, silence_logs=logging.ERROR)


@contextmanager
def connect(count: int, address: str, locators: Sequence[str]) -> Iterator[DaskWorkers]:
    """Join the scheduler at `address`, or else start `count` local workers."""
    with ExitStack() as stack:
        cluster = address or stack.enter_context(_local_cluster(count))
        try:
            client = stack.enter_context(distributed.Client(cluster, timeout=_CONNECT_TIMEOUT_S))
            client.wait_for_workers(1, timeout=_WORKER_TIMEOUT_S)
        except (OSError, ValueError) as error:
            raise UsageError(
                f"No Dask scheduler with a worker answers at {address} ({error}). Check the address."
            ) from error
        workers = DaskWorkers(client)
        for name in locators:
            if ":" in name:
                workers.send_source(name)
        yield workers
