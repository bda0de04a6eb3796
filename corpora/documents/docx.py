"""A Word document with its changes accepted: its text, boxes and notes, but no comments or headers."""

import posixpath
import re
from collections.abc import Collection, Mapping

from corpora.documents import prose
from corpora.documents.archive import Archive
from corpora.documents.flow import Flow, numbered
from corpora.documents.paragraphs import Block, Kind, Paragraph

# `Fallback` repeats a text box for older programs, and `pPrChange` has a paragraph's former style.
_UNSHOWN = {"del", "moveFrom", "Fallback", "pPrChange", "rt", "tabs"}
_CHARACTERS = {"tab": " ", "ptab": " ", "noBreakHyphen": "-"}
# Word stores these names in English, whatever language it shows them in.
_HEADING_STYLE = re.compile(r"(?i)heading ?\d|title$")
_LEVEL_OF_BODY_TEXT = "9"

# By kind and id.
_Notes = dict[tuple[str, str], list[Block]]


def _is_outlined(tag: str, value: str | None) -> bool:
    return tag == "outlineLvl" and value != _LEVEL_OF_BODY_TEXT


class _Part:
    """Reads the document itself, or else fills `notes` from the part that holds them."""

    def __init__(self, heading_styles: Collection[str], notes: _Notes) -> None:
        self.flow = Flow()
        self._heading_styles = heading_styles
        self._notes = notes
        self._note_id = ""
        self._unshown_depth = 0
        self._cell_depth = 0
        self._is_text = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        value = attributes.get("val")
        if self._unshown_depth or tag in _UNSHOWN:
            self._unshown_depth += 1
        elif tag == "t":
            self._is_text = True
        elif tag == "p":
            self.flow.mark_as(Kind.ENTRY if self._cell_depth else Kind.TEXT)
        elif _is_outlined(tag, value) or (tag == "pStyle" and value in self._heading_styles):
            self.flow.mark_as(Kind.HEADING)
        elif tag in _CHARACTERS:
            self.flow.add(_CHARACTERS[tag])
        elif tag in ("br", "cr"):
            self.flow.break_line()
        elif tag == "tc":
            self._cell_depth += 1
        elif tag == "txbxContent":
            self.flow.start_aside()
        elif tag in ("footnote", "endnote"):
            self._note_id = attributes.get("id", "")
        elif tag in ("footnoteReference", "endnoteReference"):
            note = (tag.removesuffix("Reference"), attributes.get("id", ""))
            self.flow.add_aside(self._notes.pop(note, []))

    def end(self, tag: str) -> None:
        self._is_text = False
        if self._unshown_depth:
            self._unshown_depth -= 1
        elif tag == "p":
            self.flow.end_block()
        elif tag == "tc":
            self._cell_depth -= 1
        elif tag == "txbxContent":
            self.flow.end_aside()
        elif tag in ("footnote", "endnote"):
            self._notes[tag, self._note_id] = self.flow.blocks()
            self.flow = Flow()

    def data(self, text: str) -> None:
        if self._is_text:
            self.flow.add(text)


def _heading_styles(archive: Archive) -> set[str]:
    found = set()
    style = ""
    for tag, attributes in archive.elements("word/styles.xml"):
        value = attributes.get("val", "")
        if tag == "style":
            style = attributes.get("styleId", "")
        elif _is_outlined(tag, value) or (tag == "name" and _HEADING_STYLE.match(value)):
            found.add(style)
    return found


def _main_part(archive: Archive) -> str:
    for _, attributes in archive.elements("_rels/.rels"):
        if attributes.get("Type", "").endswith("/officeDocument"):
            return posixpath.normpath(attributes.get("Target", "")).lstrip("/")
    return "word/document.xml"


def read(archive: Archive) -> list[Paragraph]:
    heading_styles = _heading_styles(archive)
    notes: _Notes = {}
    for name in ("word/footnotes.xml", "word/endnotes.xml"):
        if name in archive.names:
            archive.parse(name, _Part(heading_styles, notes))
    document = _Part(heading_styles, notes)
    archive.parse(_main_part(archive), document)
    return prose.paragraphs(numbered(document.flow.blocks()))
