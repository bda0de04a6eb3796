"""Where jobs run: in this process, or on Dask's workers."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Protocol

from bench import UsageError
from bench.running import jobs
from bench.running.isolation.process import UserCode
from bench.running.jobs import Job
from bench.running.outcomes import Outcome, Unfinished
from bench.running.progress import RunProgress
from locators.support import progress


class Workers(Protocol):
    def fingerprint(
        self, locator: str | UserCode, settings: Mapping[str, Any], language: str
    ) -> tuple[dict[str, Any], str]: ...

    def execute(self, todo: Sequence[Job], watcher: RunProgress) -> Iterator[tuple[Job, Outcome]]: ...


class ThisProcess:
    fingerprint = staticmethod(jobs.fingerprint)

    def execute(self, todo: Sequence[Job], watcher: RunProgress) -> Iterator[tuple[Job, Outcome]]:
        failed: dict[str, Outcome] = {}
        for job in todo:
            with progress.listening(watcher.start(job)):
                outcome = failed.get(job.series) or jobs.execute(job)
            if job.series and isinstance(outcome, Unfinished):
                failed[job.series] = outcome
            yield job, outcome


def start(count: int, scheduler: str, devices: Sequence[str]) -> AbstractContextManager[Workers]:
    """`devices` are those that the rows ask for."""
    if count and scheduler:
        raise UsageError("--jobs starts workers here and --scheduler joins others. Give only one of them.")
    if not scheduler:
        for device in set(devices) - {"auto", "cpu"}:
            from locators.neural.devices import choose_device

            choose_device(device)
    if not (count or scheduler):
        return nullcontext(ThisProcess())
    from bench.running.cluster import connect

    return connect(count, scheduler, deal_gpus=not any(":" in device for device in devices))
