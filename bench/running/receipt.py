"""That a request was carried out, and from what, so that the same one again need load no corpus or locator.

Only built-in locators on built-in corpora get one: of others, nobody can list all that decides their rows.
"""

import os
import platform
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bench.results import derived, machine, store
from bench.running import cache, runner
from bench.running.plan import PlannedRow, distinct_jobs
from bench.running.request import Done, Planned, Request, Tell
from bench.running.writer import is_rendered
from corpora import catalog, download
from locators import registry

# These say where the corpora and the encoders are, and which cards can be seen.
_VARIABLES = ("PUNBENCH_", "HF_", "HUGGINGFACE_", "XDG_CACHE_", "HOME", "CUDA_", "NVIDIA_", "HIP_", "ROCR_")


def _circumstances() -> list[Any]:
    """What torch's choice of device and precision rests on. Asking torch would take seconds."""
    variables = {name: value for name, value in os.environ.items() if name.startswith(_VARIABLES)}
    cards = derived.stamps([*Path("/dev").glob("nvidia*"), "/dev/kfd"])
    return [Path.cwd(), variables, platform.node(), platform.release(), machine.environment(), cards]


def _is_built_in(row: PlannedRow) -> bool:
    name = row.recipe.locator
    known = name in registry.LOCATORS and row.gold.source.name in catalog.CORPORA
    return known and not registry.entry(name).remote


def _inputs(rows: list[PlannedRow]) -> Iterator[str | Path]:
    """The corpora's files, whatever a setting may name, and where the hub's cache notes each revision."""
    yield from (download.data_folder() / name for name in download.manifest())
    values = [value for job in distinct_jobs(rows) for value in job.settings.values()]
    for name in {value for value in values if value and isinstance(value, str | Path)}:
        yield name
        if os.path.isdir(name):  # noqa: PTH112 (pathlib's raises on a name that is too long)
            yield from Path(name).glob("*")
    if any("encoder" in row.facts for row in rows):
        from huggingface_hub.constants import HF_HUB_CACHE

        yield from Path(HF_HUB_CACHE).glob("*/refs/**/*")


class Receipt:
    """Ask for it with `earlier`. Failing that, `open` it once the request is planned, and `close` it."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self._key = ["receipt", vars(request) | {"force": False}, _circumstances()]
        self._inputs: dict[str, Any] = {}
        self._jobs: list[str] = []

    def earlier(self, tell: Tell) -> Done | None:
        """The same request's end, if none of its inputs, jobs or folder's files has changed since."""
        out, kept = self._request.out, derived.read(self._key)
        if self._request.force or not kept or derived.stamps(kept["files"]) != kept["files"]:
            return None
        if not (store.has_results(out) and (run := store.read(out)).state() == kept["folder"]):
            return None
        rows = [row for row in run.rows if [row["locator"], row["corpus"]] in kept["rows"]]
        tell(runner.overview(len(rows), kept["jobs"], kept["jobs"]))
        return Done(rows, [], ok=True)

    def open(self, ready: Planned) -> None:
        """The inputs are stamped before the jobs, during which they might change."""
        request = self._request
        elsewhere = request.published or request.train or request.scheduler or ready.notice
        if not elsewhere and all(map(_is_built_in, ready.rows)):
            self._inputs = derived.stamps(_inputs(ready.rows))
            self._jobs = [job.key for job in distinct_jobs(ready.rows)]

    def close(self, done: Done) -> None:
        if not (self._jobs and done.ok and all(row["status"] == "ok" for row in done.rows)):
            return
        with store.locked(self._request.out):
            run = store.read(self._request.out)
            # Another run may share the folder, and have put rows of its own in the place of these.
            held = [(row["signature"], row["fit_s"], "rerun" in row) for row in run.rows]
            if is_rendered(run) and all((row["signature"], row["fit_s"], False) in held for row in done.rows):
                rows = [(row["locator"], row["corpus"]) for row in done.rows]
                files = self._inputs | derived.stamps(map(cache.path_of, self._jobs))
                kept = {"rows": rows, "jobs": len(self._jobs), "files": files, "folder": run.state()}
                derived.write(self._key, kept)
