"""An OpenDocument text with its changes accepted: the text, its boxes and its notes, but no comments."""

from collections.abc import Mapping

from corpora.documents import prose
from corpora.documents.archive import Archive
from corpora.documents.flow import Flow, numbered
from corpora.documents.paragraphs import Kind, Paragraph

# `title` and `desc` describe a picture, and `number` is that of a list's entry.
_UNSHOWN = {
    *("annotation", "tracked-changes", "note-citation", "ruby-text", "number", "title", "desc"),
    *("binary-data", "table-of-content-source", "forms", "scripts"),
}
_ENTRIES = ("list-item", "table-cell")


class _Content:
    def __init__(self) -> None:
        self.flow = Flow()
        self._unshown_depth = 0
        self._entry_depth = 0
        self._paragraph_depth = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if self._unshown_depth or tag in _UNSHOWN:
            self._unshown_depth += 1
        elif tag in ("p", "h"):
            # One paragraph inside another belongs to a note, a box or a shape.
            if self._paragraph_depth:
                self.flow.start_aside()
            self._paragraph_depth += 1
            if tag == "h" or attributes.get("style-name") == "Title":
                self.flow.mark_as(Kind.HEADING)
            elif self._entry_depth:
                self.flow.mark_as(Kind.ENTRY)
        elif tag in ("s", "tab"):
            self.flow.add(" ")
        elif tag == "line-break":
            self.flow.break_line()
        elif tag in _ENTRIES:
            self._entry_depth += 1

    def end(self, tag: str) -> None:
        if self._unshown_depth:
            self._unshown_depth -= 1
        elif tag in ("p", "h"):
            self._paragraph_depth -= 1
            if self._paragraph_depth:
                self.flow.end_aside()
            else:
                self.flow.end_block()
        elif tag in _ENTRIES:
            self._entry_depth -= 1

    def data(self, text: str) -> None:
        if self._paragraph_depth and not self._unshown_depth:
            self.flow.add(text)


def read(archive: Archive) -> list[Paragraph]:
    content = _Content()
    archive.parse("content.xml", content)
    return prose.paragraphs(numbered(content.flow.blocks()))
