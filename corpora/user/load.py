"""From a file's rows to a corpus: its name, ids, language and split."""

import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from corpora.corpus import Corpus, CorpusError, CorpusWarning, Fold, Item, Metric
from corpora.limits import MAX_JSON_BYTES
from corpora.quoting import quoted
from corpora.records import Example
from corpora.splits import digest, extended, holdout, partition, with_groups
from corpora.user import conll, jsonl, semeval_xml, table
from corpora.user.columns import Columns, parse
from corpora.user.rows import Row, language_code
from corpora.user.source import BadRows, Source

READERS = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), jsonl.read),
    **dict.fromkeys((".csv", ".tsv"), table.read),
    **dict.fromkeys((".conll", ".conllu", ".bio", ".iob", ".iob2", ".txt"), conll.read),
    ".xml": semeval_xml.read,
}
# By the file's suffix, or the start of its first line: what it is, and what to give instead.
_NOT_READ = {
    "#FORMAT=WebAnno": ("WebAnno's TSV", "Export it as CoNLL 2002"),
    ".xmi": ("UIMA's XMI", "Export it as CoNLL 2002"),
    ".ann": ("brat's standoff format", "Convert it to CoNLL"),
    ".spacy": ("spaCy's DocBin", "Write each Doc with to_json(), one a line"),
    **dict.fromkeys((".parquet", ".arrow"), ("Arrow or Parquet", "Write it with to_json()")),
    **dict.fromkeys((".rds", ".rdata"), ("R's own format", "Write it with write.csv")),
}
_PART_OF_SPLIT = {
    **dict.fromkeys(("train", "training"), 0),
    **dict.fromkeys(("dev", "development", "val", "valid", "validation"), 1),
    **dict.fromkeys(("test", "testing"), 2),
}
_LONGEST_NAME = 50
_TOKENS_TO_JUDGE_LABELS = 20


@dataclass(frozen=True)
class Reading:
    """A corpus with how it was read. Its items are in the order of `rows`."""

    corpus: Corpus
    source: Source
    rows: Sequence[Row]


def load_file(
    path: Path,
    language: str | None,
    encoding: str,
    taken_names: Collection[str],
    needs: Collection[str] = ("train", "test"),
    columns: Columns = "",
) -> Corpus:
    return read_file(
        Source(path, encoding, parse(columns), language_code(language or "")), taken_names, needs
    ).corpus


def read_file(source: Source, taken_names: Collection[str], needs: Collection[str]) -> Reading:
    rows = _rows(source)
    ids, parts = _ids(source, rows), _given_parts(source, rows)
    language = source.language or _own_language(source, rows)
    source.refuse_bad_rows()
    if not rows:
        causes = "".join(f" ({doubt.rstrip('.')})" for doubt in source.found.doubts)
        raise source.error(f"the file has no texts{causes}. See docs/your-corpus.md for the formats.")
    if not any(row.gold for row in rows):
        raise source.error("no text has a pun. Mark the pun in each text that has one.")
    for message in source.warnings():
        _warn(message)
    size = sum(len(row.tokens) for row in rows)
    if size >= _TOKENS_TO_JUDGE_LABELS and sum(len(row.gold) for row in rows) > size / 2:
        _warn(f"{source.place()}: most tokens are marked as puns. Check that 0 is the label of the others.")
    items = [
        Item(text_id, Example(row.tokens, language, row.gold, row.group))
        for text_id, row in zip(ids, rows, strict=True)
    ]
    if not (parts and all(row.group for row in rows)):
        try:
            items = with_groups(items)
        except CorpusError as error:
            raise source.error(str(error)) from None
    fold = (
        _given_split(source, items, extended(items, parts), needs) if parts else _seeded_split(source, items)
    )
    one_answer = source.path.suffix.lower() == ".xml" and all(len(row.gold) == 1 for row in rows)
    metric: Metric = "answer" if one_answer else "token"
    return Reading(
        Corpus(_name(source.path, taken_names), language, metric, tuple(items), (fold,)), source, rows
    )


def _rows(source: Source) -> list[Row]:
    """The good ones. The bad ones are refused later, with those whose id, split or language is bad."""
    suffix = source.path.suffix.lower()
    first = next(source.lines(MAX_JSON_BYTES), (0, ""))[1] if suffix in READERS else ""
    for sign, (form, remedy) in _NOT_READ.items():
        if suffix == sign or (sign[0] == "#" and first.startswith(sign)):
            raise source.error(f"{form} is not read. {remedy}.")
    if suffix not in READERS:
        raise source.error(f"unknown kind of file. Give a file that ends in one of {', '.join(READERS)}.")
    rows: list[Row] = []
    try:
        rows.extend(READERS[suffix](source))
    except BadRows:
        if not source.found.faults:
            raise
    return rows


def _name(path: Path, taken_names: Collection[str]) -> str:
    """The stem as a folder name, unlike any built-in name even where the file system ignores case."""
    name = re.sub(r"[^\w.-]+", "-", unicodedata.normalize("NFC", path.stem))[:_LONGEST_NAME].strip(".-")
    return f"{name}-file" if name.lower() in taken_names else name or "corpus"


def _is_fixed(rows: Sequence[Row]) -> bool:
    """Whether some texts have an id and a split, as `check --out` writes, so that others may be new."""
    return any(row.id and row.split for row in rows)


def _is_given(source: Source, rows: Sequence[Row], field: str) -> bool:
    lacking = [row for row in rows if not getattr(row, field)]
    if len(lacking) == len(rows):
        return False
    may_grow = _is_fixed(rows)
    for row in lacking:
        with source.row(row.line):
            if not may_grow:
                raise source.error(f"this text has no {field}. Give one to every text, or to none.", row.line)
            source.doubt(
                row.line, f"no {field} is given, so one is chosen. Fix it with `punbench check --out`."
            )
    return True


def _ids(source: Source, rows: Sequence[Row]) -> list[str]:
    if not _is_given(source, rows, "id"):
        # Not line numbers: the split follows the ids, and must not move with a title or an empty row.
        return [str(number) for number in range(1, len(rows) + 1)]
    line_of: dict[str, int] = {}
    added: Counter[str] = Counter()
    for row in rows:
        text_id = row.id
        if not text_id:
            # By its words, so that it stays when more are added.
            name = f"new-{digest(' '.join(row.tokens))[:10]}"
            added[name] += 1
            text_id = f"{name}-{added[name]}"
        if text_id in line_of:
            with source.row(row.line):
                first = f"{source.found.unit} {line_of[text_id]}"
                raise source.error(
                    f"the id {quoted(text_id)} is repeated from {first}. Make each id unique.", row.line
                )
        line_of.setdefault(text_id, row.line)
    return list(line_of)


def _own_language(source: Source, rows: Sequence[Row]) -> str:
    language = ""
    for row in (row for row in rows if row.language):
        with source.row(row.line):
            code = language_code(row.language)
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
    return language or source.found.language


def _warn(message: str) -> None:
    warnings.warn(message, CorpusWarning, stacklevel=2)


def _given_parts(source: Source, rows: Sequence[Row]) -> list[int | None]:
    """Each row's part as 0, 1 or 2, or nothing where the file has no split."""
    if not _is_given(source, rows, "split"):
        return []
    for row in rows:
        if row.split and row.split.lower() not in _PART_OF_SPLIT:
            with source.row(row.line):
                raise source.error(f"unknown split {quoted(row.split)}. Use train, dev or test.", row.line)
    return [_PART_OF_SPLIT.get(row.split.lower()) for row in rows]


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
