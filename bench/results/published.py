"""The rows that ship with the package."""

from pathlib import Path

from bench.results import layout, store
from bench.results.gold import Gold
from bench.results.store import Run


def folder(part: str = "test") -> Path:
    """The build copies it from reports/ into the wheel. A clone has only the original."""
    name = "standard-dev" if part == "dev" else "standard"
    in_wheel = Path(__file__).with_name(name)
    return in_wheel if in_wheel.is_dir() else Path(__file__).parents[2] / "reports" / name


def read(part: str = "test") -> Run:
    run = store.read(folder(part))
    for row in run.rows:
        row["published"] = True
    return run


def key(corpus: str, part: str) -> Gold | None:
    """The answer key that the published rows of a corpus were scored by, if it has any."""
    if not layout.find(folder(part), layout.gold_file(corpus)).is_file():
        return None
    return Run(folder(part), {}).gold(corpus)
