"""The names of the files in a results folder.

A *name* is a path within the folder, with slashes. The file on disk may be spelled otherwise: so that Windows
allows it, or with `.gz` after it.
"""

import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

from bench.results.row import Row

RESULTS = "results.json"
PACKED = ".gz"
PICTURES = ("summary.png", "f1.png", "throughput.png", "false-alarms.png")
_PAGES = ("leaderboard.md", "leaderboard.csv", "leaderboard.tex")
# A forbidden sign, a dot or a space at the end, and the first letter of a device's name.
_NOT_ON_WINDOWS = re.compile(
    r'[<>:"\\|?*\x00-\x1f]|[. ](?=/|$)|(?<![^/])(?=(?:con|prn|aux|nul|com\d|lpt\d) *(?:[./]|$)).',
    re.IGNORECASE,
)


def portable(name: str) -> str:
    """
    >>> portable("predictions/aux/mine:Mine.jsonl")
    'predictions/%61ux/mine%3AMine.jsonl'
    """
    return _NOT_ON_WINDOWS.sub(lambda match: f"%{ord(match[0]):02X}", name)


def spellings(name: str) -> list[str]:
    """Each way in which it may be on disk, first the one that is written. Until format 4, that was `name`."""
    packed = [portable(name) + PACKED] if name.startswith("predictions/") else []
    return list(dict.fromkeys([portable(name), *packed, name]))


def find(folder: Path, name: str) -> Path:
    """The file that is there, or else where it would be written."""
    paths = [folder / spelling for spelling in spellings(name)]
    return next((path for path in paths if path.is_file()), paths[0])


def file_name(name: str) -> str:
    return quote(name, safe="@:=,+", errors="backslashreplace")


def gold_file(corpus: str) -> str:
    return f"gold/{corpus}.json"


def corpus_page(corpus: str) -> str:
    return f"tables/{corpus}.md"


def seed_files(locator: str, corpus: str, seeds: int) -> list[str]:
    """The first seed's predictions, and then those of any others."""
    folder = f"predictions/{corpus}"
    name = file_name(locator)
    later = [f"{folder}/seeds/{name}.{seed}.jsonl" for seed in range(1, seeds)]
    return [f"{folder}/{name}.jsonl", *later]


def prediction_files(row: Row) -> list[str]:
    if row["status"] != "ok":
        return []
    return seed_files(row["locator"], row["corpus"], row.get("seeds", 1))


def data_files(rows: Iterable[Row]) -> set[str]:
    """The predictions and the answer keys."""
    return {name for row in rows for name in (*prediction_files(row), gold_file(row["corpus"]))}


def rendered_files(corpora: Iterable[str]) -> set[str]:
    """Every file that rendering may write."""
    return {*_PAGES, *PICTURES, *map(corpus_page, corpora)}
