"""SemEval's XML: a <text> of <word>s, each with an id."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from defusedxml import DefusedXmlException, ElementTree

from corpora.files.file import UserFile
from corpora.files.records import Record, TokenLine, Wanted, as_fields
from corpora.quoting import quoted

FORM = "SemEval XML"


@dataclass
class _XmlText:
    line: int
    fields: dict[str, Any]
    words: dict[str, str] = field(default_factory=dict)


class _Collector:
    """A parser target, since a parsed tree would not know its line numbers."""

    def __init__(self, file: UserFile) -> None:
        self.file = file
        self.parser = ElementTree.XMLParser(target=self)
        self.texts: list[_XmlText] = []
        self.language = ""
        self.word_id = ""
        self.pieces: list[str] = []

    @property
    def line(self) -> int:
        return int(self.parser.parser.CurrentLineNumber)

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag in ("text", "word") and not attributes.get("id"):
            raise self.file.error(f"<{tag}> has no id. Give each <text> and <word> one.", self.line)
        if tag == "corpus":
            self.language = attributes.get("lang", "")
        elif tag == "text":
            self.texts.append(_XmlText(self.line, {"language": self.language, **attributes}))
        elif tag == "word":
            self.word_id = attributes["id"]
            self.pieces = []

    def data(self, piece: str) -> None:
        self.pieces.append(piece)

    def end(self, tag: str) -> None:
        if tag != "word":
            return
        if not self.texts:
            raise self.file.error("<word> is outside a text. Put it in a <text>.", self.line)
        text = self.texts[-1]
        word = "".join(self.pieces)
        if self.word_id in text.words:
            raise self.file.error(f"the word id {quoted(self.word_id)} is repeated. Rename one.", self.line)
        text.words[self.word_id] = word.strip() or word


def read(file: UserFile, wanted: Wanted) -> Iterator[Record]:
    """A record has its attributes as fields, and its `tokens`. Their ids are in its `token_lines`."""
    file.form = FORM
    for text in _parse(file):
        ids = [TokenLine(text.line, [word_id], index) for index, word_id in enumerate(text.words)]
        yield Record(text.line, as_fields(text.fields.items()) | {"tokens": list(text.words.values())}, ids)


def _parse(file: UserFile) -> list[_XmlText]:
    collector = _Collector(file)
    try:
        collector.parser.feed(file.text)
        collector.parser.close()
    except DefusedXmlException:
        raise file.error(
            "the file declares an XML entity, and the limit is none. Write its text out in place.",
            collector.line,
        ) from None
    except ElementTree.ParseError as error:
        cause = str(error).partition(": line")[0]
        raise file.error(f"not well-formed XML ({cause}). Correct it there.", error.position[0]) from None
    return collector.texts
