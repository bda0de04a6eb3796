"""Jobs on Dask. A job travels with its data and returns its predictions, so workers share no folder."""

import logging
import os
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from bench import UsageError
from bench.results import machine
from bench.running import jobs
from bench.running.isolation.process import UserCode
from bench.running.jobs import Job
from bench.running.outcomes import Outcome, Unfinished
from bench.running.progress import RunProgress

try:
    import distributed
except ImportError as error:
    raise UsageError("--jobs and --scheduler need Dask. Install it: pip install distributed") from error

_CONNECT_TIMEOUT_S = 15
_WORKER_TIMEOUT_S = 3600  # a batch queue can be slow
# Two fits in one process would draw from the same generators, and slow each other's timing.
_ONE_JOB = threading.Lock()


class DaskWorkers:
    def __init__(self, client: Any) -> None:
        self._client = client

    def fingerprint(
        self, locator: str | UserCode, settings: Mapping[str, Any], language: str
    ) -> tuple[dict[str, Any], str]:
        """Asked of a worker, which may have a GPU that this machine lacks."""
        return self._client.submit(_fingerprint, _Opaque((locator, settings, language)), pure=False).result()

    def execute(self, todo: Sequence[Job], watcher: RunProgress) -> Iterator[tuple[Job, Outcome]]:
        futures = {}
        latest: dict[str, Any] = {}
        for place, job in enumerate(todo):
            future = self._client.submit(
                _execute, _Opaque(job), latest.get(job.series), pure=False, priority=-place
            )
            futures[future] = job
            if job.series:
                latest[job.series] = future
        # Dask runs a job again if its worker dies, and gives up on one that keeps killing them.
        for future in distributed.as_completed(futures):
            try:
                outcome = future.result()
            except Exception as error:
                outcome = Unfinished.because(error)
            yield futures.pop(future), outcome


class _Opaque:
    """Keeps Dask from searching an argument for tasks, and from rebuilding its dataclasses."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _fingerprint(arguments: _Opaque) -> tuple[dict[str, Any], str]:
    return jobs.fingerprint(*arguments.value)


def _execute(job: _Opaque, before: Outcome | None) -> Outcome:
    """`before` is how the previous job of its series ended."""
    with _ONE_JOB:
        return before if isinstance(before, Unfinished) else jobs.execute(job.value)


def worker_environments(count: int, gpus: Sequence[str], cores: int) -> list[dict[str, str]]:
    """Local workers share out the cores, and take the GPUs in turn."""
    threads = str(max(1, cores // count))
    shared = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), threads)
    return [shared | ({"CUDA_VISIBLE_DEVICES": gpus[i % len(gpus)]} if gpus else {}) for i in range(count)]


def _gpus() -> list[str]:
    """The cards that this torch can use, as CUDA_VISIBLE_DEVICES names them."""
    import torch

    from locators.neural.devices import has_kernels

    found = range(torch.cuda.device_count())
    names = (os.environ.get("CUDA_VISIBLE_DEVICES") or ",".join(map(str, found))).split(",")
    return [names[index] for index in found if has_kernels(f"cuda:{index}")]


def _local_cluster(count: int, deal_gpus: bool) -> Any:
    import dask

    # Dask's default is one thread for every worker, set before the worker's own environment.
    dask.config.set({"distributed.nanny.pre-spawn-environ": {}})
    options = {"nthreads": 1, "memory_limit": 0, "host": "127.0.0.1", "silence_logs": logging.ERROR}
    workers = {
        index: {"cls": distributed.Nanny, "options": options | {"env": environment}}
        for index, environment in enumerate(
            worker_environments(count, _gpus() if deal_gpus else [], machine.cores())
        )
    }
    listen = {"host": "127.0.0.1", "port": 0, "dashboard": False, "dashboard_address": "127.0.0.1:0"}
    scheduler = {"cls": distributed.Scheduler, "options": listen}
    return distributed.SpecCluster(workers, scheduler, silence_logs=logging.ERROR)


@contextmanager
def connect(count: int, address: str, deal_gpus: bool = True) -> Iterator[DaskWorkers]:
    """Join the scheduler at `address`, or else start `count` local workers.

    Without `deal_gpus` every worker sees every card, so that a card can be named by its number.
    """
    with ExitStack() as stack:
        cluster = address or stack.enter_context(_local_cluster(count, deal_gpus))
        try:
            client = stack.enter_context(distributed.Client(cluster, timeout=_CONNECT_TIMEOUT_S))
            client.wait_for_workers(1, timeout=_WORKER_TIMEOUT_S)
        except (OSError, ValueError) as error:
            raise UsageError(
                f"No Dask scheduler with a worker answers at {address} ({error}). Check the address."
            ) from error
        yield DaskWorkers(client)
