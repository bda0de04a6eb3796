"""A user's file as numbered lines, and messages that point into it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from corpora.corpus import CorpusError
from corpora.limits import MAX_LINE_BYTES
from corpora.quoting import harmless, quoted


@dataclass(frozen=True)
class Source:
    path: Path
    encoding: str

    def place(self, line: int | None = None) -> str:
        return harmless(str(self.path)) + (f", line {line}" if line else "")

    def error(self, message: str, line: int | None = None) -> CorpusError:
        return CorpusError(f"{self.place(line)}: {message}")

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
