"""Gathers the blocks of a marked-up document, whose parser reports one piece of text or markup at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from corpora.documents.paragraphs import Block, Kind, TextLine, tidied


@dataclass
class _OpenBlock:
    """`rows` has the number and the pieces of each line."""

    kind: Kind = Kind.TEXT
    rows: list[tuple[int, list[str]]] = field(default_factory=list)
    is_flowed: bool = True


class Flow:
    """A footnote or a text box may open in the middle of a sentence. It comes after that paragraph."""

    def __init__(self) -> None:
        self._open = [_OpenBlock()]
        self._finished: list[Block] = []
        self._asides: list[Block] = []

    def add(self, text: str, number: int = 0) -> None:
        """`number` is that of the file's line. A word that markup cuts stays on the line of its start."""
        rows = self._open[-1].rows
        if not rows or (rows[-1][0] != number and "".join(rows[-1][1][-1:])[-1:].isspace()):
            rows.append((number, []))
        if text:
            rows[-1][1].append(text)

    def break_line(self, number: int = 0) -> None:
        block = self._open[-1]
        if block.rows and not "".join(block.rows[-1][1]).strip():
            self.end_block(block.kind)  # an empty line, as between two stanzas
        else:
            block.is_flowed = False
            block.rows.append((number, []))

    def mark_as(self, kind: Kind) -> None:
        self._open[-1].kind = kind

    def end_block(self, next_kind: Kind = Kind.TEXT) -> None:
        block = self._open[-1]
        self._open[-1] = _OpenBlock(next_kind)
        rows = (TextLine(tidied("".join(pieces)), number) for number, pieces in block.rows)
        lines = tuple(line for line in rows if line.text)
        found = [Block(lines, block.kind, block.is_flowed or block.kind is Kind.HEADING)] if lines else []
        if len(self._open) > 1:
            self.add_aside(found)
        else:
            self._finished += found + self._asides
            self._asides = []

    def start_aside(self) -> None:
        self._open.append(_OpenBlock())

    def end_aside(self) -> None:
        self.end_block()
        self._open.pop()

    def add_aside(self, blocks: Iterable[Block]) -> None:
        self._asides += (block._replace(kind=Kind.ASIDE) for block in blocks)

    def blocks(self) -> list[Block]:
        while len(self._open) > 1:
            self.end_aside()
        self.end_block()
        return self._finished


def numbered(blocks: Iterable[Block]) -> Iterator[Block]:
    """For a format without lines: each line gets the number of its paragraph."""
    for number, block in enumerate(blocks, 1):
        yield block._replace(lines=tuple(line._replace(number=number) for line in block.lines))
