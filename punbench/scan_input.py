"""The files that a scan reads, and whether the options for reading fit them."""

import os
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from bench import UsageError, UsageWarning
from bench.wording import counted, listed
from corpora.documents import reading, table
from corpora.quoting import quoted
from punbench import scan_output

STANDARD_INPUT = "-"
# Hidden files, Word's and Excel's locks, and what macOS adds to an archive.
_NOT_THE_USERS = (".", "~$", "__MACOSX")
_ENDINGS_NAMED = 5


def _by_number(path: Path) -> list[list[int | str]]:
    """Episode 2 comes before episode 10."""
    return [
        [int(piece) if place % 2 else piece for place, piece in enumerate(re.split(r"(\d+)", part.lower()))]
        for part in path.parts
    ]


def _warn(message: str) -> None:
    warnings.warn(message, UsageWarning, stacklevel=2)


def _all_files(folder: str) -> Iterator[Path]:
    def warn_of(error: OSError) -> None:
        _warn(f"{error.filename} is left out: {error.strerror}.")

    for parent, folders, names in os.walk(folder, onerror=warn_of):
        folders[:] = [name for name in folders if not name.startswith(_NOT_THE_USERS)]
        yield from (Path(parent, name) for name in names if not name.startswith(_NOT_THE_USERS))


def _documents_in(folder: str) -> list[str]:
    documents = []
    others = []
    for path in sorted(_all_files(folder), key=_by_number):
        # A pipe would never end. A broken link is kept, for its error.
        if path.suffix.lower() not in reading.SUFFIXES or (path.exists() and not path.is_file()):
            others.append(path.suffix.lower() or path.name)
        elif not scan_output.is_ours(path):
            documents.append(str(path))
    if others:
        endings = listed(list(dict.fromkeys(others))[:_ENDINGS_NAMED])
        _warn(f"{folder}: passed over {counted(len(others), 'file')} of other kinds, such as {endings}.")
    return documents


def files(names: Iterable[str]) -> list[str]:
    """Each once, with a folder's documents in its place."""
    names = list(names)
    by_place: dict[str, str] = {}
    for name in names:
        is_folder = name != STANDARD_INPUT and os.path.isdir(name)  # noqa: PTH112 (pathlib's may raise)
        documents = _documents_in(name) if is_folder else [name]
        if not documents:
            _warn(f"{name} has no documents.")
        for document in documents:
            by_place.setdefault(os.path.realpath(document), document)
    if not by_place:
        raise UsageError("There is nothing to scan. Name a document, or a folder with documents in it.")
    return list(by_place.values())


def require_fitting(names: Sequence[str], column: str, sheet: str, encoding: str) -> None:
    """Each option must be of use for some file. One of no known kind may turn out to be anything."""
    try:
        "".encode(encoding or "utf-8")
    except LookupError:
        raise UsageError(f"Unknown --encoding {quoted(encoding)}. Try utf-8, utf-16 or cp1252.") from None
    suffixes = {Path(name).suffix.lower() for name in names}
    if not suffixes <= reading.SUFFIXES:
        return
    if column and suffixes.isdisjoint(table.SUFFIXES):
        raise UsageError("--column is for tables, and none of these files is one. Leave it out.")
    if sheet and suffixes.isdisjoint(reading.WORKBOOKS):
        raise UsageError("--sheet is for workbooks, and none of these files is one. Leave it out.")
    if encoding and suffixes <= {*reading.WITHOUT_LINES, *reading.WORKBOOKS, ".parquet"}:
        raise UsageError("--encoding is for text files, and these state their own. Leave it out.")
