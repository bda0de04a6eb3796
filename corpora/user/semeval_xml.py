"""SemEval's XML, with the `text-id word-id` lines of the gold file beside it."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from defusedxml import DefusedXmlException, ElementTree

from corpora.limits import MAX_XML_BYTES
from corpora.quoting import harmless, quoted
from corpora.user.rows import Row, check_length, row_from_tokens
from corpora.user.source import Source


@dataclass
class _Text:
    line: int
    fields: dict[str, str]
    words: dict[str, str] = field(default_factory=dict)
    pun_words: set[str] = field(default_factory=set)


class _Collector:
    """A parser target, since a parsed tree would not know its line numbers."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.parser = ElementTree.XMLParser(target=self)
        self.texts: list[_Text] = []
        self.language = ""
        self.word_id = ""
        self.pieces: list[str] = []

    @property
    def line(self) -> int:
        return int(self.parser.parser.CurrentLineNumber)

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag in ("text", "word") and not attributes.get("id"):
            raise self.source.error(f"<{tag}> has no id. Give each <text> and <word> one.", self.line)
        if tag == "corpus":
            self.language = attributes.get("lang", "")
        elif tag == "text":
            self.texts.append(_Text(self.line, {"language": self.language, **attributes}))
        elif tag == "word":
            self.word_id, self.pieces = attributes["id"], []

    def data(self, piece: str) -> None:
        self.pieces.append(piece)

    def end(self, tag: str) -> None:
        if tag != "word":
            return
        if not self.texts:
            raise self.source.error("<word> is outside a text. Put it in a <text>.", self.line)
        text, word = self.texts[-1], "".join(self.pieces)
        if self.word_id in text.words:
            raise self.source.error(f"the word id {quoted(self.word_id)} is repeated. Rename one.", self.line)
        text.words[self.word_id] = word.strip() or word
        check_length(self.source, text.line, len(text.words))


def read(source: Source) -> Iterator[Row]:
    source.found.form = "SemEval XML"
    texts = _parse(source)
    _mark_puns(source, {text.fields["id"]: text for text in reversed(texts)})
    for text in texts:
        gold = [index for index, word_id in enumerate(text.words) if word_id in text.pun_words]
        with source.row(text.line):
            yield row_from_tokens(source, text.line, list(text.words.values()), gold, text.fields)
    source.refuse_bad_rows()


def _parse(source: Source) -> list[_Text]:
    if source.path.stat().st_size > MAX_XML_BYTES:
        raise source.error(f"the file is over the limit of {MAX_XML_BYTES:,} bytes for XML. Use JSONL.")
    collector = _Collector(source)
    try:
        collector.parser.feed("".join(line for _, line in source.lines(MAX_XML_BYTES)))
        collector.parser.close()
    except DefusedXmlException:
        raise source.error(
            "the file declares an XML entity, and the limit is none. Write its text out in place.",
            collector.line,
        ) from None
    except ElementTree.ParseError as error:
        cause = str(error).partition(": line")[0]
        raise source.error(f"not well-formed XML ({cause}). Correct it there.", error.position[0]) from None
    return collector.texts


def _mark_puns(source: Source, texts: dict[str, _Text]) -> None:
    paths = [source.path.with_suffix(suffix) for suffix in (".gold", ".GOLD")]
    path = next(filter(lambda path: path.exists(), paths), None)
    if path is None:
        raise source.error(
            f"no gold file. Put {harmless(paths[0].name)} beside it, with 'text-id word-id' lines."
        )
    gold = Source(path, source.encoding)
    for number, line in gold.lines():
        match line.split():
            case []:
                pass
            case [text_id, word_id] if text_id in texts and word_id in texts[text_id].words:
                texts[text_id].pun_words.add(word_id)
            case _:
                with gold.row(number):
                    raise gold.error(
                        f"{quoted(line.strip())} names no word of {harmless(source.path.name)}. "
                        "Give a text's id and the id of its pun word, as in SemEval's subtask 2.",
                        number,
                    )
    gold.refuse_bad_rows()
