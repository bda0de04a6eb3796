"""Where jobs run: in this process, or on Dask's workers."""

import logging
import os
import pickle
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

from bench import UsageError
from bench.backends.interface import Backend
from bench.backends.outcomes import Outcome, Unfinished
from bench.results import machine
from bench.running import jobs
from bench.running.jobs import Job
from bench.running.progress import RunProgress

_CONNECT_TIMEOUT_S = 15
_WORKER_TIMEOUT_S = 3600  # a batch queue can be slow
# Two fits in one process would draw from the same generators, and slow each other's timing.
_ONE_JOB = threading.Lock()


def _on_worker(call: bytes) -> Any:
    function, arguments = pickle.loads(call)
    with _ONE_JOB:
        return function(*arguments)


@dataclass(frozen=True)
class Workers:
    """This process, and those of a Dask `client`, which share no folder with it."""

    client: Any = None

    def _submit(self, function: Callable[..., Any], *arguments: Any, priority: int = 0) -> Any:
        # As bytes, or Dask would search the arguments for tasks, and rebuild their dataclasses.
        call = pickle.dumps((function, arguments))
        return self.client.submit(_on_worker, call, pure=False, priority=priority)

    def of(self, backend: Backend) -> "Workers":
        """Those that may run its jobs."""
        return self if backend.may_travel else Workers()

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return self._submit(function, *arguments).result() if self.client else function(*arguments)

    def execute(self, todo: Sequence[Job], bar: RunProgress) -> Iterator[tuple[Job, Outcome]]:
        here = [job for job in todo if not self.of(job.backend).client]
        away = [job for job in todo if self.of(job.backend).client]
        futures = {self._submit(jobs.execute, job, priority=-place): job for place, job in enumerate(away)}
        failed: dict[str, Outcome] = {}
        for job in here:
            with bar.following(job.label, job.weight):
                outcome = failed.get(job.series) or jobs.execute(job)
            if job.series and isinstance(outcome, Unfinished):
                failed[job.series] = outcome
            yield job, outcome
        if futures:
            from distributed import as_completed

            # Dask runs a job again if its worker dies, and gives up on one that keeps killing them.
            for future in as_completed(futures):
                error = future.exception()
                yield futures.pop(future), Unfinished.because(error) if error else future.result()


def worker_environments(count: int, gpus: Sequence[str], cores: int) -> list[dict[str, str]]:
    """Local workers share out the cores, and take the GPUs in turn."""
    threads = str(max(1, cores // count))
    shared = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), threads)
    return [shared | ({"CUDA_VISIBLE_DEVICES": gpus[i % len(gpus)]} if gpus else {}) for i in range(count)]


def gpus_to_deal(devices: Sequence[str]) -> list[str]:
    """The cards that torch can use, as CUDA_VISIBLE_DEVICES names them."""
    if any(":" in device for device in devices):  # every worker must see a card that is named by its number
        return []
    import torch

    from locators.neural.devices import has_kernels

    found = range(torch.cuda.device_count())
    names = (os.environ.get("CUDA_VISIBLE_DEVICES") or ",".join(map(str, found))).split(",")
    return [names[index] for index in found if has_kernels(f"cuda:{index}")]


def _local_cluster(count: int, gpus: Sequence[str]) -> Any:
    import dask
    import distributed

    # Dask's default is one thread for every worker, set before the worker's own environment.
    dask.config.set({"distributed.nanny.pre-spawn-environ": {}})
    options = {"nthreads": 1, "memory_limit": 0, "host": "127.0.0.1", "silence_logs": logging.ERROR}
    workers = {
        index: {"cls": distributed.Nanny, "options": options | {"env": environment}}
        for index, environment in enumerate(worker_environments(count, gpus, machine.cores()))
    }
    listen = {"host": "127.0.0.1", "port": 0, "dashboard": False, "dashboard_address": "127.0.0.1:0"}
    scheduler = {"cls": distributed.Scheduler, "options": listen}
    return distributed.SpecCluster(workers, scheduler, silence_logs=logging.ERROR)


@contextmanager
def start(count: int, scheduler: str, devices: Sequence[str]) -> Iterator[Workers]:
    """Join the `scheduler`, or start `count` local workers, or neither. The rows ask for the `devices`."""
    if count and scheduler:
        raise UsageError("--jobs starts workers here and --scheduler joins others. Give only one of them.")
    if not scheduler:
        for device in set(devices) - {"auto", "cpu"}:
            from locators.neural.devices import choose_device

            choose_device(device)
    with ExitStack() as stack:
        if not (count or scheduler):
            yield Workers()
            return
        if not find_spec("distributed"):
            raise UsageError("--jobs and --scheduler need Dask. Install it: pip install distributed")
        from distributed import Client

        cluster = scheduler or stack.enter_context(_local_cluster(count, gpus_to_deal(devices)))
        try:
            client = stack.enter_context(Client(cluster, timeout=_CONNECT_TIMEOUT_S))
            client.wait_for_workers(1, timeout=_WORKER_TIMEOUT_S)
        except (OSError, ValueError) as error:
            problem = f"No Dask scheduler with a worker answers at {scheduler} ({error})."
            raise UsageError(f"{problem} Check the address.") from error
        yield Workers(client)
