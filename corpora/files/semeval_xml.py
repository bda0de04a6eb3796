"""SemEval's XML, with the `text-id word-id` lines of the gold file beside it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from defusedxml import DefusedXmlException, ElementTree

from corpora.files.file import BadRow, Record, UserFile
from corpora.quoting import harmless, quoted


@dataclass
class _XmlText:
    line: int
    fields: dict[str, Any]
    words: dict[str, str] = field(default_factory=dict)
    pun_words: set[str] = field(default_factory=set)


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
            self.word_id, self.pieces = attributes["id"], []

    def data(self, piece: str) -> None:
        self.pieces.append(piece)

    def end(self, tag: str) -> None:
        if tag != "word":
            return
        if not self.texts:
            raise self.file.error("<word> is outside a text. Put it in a <text>.", self.line)
        text, word = self.texts[-1], "".join(self.pieces)
        if self.word_id in text.words:
            raise self.file.error(f"the word id {quoted(self.word_id)} is repeated. Rename one.", self.line)
        text.words[self.word_id] = word.strip() or word


def read(file: UserFile) -> Iterator[Record]:
    file.form = "SemEval XML"
    texts = _parse(file)
    _mark_puns(file, {text.fields["id"]: text for text in reversed(texts)})
    for text in texts:
        labels = [int(word_id in text.pun_words) for word_id in text.words]
        yield Record(text.line, text.fields | {"tokens": list(text.words.values()), "labels": labels})


def _parse(file: UserFile) -> list[_XmlText]:
    collector = _Collector(file)
    try:
        collector.parser.feed(file.whole())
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


def _mark_puns(file: UserFile, texts: dict[str, _XmlText]) -> None:
    paths = [file.path.with_suffix(suffix) for suffix in (".gold", ".GOLD")]
    path = next(filter(lambda path: path.exists(), paths), None)
    if path is None:
        raise file.error(
            f"no gold file. Put {harmless(paths[0].name)} beside it, with 'text-id word-id' lines."
        )
    gold = UserFile(path, file.encoding)
    for number, line in gold.lines():
        with gold.row(number):
            match line.split():
                case [text_id, word_id] if text_id in texts and word_id in texts[text_id].words:
                    texts[text_id].pun_words.add(word_id)
                case [_, *_]:
                    raise BadRow(
                        f"{quoted(line.strip())} names no word of {harmless(file.path.name)}. "
                        "Give a text's id and the id of its pun word, as in SemEval's subtask 2."
                    )
    gold.refuse_bad_rows(0)
