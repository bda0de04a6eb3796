"""A user's file as bytes or lines, and messages that point into it."""

import os
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from corpora.corpus import CorpusError
from corpora.limits import MAX_CELLS, MAX_FILE_BYTES, MAX_LINE_BYTES, MAX_ROWS
from corpora.quoting import harmless, quoted

_PLACES_IN_MESSAGE = 10
_NAMES_IN_MESSAGE = 20


class BadRow(CorpusError):
    """One row cannot be read. `UserFile.row` adds its place, unless `line` says it better."""

    def __init__(self, message: str, line: int = 0) -> None:
        super().__init__(message)
        self.line = line


class BadRows(CorpusError):
    """All the bad rows of a file. The message is one line, and `lines` has it with one for each row."""

    def __init__(self, *lines: str) -> None:
        super().__init__(*lines)
        self.lines = lines

    def __str__(self) -> str:
        return " ".join(self.lines)


def most(truths: Iterable[object]) -> bool:
    """Whether over half are true. A file's form is decided so, since a few rows may be broken."""
    return sum(1 if truth else -1 for truth in truths) > 0


def listed(names: Iterable[str]) -> str:
    shown = [quoted(name) for name in names if name]
    return ", ".join([*shown[:_NAMES_IN_MESSAGE], "..."][: len(shown)]) or "none"


def columns_flag(role: str, value: str) -> str:
    choice = harmless(f"{role}={value}")
    return f"--columns '{choice}'" if " " in choice else f"--columns {choice}"


def read_bytes(path: Path) -> bytes:
    """`-` is standard input. A pipe has no size to ask for, so the read itself stops at the limit."""
    place = harmless(str(path))
    is_stdin = str(path) == "-"
    try:
        with open(sys.stdin.fileno() if is_stdin else path, "rb", closefd=not is_stdin) as stream:
            size = os.fstat(stream.fileno()).st_size
            content = stream.read(MAX_FILE_BYTES + 1) if size <= MAX_FILE_BYTES else b""
    except OSError as error:
        raise CorpusError(f"{place}: {error.strerror}. Check the path and its permissions.") from None
    if max(size, len(content)) > MAX_FILE_BYTES:
        raise CorpusError(f"{place}: {_over(MAX_FILE_BYTES, 'bytes')}")
    return content


def _over(limit: int, unit: str) -> str:
    return f"the file is over the limit of {limit:,} {unit}. Remove what is not needed, or split it up."


@dataclass
class UserFile:
    """A file's `content`, with what has gone wrong in reading it. `path` only names it.

    `encoding` is None where the user has no flag for it. `flag` gives what they type to choose a column or a
    sheet. The format sets `form`, and the `unit` that its places count.
    """

    path: Path
    content: bytes = field(repr=False)
    encoding: str | None = None
    flag: Callable[[str, str], str] = columns_flag
    skip_bad_rows: bool = False
    form: str = ""
    unit: str = "line"
    faults: list[tuple[int, str]] = field(default_factory=list)
    doubts: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))

    def place(self, line: int = 0) -> str:
        return harmless(str(self.path)) + (f", {self.unit} {line}" if line else "")

    def error(self, message: str, line: int = 0) -> CorpusError:
        return CorpusError(f"{self.place(line)}: {message}")

    @contextmanager
    def row(self, line: int) -> Iterator[None]:
        """An error ends only this row, and is kept for `refuse_bad_rows`."""
        try:
            yield
        except BadRow as error:
            self.faults.append((error.line or line, str(error)))

    def refuse_bad_rows(self, good_rows: int) -> None:
        """Where most rows are bad, the file is misread, and leaving them out is no cure."""
        may_skip = len(self.faults) <= good_rows
        if not self.faults or (may_skip and self.skip_bad_rows):
            return
        lines = []
        remedies = set()
        for line, fault in sorted(self.faults)[:_PLACES_IN_MESSAGE]:
            cause, _, remedy = fault.rpartition(". ")
            lines.append(f"{self.unit} {line}: " + (f"{cause}." if cause and remedy in remedies else fault))
            remedies.add(remedy)
        advice = ["To go on without what cannot be read, add --skip-bad-rows."] if may_skip else []
        if len(self.faults) == 1:
            raise BadRows(f"{self.place()}, {lines[0]}", *advice)
        shown = f", of which these are the first {len(lines)}" if len(self.faults) > len(lines) else ""
        raise BadRows(f"{self.place()}: {len(self.faults):,} bad rows{shown}:", *lines, *advice)

    def warnings(self) -> Iterator[str]:
        """One for each kind of choice that was made for the user, however many texts it was made in."""
        for message, (first, *others) in self.doubts.items():
            also = [*map(str, others[: _PLACES_IN_MESSAGE - 1]), "..."][: len(others)]
            where = f" (also {', '.join(also)}): in {len(others) + 1:,} texts" if others else ": in 1 text"
            yield f"{self.place(first)}{where}, {message}"

    def require_small(self, size: int = 0, rows: int = 0, cells: int = 0) -> None:
        limits = ((size, MAX_FILE_BYTES, "bytes"), (rows, MAX_ROWS, "rows"), (cells, MAX_CELLS, "cells"))
        for count, limit, unit in limits:
            if count > limit:
                raise self.error(_over(limit, unit))

    @cached_property
    def text(self) -> str:
        """With `\\n` for every line end."""
        encoding = self.encoding or "utf-8"
        try:
            text = self.content.decode(encoding)
        except UnicodeError:
            other = ", or name its encoding with --encoding (such as cp1252 or utf-16)"
            raise self.error(
                f"the file is not {harmless(encoding.upper())}. "
                f"Save it as UTF-8{other if self.encoding else ''}."
            ) from None
        except LookupError:
            raise CorpusError(
                f"Unknown --encoding {quoted(encoding)}. Use a name such as utf-8, cp1252 or utf-16."
            ) from None
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        # Files that were joined keep their byte-order marks.
        return text.removeprefix("\ufeff").replace("\n\ufeff", "\n")

    def lines(self) -> list[str]:
        """Without their ends."""
        text = self.text.removesuffix("\n")
        self.require_small(rows=text.count("\n") + 1)
        lines = text.split("\n")
        for number, line in enumerate(lines, 1):
            if len(line) > MAX_LINE_BYTES or len(line.encode(errors="replace")) > MAX_LINE_BYTES:
                message = f"the line is over the limit of {MAX_LINE_BYTES:,} bytes. Put each text on its own."
                raise self.error(message, number)
        return lines
