"""The text that a web page shows, without its menus, code and the numbers of its notes."""

import re
from html.parser import HTMLParser

from corpora.documents import prose
from corpora.documents.flow import Flow
from corpora.documents.paragraphs import Block, Kind, Paragraph

_KINDS = {
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6"), Kind.HEADING),
    **dict.fromkeys(("li", "td", "th", "option"), Kind.ENTRY),
    **dict.fromkeys(("figcaption", "caption", "summary", "legend"), Kind.ASIDE),
    **dict.fromkeys(("p", "div", "pre", "blockquote", "address", "center", "hr", "figure"), Kind.TEXT),
    **dict.fromkeys(("body", "main", "article", "section", "aside", "header", "footer", "nav"), Kind.TEXT),
    **dict.fromkeys(("ul", "ol", "dl", "dt", "dd", "table", "tr", "details", "form", "fieldset"), Kind.TEXT),
}
_UNSHOWN = {"script", "style", "template", "title", "nav", "rt", "rp", "annotation", "desc"}
_EMPTY = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "wbr"}
# In `class`, `role` or `epub:type`.
_NUMBER = re.compile(r"(?i)noteref|footnote-(?:ref|back)|backlink|fnanchor|pagenum|linenum|headerlink")
_PAGE_BREAK = re.compile(r"(?i)pagebreak")
_NOTE = re.compile(r"(?i)\b(?:foot|end|side|margin)note\b")
_MARK_OF_NOTE = re.compile(r"[\s\[(]*[\d*†‡]{1,4}[\s\])]*")
# A tag that no `>` closes is text. The parser would search the rest of the page again for each one.
_UNCLOSED_TAG = re.compile(r"""<(?=/?[a-zA-Z])(?!(?:=\s*+"[^"]*+"|=\s*+'[^']*+'|=(?!\s*+["'])|[^<>=])*+>)""")


class _Page(HTMLParser):
    """An element that is never closed ends with its parent, so that it cannot hide the rest of the page."""

    def __init__(self) -> None:
        super().__init__()
        self.flow = Flow()
        self._open: list[str] = []
        self._depths: dict[str, list[int]] = {}
        self._unshown_from: int | None = None
        self._notes_from: list[int] = []

    def _is_in(self, tag: str) -> bool:
        return bool(self._depths.get(tag))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        roles = " ".join(value or "" for name, value in attrs if name in ("class", "role", "epub:type"))
        if tag in _KINDS and tag != "hr" and self._open[-1:] == ["p"]:
            self.handle_endtag("p")
        if tag == "br" and self._unshown_from is None:
            self.flow.break_line(self.getpos()[0])
        elif tag == "hr":
            self.flow.end_block()
        if tag in _EMPTY:
            return
        depth = len(self._open)
        self._open.append(tag)
        self._depths.setdefault(tag, []).append(depth)
        if self._unshown_from is not None:
            return
        is_number = tag not in _KINDS and (_NUMBER.search(roles) or _PAGE_BREAK.search(roles))
        if tag in _UNSHOWN or is_number or (tag == "code" and self._is_in("pre")):
            self._unshown_from = depth
        elif tag == "aside" or _NOTE.search(roles):
            self._notes_from.append(depth)
            self.flow.start_aside()
        elif tag in _KINDS:
            is_in_entry = _KINDS[tag] is Kind.TEXT and self._is_in("li")
            self.flow.end_block(Kind.ENTRY if is_in_entry else _KINDS[tag])

    def handle_endtag(self, tag: str) -> None:
        while self._is_in(tag):
            closed = self._open.pop()
            depth = self._depths[closed].pop()
            if self._unshown_from is not None:
                if self._unshown_from == depth:
                    self._unshown_from = None
            elif self._notes_from[-1:] == [depth]:
                self._notes_from.pop()
                self.flow.end_aside()
            elif closed in _KINDS:
                self.flow.end_block()
            if closed == tag:
                return

    def handle_data(self, data: str) -> None:
        if self._unshown_from is not None or (self._is_in("sup") and _MARK_OF_NOTE.fullmatch(data)):
            return
        first, *others = data.split("\n")
        start = self.getpos()[0]
        self.flow.add(first, start)
        for number, row in enumerate(others, start + 1):
            if self._is_in("pre"):
                self.flow.break_line(number)
            else:
                self.flow.add(" ", number - 1)
            self.flow.add(row, number)


def _well_formed(text: str) -> str:
    # The parser raises on a marked section that it does not know. A browser takes it for a comment.
    text = text.replace("<![", "<!-[")
    # No comment can close after the last `-->`, and nothing at all after the last `>`.
    for opening, closing, instead in (("<!--", "-->", ""), ("<", ">", "&lt;")):
        before, last, rest = text.rpartition(closing)
        text = before + last + rest.replace(opening, instead)
    return _UNCLOSED_TAG.sub("&lt;", text)


def blocks(text: str) -> list[Block]:
    page = _Page()
    page.feed(_well_formed(text))
    page.close()
    return page.flow.blocks()


def read(text: str) -> list[Paragraph]:
    return prose.paragraphs(blocks(text))
