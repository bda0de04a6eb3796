"""From a file's rows to a corpus: its name, ids, language and split."""

import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

from corpora.corpus import Corpus, CorpusError, CorpusWarning, Fold, Item, Metric
from corpora.quoting import quoted
from corpora.records import Example
from corpora.splits import holdout, partition, with_groups
from corpora.user import conll, jsonl, semeval_xml, table
from corpora.user.rows import Row
from corpora.user.source import Source

READERS = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), jsonl.read),
    **dict.fromkeys((".csv", ".tsv"), table.read),
    **dict.fromkeys((".conll", ".bio", ".iob", ".txt"), conll.read),
    ".xml": semeval_xml.read,
}
_PART_OF_SPLIT = {
    **dict.fromkeys(("train", "training"), 0),
    **dict.fromkeys(("dev", "development", "val", "valid", "validation"), 1),
    **dict.fromkeys(("test", "testing"), 2),
}
_LONGEST_NAME = 50
_LINES_IN_WARNING = 10


def load_file(
    path: Path,
    language: str | None,
    encoding: str,
    taken_names: Collection[str],
    needs: Collection[str] = ("train", "test"),
) -> Corpus:
    source = Source(path, encoding)
    reader = READERS.get(path.suffix.lower())
    if reader is None:
        raise source.error(f"unknown kind of file. Give a file that ends in one of {', '.join(READERS)}.")
    rows = list(reader(source))
    if not rows:
        raise source.error("the file has no texts. See docs/your-corpus.md for the formats.")
    ids = _ids(source, rows)
    language = _language_code(language or "") or _own_language(source, rows)
    if not any(row.gold for row in rows):
        raise source.error("no text has a pun. Mark the pun in each text that has one.")
    _warn_of_repeats(source, rows)
    items = [
        Item(text_id, Example(row.tokens, language, row.gold, row.group))
        for text_id, row in zip(ids, rows, strict=True)
    ]
    parts = _given_parts(source, rows)
    if not (parts and all(row.group for row in rows)):
        try:
            items = with_groups(items)
        except CorpusError as error:
            raise source.error(str(error)) from None
    fold = _given_split(source, items, parts, needs) if parts else _seeded_split(source, items)
    one_answer = reader is semeval_xml.read and all(len(row.gold) == 1 for row in rows)
    metric: Metric = "answer" if one_answer else "token"
    return Corpus(_name(path, taken_names), language, metric, tuple(items), (fold,))


def _name(path: Path, taken_names: Collection[str]) -> str:
    """The stem as a folder name, unlike any built-in name even where the file system ignores case."""
    name = re.sub(r"[^\w.-]+", "-", unicodedata.normalize("NFC", path.stem))[:_LONGEST_NAME].strip(".-")
    return f"{name}-file" if name.lower() in taken_names else name or "corpus"


def _given_for_all(source: Source, rows: Sequence[Row], field: str) -> bool:
    lacking = [row for row in rows if not getattr(row, field)]
    if 0 < len(lacking) < len(rows):
        raise source.error(f"this text has no {field}. Give one to every text, or to none.", lacking[0].line)
    return not lacking


def _ids(source: Source, rows: Sequence[Row]) -> list[str]:
    if not _given_for_all(source, rows, "id"):
        # Not line numbers: the split follows the ids, and must not move with a title or an empty row.
        return [str(number) for number in range(1, len(rows) + 1)]
    line_of: dict[str, int] = {}
    for row in rows:
        if row.id in line_of:
            raise source.error(
                f"the id {quoted(row.id)} is repeated from line {line_of[row.id]}. Make each id unique.",
                row.line,
            )
        line_of[row.id] = row.line
    return list(line_of)


def _language_code(tag: str) -> str:
    """`pt` for `pt-BR`, since lexicons and encoders are chosen by the language alone."""
    return re.split("[-_]", tag.strip().lower())[0]


def _own_language(source: Source, rows: Sequence[Row]) -> str:
    language = ""
    for row in rows:
        code = _language_code(row.language)
        if code and not re.fullmatch("[a-z]{2,3}", code):
            raise source.error(
                f"{quoted(row.language)} is not a language code. Use one like en or pt.", row.line
            )
        if language and code not in ("", language):
            raise source.error(
                f"the language changes from {language} to {code}. Use a file for each, or set --lang.",
                row.line,
            )
        language = language or code
    return language or "en"


def _warn(message: str) -> None:
    warnings.warn(message, CorpusWarning, stacklevel=2)


def _warn_of_repeats(source: Source, rows: Sequence[Row]) -> None:
    """One warning for the file, so that a large corpus does not flood the terminal."""
    lines = [row.line for row in rows if row.repeated]
    if lines:
        others = ", ".join(map(str, lines[1:_LINES_IN_WARNING]))
        total = f"... ({len(lines):,} in all)" if len(lines) > _LINES_IN_WARNING else ""
        also = f" (also {others}{total})" if others else ""
        _warn(
            f"{source.place(lines[0])}{also}: the pun occurs more than once in its text, "
            "so the last is taken. To choose another, give tokens and labels."
        )


def _given_parts(source: Source, rows: Sequence[Row]) -> list[int]:
    """Each row's part as 0, 1 or 2, or nothing where the file has no split."""
    if not _given_for_all(source, rows, "split"):
        return []
    for row in rows:
        if row.split.lower() not in _PART_OF_SPLIT:
            raise source.error(f"unknown split {quoted(row.split)}. Use train, dev or test.", row.line)
    return [_PART_OF_SPLIT[row.split.lower()] for row in rows]


def _given_split(source: Source, items: Sequence[Item], parts: Sequence[int], needs: Collection[str]) -> Fold:
    train, dev, test = (
        tuple(item for item, part in zip(items, parts, strict=True) if part == wanted) for wanted in range(3)
    )
    for name, part in (("train", train), ("test", test)):
        if name in needs and not part:
            raise source.error(
                f"no text has the split '{name}'. Add some, or remove the split field to get a seeded split."
            )
    if "train" not in needs and not train:
        return Fold(0, train, dev, test)
    if not dev:
        train, dev = partition(train, (9, 1), salt="dev")
    if not dev:
        _warn(f"{source.place()}: the train texts are one group, so none can serve as dev. Add dev texts.")
    return Fold(0, train, dev, test)


def _seeded_split(source: Source, items: Sequence[Item]) -> Fold:
    sizes = Counter(item.example.group for item in items)
    if len(sizes) < 3:
        raise source.error(
            f"too few different texts to split: near-duplicates stay together, which leaves {len(sizes)} "
            "of the 3 groups that train, dev and test need. Add texts, or give each text a split."
        )
    fold = holdout(items)
    if max(sizes.values()) > 0.7 * len(items):
        _warn(
            f"{source.place()}: most texts are near-duplicates or share a group, which leaves only "
            f"{len(fold.test):,} of {len(items):,} for test. To choose the parts, give each text a split."
        )
    return fold
