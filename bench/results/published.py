"""The rows that ship with the package."""

from pathlib import Path

from bench.results import store
from bench.results.store import Run

# The build copies reports/standard into the wheel. A clone has only the original.
_IN_WHEEL = Path(__file__).with_name("standard")
FOLDER = _IN_WHEEL if _IN_WHEEL.is_dir() else Path(__file__).parents[2] / "reports" / "standard"


def read() -> Run:
    run = store.read(FOLDER)
    for row in run.rows:
        row["published"] = True
    return run
