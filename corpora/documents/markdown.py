"""The prose of a markdown file, without its code, markup and front matter."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, paragraph
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from corpora.documents import dialects, prose, signs
from corpora.documents.dialects import ASIDE, END_OF_ASIDE, HEADING, PARAGRAPH
from corpora.documents.paragraphs import Block, Kind, Paragraph, TextLine, line_breaks, tidied

_DEEPEST = 100
_INLINE_MARKUP = re.compile(r"[\\`*_~\[<&]")
_INLINE_NOTE = re.compile(f"{ASIDE}([^{ASIDE}{END_OF_ASIDE}]*){END_OF_ASIDE}")
_PART = re.compile(f"(?=[{PARAGRAPH}{HEADING}{ASIDE}])")
_KINDS = {HEADING: Kind.HEADING, ASIDE: Kind.ASIDE}
_RULE_OF_TABLE = re.compile(r"(?m)^(?=[^\n|+]*[|+])(?=[^\n]*[-=])[ \t|+:=-]+$")
_BETWEEN_CELLS = re.compile(r"(?<!\\)\|")
_SIGN_OF_CODE = re.compile(r"[={}]|\w\(|^\$ | --?\w|\w_\w|\w/\w+/")
_FEWEST_WORDS_OF_PROSE = 5


class _Source(NamedTuple):
    """A block whose inline markup is still to be read."""

    text: str
    number: int
    kind: Kind
    is_outermost: bool


class _Sources(list[Token]):
    """Takes the place of markdown-it's list of tokens, which would fill 35 times a long list's size."""

    def __init__(self) -> None:
        self.found: list[_Source] = []
        self._inline: Token | None = None
        self._kind = Kind.TEXT

    def append(self, token: Token) -> None:
        # A token gets its content only after it is appended, so it is read when its block closes.
        if (inline := self._inline) and inline.map:
            kind = Kind.HEADING if token.type == "heading_close" else self._kind
            self.found.append(_Source(inline.content, inline.map[0] + 1, kind, token.level == 0))
        self._inline = token if token.type == "inline" else None
        if token.type in ("list_item_open", "list_item_close"):
            self._kind = Kind.ENTRY if token.nesting > 0 else Kind.TEXT


def _count_lines(state: StateInline, silent: bool) -> bool:
    """A rule that matches nothing. markdown-it numbers only blocks, so this leaves a token at each new line,
    even where the break was inside code or a link."""
    if not silent and state.src is state.env["source"]:
        if breaks := state.src.count("\n", state.env["counted_to"], state.pos):
            state.push("new_line", "", 0).meta["breaks"] = breaks
        state.env["counted_to"] = state.pos
    return False


def _too_deep(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """At its limit of nesting, markdown-it would drop the rest of the file."""
    return state.level >= _DEEPEST - 3 and paragraph(state, start, end, silent)


def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": _DEEPEST, "html": False}).enable("strikethrough")
    # Most dialects indent the prose of a box or a footnote. `dialects` has taken out fences and HTML.
    parser.disable(["code", "fence"])
    parser.block.ruler.before("table", "too_deep", _too_deep)
    parser.inline.ruler.before("text", "count_lines", _count_lines)
    return parser


def _is_code(text: str, is_in_box: bool) -> bool:
    """For an indented block."""
    if signs.ends_sentence(text.rstrip("*_").rstrip(")")):
        return False
    is_fragment = signs.starts_in_lower_case(text) and len(text.split()) < _FEWEST_WORDS_OF_PROSE
    return (is_fragment and not is_in_box) or bool(_SIGN_OF_CODE.search(text) and "](" not in text)


def _parts(source: _Source) -> Iterator[_Source]:
    """A table's cells, or what lies between the marks that `dialects` left. Inline notes come last."""
    if _RULE_OF_TABLE.search(source.text):
        for number, row in enumerate(_RULE_OF_TABLE.sub("", source.text).split("\n"), source.number):
            for cell in _BETWEEN_CELLS.split(row):
                yield from _parts(_Source(cell, number, Kind.ENTRY, False))
        return
    number = source.number
    for part in _PART.split(_INLINE_NOTE.sub(line_breaks, source.text)):
        kind = _KINDS.get(part[:1], source.kind)
        yield source._replace(text=part.lstrip(PARAGRAPH + HEADING + ASIDE), number=number, kind=kind)
        number += part.count("\n")
    number = source.number
    position = 0
    for note in _INLINE_NOTE.finditer(source.text):
        number += source.text.count("\n", position, note.start())
        position = note.start()
        yield _Source(note[1], number, Kind.ASIDE, False)


def _rows(parser: MarkdownIt, source: _Source, references: dict[str, Any]) -> Iterator[tuple[int, str]]:
    """Each line's number, and its text without inline markup."""
    if not _INLINE_MARKUP.search(source.text):
        yield from enumerate(source.text.split("\n"), source.number)
        return
    tokens: list[Token] = []
    parser.inline.parse(source.text, parser, references | {"source": source.text, "counted_to": 0}, tokens)
    pieces = defaultdict[int, list[str]](list)
    number = source.number
    is_address = False
    for token in tokens:
        if token.type == "new_line":
            number += token.meta["breaks"]
        elif token.markup == "autolink":
            is_address = token.type == "link_open"
        elif token.type in ("text", "text_special") and not is_address:
            pieces[number].append(token.content)
    for number, row in pieces.items():
        yield number, "".join(row)


def _blocks(text: str) -> Iterator[Block]:
    text = dialects.as_commonmark(text)
    is_indented = [row.startswith(("    ", "\t")) for row in text.split("\n")]
    parser = _parser()
    references: dict[str, Any] = {}
    sources = _Sources()
    parser.block.parse(text, parser, references, sources)
    sources.found.reverse()
    is_in_box = False
    while sources.found:
        source = sources.found.pop()
        if not is_indented[source.number - 1]:
            is_in_box = source.text.startswith((ASIDE, PARAGRAPH))
        elif source.is_outermost and _is_code(source.text, is_in_box):
            continue
        for part in _parts(source):
            rows = (TextLine(tidied(row), number) for number, row in _rows(parser, part, references))
            if lines := tuple(line for line in rows if line.text):
                yield Block(lines, part.kind)


def read(text: str) -> list[Paragraph]:
    return prose.paragraphs(_blocks(text))
