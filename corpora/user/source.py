"""A user's file as numbered lines, and messages that point into it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from corpora.corpus import CorpusError
from corpora.limits import MAX_LINE_BYTES
from corpora.quoting import harmless, quoted

_PLACES_IN_MESSAGE = 10


class BadRows(CorpusError):
    """All the bad rows of a file. The message is one line, and `lines` has it with one for each row."""

    def __init__(self, *lines: str) -> None:
        super().__init__(*lines)
        self.lines = lines

    def __str__(self) -> str:
        return " ".join(self.lines)


@dataclass
class Findings:
    """What reading has shown so far. `faults` and the lists in `doubts` go by line, or other `unit`."""

    form: str = ""
    unit: str = "line"
    language: str = "en"
    by_character: bool = False
    columns: dict[str, str] = field(default_factory=dict)
    faults: dict[int, str] = field(default_factory=dict)
    doubts: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))


@dataclass(frozen=True)
class Source:
    """`columns` and `language` are what the user has said of the file."""

    path: Path
    encoding: str
    columns: Mapping[str, str] = field(default_factory=dict, hash=False)
    language: str = ""
    found: Findings = field(default_factory=Findings, compare=False, repr=False)

    def place(self, line: int | None = None) -> str:
        return harmless(str(self.path)) + (f", {self.found.unit} {line}" if line else "")

    def error(self, message: str, line: int | None = None) -> CorpusError:
        return CorpusError(f"{self.place(line)}: {message}")

    @contextmanager
    def row(self, line: int) -> Iterator[None]:
        """An error ends only this row, and is kept for `refuse_bad_rows`."""
        try:
            yield
        except CorpusError as error:
            self.found.faults.setdefault(line, str(error))
        except RecursionError:
            self.found.faults.setdefault(line, f"{self.place(line)}: a field is nested too deep. Flatten it.")

    def refuse_bad_rows(self) -> None:
        faults = [fault for _, fault in sorted(self.found.faults.items())]
        if len(faults) == 1:
            raise BadRows(*faults)
        if faults:
            which = f", of which these are the first {_PLACES_IN_MESSAGE}" * (
                len(faults) > _PLACES_IN_MESSAGE
            )
            lines, remedies = [f"{self.place()}: {len(faults):,} bad rows{which}:"], set()
            for fault in faults[:_PLACES_IN_MESSAGE]:
                own = fault.removeprefix(f"{self.place()}, ")
                cause, _, remedy = own.rpartition(". ")
                lines.append(f"{cause}." if cause and remedy in remedies else own)
                remedies.add(remedy)
            raise BadRows(*lines)

    def doubt(self, line: int, message: str) -> None:
        """A choice that was made for the user."""
        self.found.doubts[message].append(line)

    def warnings(self) -> Iterator[str]:
        """One for each kind of doubt, so that a large corpus does not flood the terminal."""
        for message, repeated in self.found.doubts.items():
            first, *others = lines = sorted(set(repeated))
            also = ", ".join(map(str, others[: _PLACES_IN_MESSAGE - 1]))
            also += "..." * (len(lines) > _PLACES_IN_MESSAGE)
            count = f"{len(lines):,} text{'s' * bool(others)}"
            yield f"{self.place(first)}{f' (also {also})' * bool(also)}: in {count}, {message}"

    def lines(self, max_bytes: int = MAX_LINE_BYTES) -> Iterator[tuple[int, str]]:
        """(number, line) from 1, with any line end as a newline and no byte-order mark."""
        try:
            with self.path.open(encoding=self.encoding) as file:
                for number, line in enumerate(iter(lambda: file.readline(max_bytes + 2), ""), 1):
                    if len(line.removesuffix("\n").encode()) > max_bytes:
                        raise self.error(
                            f"the line is over the limit of {max_bytes:,} bytes. Put each text on its own.",
                            number,
                        )
                    # On every line, since files that were joined keep their marks.
                    yield number, line.removeprefix("\ufeff")
        except UnicodeError:
            raise self.error(
                f"the file is not {harmless(self.encoding.upper())}. Save it as UTF-8, "
                "or name its encoding with --encoding (such as cp1252 or utf-16)."
            ) from None
        except LookupError:
            raise CorpusError(
                f"Unknown --encoding {quoted(self.encoding)}. Use a name such as utf-8, cp1252 or utf-16."
            ) from None
        except OSError as error:
            raise self.error(f"{error.strerror}. Check the path and its permissions.") from None
