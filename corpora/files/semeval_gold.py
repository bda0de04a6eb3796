"""The gold file beside SemEval's XML, with a line `text-id word-id` for each pun word."""

from collections.abc import Sequence

from corpora.files.file import BadRow, UserFile, read_bytes
from corpora.files.records import Record
from corpora.quoting import harmless, quoted


def with_labels(file: UserFile, records: Sequence[Record]) -> list[Record]:
    words = [[(record.fields["id"], line.cells[0]) for line in record.token_lines] for record in records]
    puns = _pun_words(file, {word for of_text in words for word in of_text})
    return [
        record._replace(fields=record.fields | {"labels": [word in puns for word in of_text]})
        for record, of_text in zip(records, words, strict=True)
    ]


def _pun_words(file: UserFile, words: set[tuple[str, str]]) -> set[tuple[str, ...]]:
    paths = [file.path.with_suffix(suffix) for suffix in (".gold", ".GOLD")]
    path = next((path for path in paths if path.exists()), None)
    if path is None:
        raise file.error(
            f"no gold file. Put {harmless(paths[0].name)} beside it, with 'text-id word-id' lines."
        )
    gold = UserFile(path, read_bytes(path), file.encoding)
    puns = set()
    for number, line in enumerate(gold.lines(), 1):
        word = tuple(line.split())
        with gold.row(number):
            if word and word not in words:
                raise BadRow(
                    f"{quoted(line.strip())} names no word of {harmless(file.path.name)}. "
                    "Give a text's id and the id of its pun word, as in SemEval's subtask 2."
                )
            puns.add(word)
    gold.refuse_bad_rows(0)
    return puns
