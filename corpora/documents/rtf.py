"""Rich text with its changes accepted: the text, its boxes and its notes, but no comments or headers."""

import re
from dataclasses import dataclass, replace

from corpora.documents import prose
from corpora.documents.flow import Flow, numbered
from corpora.documents.paragraphs import Kind, Paragraph, Unreadable

_TOKEN = re.compile(
    rb"(?P<optional>\\\*\s*)?\\(?P<word>[a-zA-Z]{1,32})(?P<value>-?\d{1,10})? ?"
    rb"|(?P<bytes>(?:\\'[\da-fA-F]{2}[\r\n]*)+)|\\(?P<sign>.)|(?P<brace>[{}])|(?P<text>[^\\{}\r\n]+)",
    re.S,
)
# Groups without text to read. So is any that starts with \*, unless it is one of the next two sets.
_UNSHOWN = re.compile(
    r"fonttbl|colortbl|stylesheet|info|pict|(?:header|footer)[lrf]?|fldinst|listtext|pntext|shprslt|sp|xe|tc"
)
_ASIDES = {"footnote", "shptxt"}
_SHOWN = {"shpinst"}
_CHARACTERS = {
    "tab": " ",
    "emspace": " ",
    "enspace": " ",
    "emdash": "—",
    "endash": "–",
    "lquote": "‘",
    "rquote": "’",
    "ldblquote": "“",
    "rdblquote": "”",
    "bullet": "•",
}
_SIGNS = {b"\\": "\\", b"{": "{", b"}": "}", b"~": " ", b"_": "-"}
_ENDS_OF_BLOCK = {"par", "cell", "nestcell", "row", "sect"}
_LEVEL_OF_BODY_TEXT = 9
_HIGH_SURROGATES = range(0xD800, 0xDC00)


@dataclass(slots=True)
class _Group:
    """What holds until the closing brace. `stand_ins` is how many bytes repeat each Unicode character."""

    is_shown: bool = True
    is_deleted: bool = False
    is_aside: bool = False
    stand_ins: int = 1
    kind: Kind = Kind.TEXT


class _Reader:
    def __init__(self) -> None:
        self.flow = Flow()
        self._groups = [_Group()]
        self._encoding = "cp1252"
        self._to_skip = 0
        self._half_character = b""

    def _add(self, text: str) -> None:
        group = self._groups[-1]
        if group.is_shown and not group.is_deleted:
            self.flow.mark_as(group.kind)
            self.flow.add(text)

    def _bytes(self, content: bytes) -> None:
        self._add(content[self._to_skip :].decode(self._encoding, "replace"))
        self._to_skip = max(self._to_skip - len(content), 0)

    def _unicode(self, value: int) -> None:
        code = value % 0x10000
        self._half_character += code.to_bytes(2)
        if code not in _HIGH_SURROGATES:
            self._add(self._half_character.decode("utf-16-be", "replace"))
            self._half_character = b""
        self._to_skip = self._groups[-1].stand_ins

    def _brace(self, brace: bytes) -> None:
        self._to_skip = 0
        if brace == b"{":
            self._groups.append(replace(self._groups[-1], is_aside=False))
        elif len(self._groups) > 1 and self._groups.pop().is_aside:
            self.flow.end_aside()

    def _word(self, word: str, value: int | None, is_optional: bool) -> None:
        group = self._groups[-1]
        if word in _ASIDES and not group.is_aside:
            group.is_aside = True
            self.flow.start_aside()
        elif _UNSHOWN.fullmatch(word) or (is_optional and word not in _SHOWN):
            group.is_shown = False
        elif word in _CHARACTERS:
            self._add(_CHARACTERS[word])
        elif word in _ENDS_OF_BLOCK:
            self.flow.end_block()
        elif word in ("line", "page"):
            self.flow.break_line()
        elif word == "u" and value is not None:
            self._unicode(value)
        elif word == "uc":
            group.stand_ins = max(value or 0, 0)
        elif word == "ansicpg":
            self._encoding = f"cp{value}" if value else self._encoding
        elif word in ("deleted", "plain"):
            group.is_deleted = word == "deleted" and value != 0
        elif word == "pard":
            group.kind = Kind.TEXT
        elif word == "intbl":
            group.kind = Kind.ENTRY
        elif word == "outlinelevel" and value != _LEVEL_OF_BODY_TEXT:
            group.kind = Kind.HEADING

    def read(self, content: bytes) -> None:
        position = 0
        while token := _TOKEN.search(content, position):
            position = token.end()
            if token["brace"]:
                self._brace(token["brace"])
            elif token["word"] == b"bin":
                position += max(int(token["value"] or 0), 0)
            elif not self._groups[-1].is_shown:
                continue
            elif token["word"]:
                value = int(token["value"]) if token["value"] else None
                self._word(token["word"].decode(), value, bool(token["optional"]))
            elif token["text"]:
                self._bytes(token["text"])
            elif token["bytes"]:
                self._bytes(bytes.fromhex(token["bytes"].replace(b"\\'", b"").decode()))
            elif token["sign"] in b"\r\n":
                self.flow.end_block()
            else:
                self._add(_SIGNS.get(token["sign"], ""))


def read(content: bytes) -> list[Paragraph]:
    reader = _Reader()
    try:
        reader.read(content.rstrip(b"\0"))
    except LookupError:
        raise Unreadable("its code page is not known. Open it, and save it as .docx.") from None
    return prose.paragraphs(numbered(reader.flow.blocks()))
