"""A user's file as numbered lines, and messages that point into it."""

import io
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import tee
from pathlib import Path
from typing import Any, NamedTuple

from corpora.corpus import CorpusError
from corpora.limits import MAX_ANSWER_COLUMNS, MAX_FILE_BYTES, MAX_LINE_BYTES
from corpora.quoting import harmless, quoted

_PLACES_IN_MESSAGE = 10


class Record(NamedTuple):
    """`fields` have lower-case names. A tool leaves out the spans of an `annotated` text that has none."""

    line: int
    fields: dict[str, Any]
    annotated: bool = False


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


@dataclass
class UserFile:
    """Down to `texts_only` is what the user has said of the file, and the rest is what reading it has shown.

    `ids` are those of the test texts for a file of answers, and empty for a corpus. A file that is read for
    its `texts_only` need not say where its puns are.
    """

    path: Path
    encoding: str = "utf-8"
    chosen: Mapping[str, str] = field(default_factory=dict)
    language: str = ""
    skip_bad_rows: bool = False
    ids: Collection[str] = ()
    texts_only: bool = False
    content: bytes | None = None
    form: str = ""
    unit: str = "line"
    detected: bool = False  # its language
    by_character: bool = False
    columns: dict[str, str] = field(default_factory=dict)
    faults: list[tuple[int, str]] = field(default_factory=list)
    doubts: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))

    def __post_init__(self) -> None:
        self._lines = self._read()

    @property
    def chosen_pun(self) -> str:
        """The column that the user says tells the pun, in whichever form."""
        return self.chosen.get("pun") or self.chosen.get("labels") or self.chosen.get("start", "")

    def flag(self, role: str, value: str) -> str:
        """What a user types to choose a column of this file."""
        if self.texts_only:
            return harmless(f"--{role} {value}")
        if self.ids:
            role = "answer" if role == "pun" else f"answer_{role}"
        choice = harmless(f"{role}={value}")
        return f"--columns '{choice}'" if " " in choice else f"--columns {choice}"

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
        lines, remedies = [], set()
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

    def require_small(self, size: int) -> None:
        """For the formats that are parsed whole."""
        if size > MAX_FILE_BYTES:
            raise self.error(
                f"the file is over the limit of {MAX_FILE_BYTES:,} bytes. Use JSON Lines or CSV."
            )

    def require_narrow(self, names: Collection[str]) -> None:
        """Every column of a file of answers is read, since any could hold them."""
        if self.ids and len(names) > MAX_ANSWER_COLUMNS:
            raise self.error(f"the file is over the limit of {MAX_ANSWER_COLUMNS} columns. Remove some.")

    def whole(self) -> str:
        self.require_small(self.path.stat().st_size if self.content is None else len(self.content))
        return "".join(line for _, line in self.lines(MAX_FILE_BYTES))

    def lines(self, limit: int = MAX_LINE_BYTES) -> Iterator[tuple[int, str]]:
        """(number, line) from 1. The file may be a pipe, so what has been read is kept for the next call."""
        self._lines, lines = tee(self._lines)
        for number, line in enumerate(lines, 1):
            if len(line.removesuffix("\n").encode()) > limit:
                message = f"the line is over the limit of {limit:,} bytes. Put each text on its own."
                raise self.error(message, number)
            # On every line, since files that were joined keep their marks.
            yield number, line.removeprefix("\ufeff")

    def _read(self) -> Iterator[str]:
        try:
            stream = self.path.open("rb") if self.content is None else io.BytesIO(self.content)
            with stream, io.TextIOWrapper(stream, self.encoding) as file:
                yield from iter(lambda: file.readline(MAX_FILE_BYTES + 2), "")
        except UnicodeError:
            other = "" if self.ids else ", or name its encoding with --encoding (such as cp1252 or utf-16)"
            raise self.error(
                f"the file is not {harmless(self.encoding.upper())}. Save it as UTF-8{other}."
            ) from None
        except LookupError:
            raise CorpusError(
                f"Unknown --encoding {quoted(self.encoding)}. Use a name such as utf-8, cp1252 or utf-16."
            ) from None
        except OSError as error:
            raise self.error(f"{error.strerror}. Check the path and its permissions.") from None
