"""A record with its text found, and the tokens that are marked in it. Corpora and answers share these."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from corpora.files import columns, spans, subwords
from corpora.files.cells import decoded, is_strings
from corpora.files.file import BadRow, UserFile, listed
from corpora.files.labels import Labels
from corpora.files.records import Record
from corpora.files.spans import Span, Spanned
from corpora.files.subwords import Piece, letters
from corpora.limits import MAX_LINE_BYTES, MAX_TOKENS
from corpora.quoting import quoted
from corpora.tokens import tokenize


@dataclass
class PunFile(UserFile):
    """A file that marks puns. `chosen` are the user's --columns, and `columns` those that were read."""

    chosen: Mapping[str, str] = field(default_factory=dict)
    language: str = ""
    detected: bool = False  # its language
    by_character: bool = False
    columns: dict[str, str] = field(default_factory=dict)

    @cached_property
    def labels(self) -> Labels:
        return Labels(self, self.chosen.get("types", ""))


def require_chosen(file: PunFile, names: Sequence[str]) -> None:
    for role, name in columns.named_columns(file.chosen).items():
        if name not in names:
            raise file.error(
                f"--columns gives {role} as {quoted(name)}, but the file has no such column. "
                f"Choose from: {listed(names)}."
            )


def check_size(tokens: int = 0, text: str = "") -> None:
    if tokens > MAX_TOKENS:
        raise BadRow(f"the text is over the limit of {MAX_TOKENS:,} tokens. Split it up.")
    if len(text.encode(errors="replace")) > MAX_LINE_BYTES:
        raise BadRow(f"the text is over the limit of {MAX_LINE_BYTES:,} bytes. Split it up.")


class Mark(NamedTuple):
    """`text` is the raw text, where the tokens were cut from it. `doubts` are the choices that were made.

    A mark that was given `as_words` does not say which of their places is meant.
    """

    tokens: Sequence[str]
    indices: Sequence[int] = ()
    text: str = ""
    doubts: Sequence[str] = ()
    spans: Sequence[Span] = ()
    not_in_text: bool = False
    as_words: bool = False

    @property
    def claims_pun(self) -> bool:
        return bool(self.indices) or self.not_in_text

    def agrees(self, other: "Mark") -> bool:
        """On the words, which may be cut into other tokens."""
        ours = letters(self.tokens[index] for index in self.indices)
        theirs = letters(other.tokens[index] for index in other.indices)
        if not (ours and theirs):
            return (ours, self.not_in_text) == (theirs, other.not_in_text)
        if list(self.tokens) != list(other.tokens):
            return ours in theirs or theirs in ours
        is_same_place = self.as_words or other.as_words or not set(self.indices).isdisjoint(other.indices)
        return ours == theirs and is_same_place


@dataclass(eq=False)
class TextRecord:
    """`tokens` are the record's own, and `tool_tokens` those that Prodigy and spaCy give with offsets.

    An answer's tokens are `known` from the corpus, and its text `is_borrowed` from there if it gives none.
    """

    file: PunFile
    record: Record
    text: str = ""
    tokens: Sequence[str] = ()
    tool_tokens: Sequence[Any] = ()
    known: Sequence[str] = ()
    is_borrowed: bool = False

    @classmethod
    def of(cls, file: PunFile, record: Record, named: Mapping[str, str]) -> "TextRecord":
        """`named` gives the columns of the text and of the tokens."""
        text = record.cell(named.get("text"))
        tokens = decoded(record.cell(named.get("tokens")))
        if isinstance(text, list):
            tokens = text
            text = ""
        if isinstance(tokens, str):
            tokens = tokens.split()
        if not isinstance(text, str | None):
            raise BadRow(f"the text is {quoted(text)}. Write it as a string.")
        entry = cls(file, record, text or "")
        if is_strings(tokens):
            entry.tokens = tokens
        elif isinstance(tokens, list) and spans.are_spans(tokens):
            entry.tool_tokens = tokens
        elif isinstance(tokens, list) and not text:
            raise BadRow("the tokens must be a list of strings. Put each in quotes.")
        check_size(len(entry.tokens or entry.tool_tokens), entry.text or "".join(entry.tokens))
        return entry

    def cut(self, text: str, by_character: bool | None = None) -> list[Piece]:
        pieces = subwords.placed(self.known, text) if self.known else tokenize(text, by_character)
        check_size(len(pieces))
        return pieces

    @cached_property
    def pieces(self) -> list[Piece]:
        return self.cut(self.text, self.file.by_character)

    @cached_property
    def words(self) -> Sequence[str]:
        return self.known or ([piece[0] for piece in self.pieces] if self.text else self.tokens)

    @cached_property
    def spanned(self) -> Spanned:
        is_given = self.tool_tokens and not self.known
        return Spanned(self.text, spans.pieces(self.text, self.tool_tokens) if is_given else self.pieces)

    @cached_property
    def spaced(self) -> Spanned:
        """The exported tokens with spaces between them, which is all that some systems have seen."""
        text = " ".join(self.known)
        return Spanned(text, self.cut(text))

    def unmarked(self) -> Mark:
        if self.tool_tokens and not self.known:
            return Mark(self.spanned.tokens)
        return Mark(self.words, text=self.text)
