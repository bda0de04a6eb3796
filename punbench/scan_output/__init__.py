"""A scan's hits as a file for a translator: a sheet for notes, or a page to read."""

import os
import zipfile
from collections.abc import Sequence
from pathlib import Path

from bench import UsageError
from bench.results.files import write_atomically
from punbench.hit import Hit
from punbench.scan_output import page, sheet

_SUFFIXES = (".xlsx", ".csv", ".html", ".htm")
_BYTES_TO_TELL = 4_096


def require_free(out: Path | None, overwrite: bool, documents: Sequence[str]) -> None:
    """Before the scan, which may take an hour."""
    if out is None:
        if overwrite:
            raise UsageError("--overwrite is for the file of --out. Name one, or leave it out.")
        return
    if out.suffix.lower() not in _SUFFIXES:
        raise UsageError(f"--out writes .xlsx, .csv or .html, and {out} ends in none of them.")
    if out.is_dir():
        raise UsageError(f"{out} is a folder. Give --out the name of a file.")
    if out.exists() and any(Path(name).exists() and out.samefile(name) for name in documents):
        raise UsageError(f"{out} is one of the files to scan. Give --out another name.")
    if os.path.lexists(out) and not overwrite:
        raise UsageError(f"{out} exists, and may hold notes. Give --out another name, or add --overwrite.")
    folder = next(parent for parent in out.absolute().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise UsageError(f"Nothing can be written in {folder}. Give --out another place.")


def _content(suffix: str, hits: Sequence[Hit], files: Sequence[str], notices: Sequence[str]) -> bytes:
    if suffix == ".xlsx":
        return sheet.as_workbook(hits)
    if suffix == ".csv":
        return sheet.as_csv(hits)
    return page.as_html(hits, files, notices)


def write(
    out: Path, overwrite: bool, hits: Sequence[Hit], files: Sequence[str], notices: Sequence[str]
) -> None:
    """`hits` are in the order of `files`, which were read. `notices` say what was not."""
    content = _content(out.suffix.lower(), hits, files, notices)
    if not overwrite:
        out.parent.mkdir(parents=True, exist_ok=True)
        out.touch(exist_ok=False)  # one may have appeared during the scan
    write_atomically(out, content)


def is_ours(path: Path) -> bool:
    """Whether an earlier scan wrote it, so that a scan of its folder would repeat those hits."""
    suffix = path.suffix.lower()
    try:
        if suffix == ".xlsx":
            with zipfile.ZipFile(path) as workbook, workbook.open("xl/workbook.xml") as sheets:
                return f'name="{sheet.NAME}"'.encode() in sheets.read(_BYTES_TO_TELL)
        if suffix in _SUFFIXES:
            with path.open("rb") as file:
                start = file.read(_BYTES_TO_TELL)
            return page.GENERATOR.encode() in start or sheet.is_header(start)
    except Exception:  # whatever is wrong with it is told when it is read as a document
        return False
    return False
