"""The prose of a markdown file, without its code, markup and front matter."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from corpora.documents import layout
from corpora.documents.paragraphs import Paragraph, TextLine, blanked, tidied

_FRONT_MATTER = re.compile(
    r"\A(?:---|\+\+\+) *\n(?=[\w\"#-]+ *[:= ])(?s:.*?)\n(?:---|\.\.\.|\+\+\+) *$", re.M
)
_CODE_TAGS = "code|pre|script|style|kbd"
_HIDDEN_HTML = re.compile(rf"<!--.*?(?:-->|\Z)|<({_CODE_TAGS})\b.*?(?:</\1>|\Z)", re.S | re.I)
_CODE_TAG = re.compile(rf"<(/?)(?:{_CODE_TAGS})\b", re.I)
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_PARTING_TAG = re.compile(r"<(?=/?(?:br|p|li|td|th|div)\b)", re.I)
# GitHub's footnotes, alerts and check boxes.
_MARK = re.compile(r"\[(?:\^[\w-]+|![A-Z]+|[ x])\]:?")


def _count_lines(state: StateInline, silent: bool) -> bool:
    """A rule that matches nothing. markdown-it numbers only blocks, so this leaves a token at each new line,
    even where the break was inside code or a link."""
    if not silent and state.src is state.env["source"]:
        if breaks := state.src.count("\n", state.env["counted_to"], state.pos):
            state.push("new_line", "", 0).meta["breaks"] = breaks
        state.env["counted_to"] = state.pos
    return False


def _parser() -> MarkdownIt:
    # Each block's inline markup is parsed in its turn, since a book's tokens would fill the memory.
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    parser.core.ruler.disable(["inline", "text_join"])
    parser.inline.ruler.before("text", "count_lines", _count_lines)
    return parser


def _prose(parser: MarkdownIt, source: str, number: int, references: dict[str, Any]) -> list[TextLine]:
    tokens: list[Token] = []
    parser.inline.parse(source, parser, references | {"source": source, "counted_to": 0}, tokens)
    pieces, is_code = defaultdict[int, list[str]](list), False
    for token in tokens:
        if token.type == "new_line":
            number += token.meta["breaks"]
        elif token.type in ("text", "text_special") and not is_code:
            pieces[number].append(token.content)
        elif token.markup == "autolink":
            is_code = token.type == "link_open"
        elif token.type == "html_inline" and (tag := _CODE_TAG.match(token.content)):
            is_code = not tag[1]
        elif token.type == "html_inline" and _PARTING_TAG.match(token.content):
            pieces[number].append(" ")
    lines = (TextLine(tidied(_MARK.sub("", "".join(row))), at) for at, row in pieces.items())
    return [line for line in lines if line.text]


def _blocks(text: str) -> Iterator[list[TextLine]]:
    parser, references = _parser(), dict[str, Any]()
    for token in parser.parse(blanked(_FRONT_MATTER, text), references):
        number = token.map[0] + 1 if token.map else 0
        if token.type == "inline" and not token.content.startswith("$$"):
            yield _prose(parser, token.content, number, references)
        elif token.type == "html_block":
            shown = blanked(_TAG, _PARTING_TAG.sub(" <", blanked(_HIDDEN_HTML, token.content)))
            lines = (
                TextLine(tidied(html.unescape(row)), at) for at, row in enumerate(shown.split("\n"), number)
            )
            yield from (list(run) for is_filled, run in groupby(lines, lambda x: bool(x.text)) if is_filled)


def read(text: str) -> Iterator[Paragraph]:
    return layout.paragraphs(list(filter(None, _blocks(text))), expect_wrapping=True)
