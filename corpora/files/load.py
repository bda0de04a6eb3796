"""From a file's rows to a corpus: its name, ids, language and split."""

import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from corpora.corpus import Corpus, CorpusError, CorpusWarning, Fold, Item, Metric
from corpora.files import columns
from corpora.files import corpus as reader
from corpora.files.cells import decoded
from corpora.files.corpus import TextRow
from corpora.files.file import BadRow, listed, most, read_bytes
from corpora.files.records import Unreadable, as_fields
from corpora.files.texts import PunFile
from corpora.languages import language_code
from corpora.quoting import quoted
from corpora.records import Example
from corpora.splits import digest, extended, holdout, partition, with_groups

_PART_OF_SPLIT = {
    **dict.fromkeys(("train", "training"), 0),
    **dict.fromkeys(("dev", "development", "val", "valid", "validation"), 1),
    **dict.fromkeys(("test", "testing"), 2),
}
_LONGEST_NAME = 50
_TOKENS_TO_JUDGE_LABELS = 20
_MOST_SLICES = 50


@dataclass(frozen=True)
class LoadedFile:
    """A corpus with how it was read. Its items are in the order of `rows`."""

    corpus: Corpus
    file: PunFile
    rows: Sequence[TextRow]


def read_file(
    path: Path,
    language: str | None = None,
    encoding: str = "utf-8",
    chosen: columns.Columns = "",
    skip_bad_rows: bool = False,
    breakdown: str = "",
    needs: Collection[str] = (),
    taken_names: Collection[str] = (),
) -> LoadedFile:
    """`needs` are the parts that the file's own split must have."""
    named = {"pun" if role == "answer" else role: name for role, name in columns.parse(chosen).items()}
    file = PunFile(
        path,
        read_bytes(path),
        encoding,
        skip_bad_rows=skip_bad_rows,
        chosen=named,
        language=language_code(language or ""),
    )
    rows = list(_with_good_fields(file, reader.read(file)))
    file.refuse_bad_rows(len(rows))
    if not rows:
        causes = "".join(f" ({doubt.rstrip('.')})" for doubt in file.doubts)
        raise file.error(f"the file has no texts{causes}. See docs/your-corpus.md for the formats.")
    if not any(row.gold for row in rows):
        raise file.error("no text has a pun. Mark the pun in each text that has one.")
    size, marked = sum(len(row.tokens) for row in rows), sum(len(row.gold) for row in rows)
    is_judged = (
        "labels" in file.columns and size >= _TOKENS_TO_JUDGE_LABELS and not named.keys() & {"pun", "types"}
    )
    if is_judged and marked > size / 2:
        raise file.error(
            "most tokens are marked as puns. If the classes are swapped, name the pun's, as in "
            f"{file.flag('types', '0')}. If they are right, say so with "
            f"{file.flag('pun', file.columns['labels'])}."
        )
    if "split" not in named and not any(row.split for row in rows):
        _refuse_other_split(file, rows)
    for message in file.warnings():
        _warn(message)
    slices = {
        name: _slices(file, rows, name) for name in map(str.strip, breakdown.lower().split(",")) if name
    }
    items = []
    for index, (text_id, row) in enumerate(zip(_ids(rows), rows, strict=True)):
        tags = {name: values[index] for name, values in slices.items() if values[index]}
        example = Example(row.tokens, file.language, row.gold, row.group, row.sounds_like)
        items.append(Item(text_id, example, tags, text=row.text))
    parts = [_PART_OF_SPLIT.get(row.split.lower()) for row in rows] if any(row.split for row in rows) else []
    if not (parts and all(row.group for row in rows)):
        try:
            items = with_groups(items)
        except CorpusError as error:
            raise file.error(str(error)) from None
    fold = _given_split(file, items, extended(items, parts), needs) if parts else _seeded_split(file, items)
    one_answer = path.suffix.lower() == ".xml" and all(len(row.gold) == 1 for row in rows)
    metric: Metric = "answer" if one_answer else "token"
    corpus = Corpus(_name(path, taken_names), file.language, metric, tuple(items), (fold,))
    titles = {name: f"By {name}" for name in slices}
    return LoadedFile(replace(corpus, breakdowns=titles, skipped=len(file.faults)), file, rows)


def _refuse_other_split(file: PunFile, rows: Sequence[TextRow]) -> None:
    """A seeded split would train on what such a column holds out."""
    for name in dict.fromkeys(name for row in rows for name in row.others):
        cells = (str(row.others.get(name) or "").strip().lower() for row in rows)
        if name not in file.columns.values() and most(cell in _PART_OF_SPLIT for cell in cells if cell):
            raise file.error(
                f"{quoted(name)} holds train, dev or test. Make it the split with {file.flag('split', name)} "
                f"or get a seeded one with {file.flag('split', 'none')}."
            )


def _slices(file: PunFile, rows: Sequence[TextRow], name: str) -> list[str]:
    """Each text's value in a column, or in a field of its spans. Several are joined with a plus."""
    holders = [
        [
            {"split": row.split, "group": row.group} | dict(row.others),
            *(as_fields(span.items()) for span in row.spans),
        ]
        for row in rows
    ]
    names = dict.fromkeys(
        key for found in holders for fields in found for key, v in fields.items() if v != ""
    )
    if name not in names:
        raise file.error(f"--breakdown names {quoted(name)}. Choose a column from: {listed(names)}.")
    slices = []
    for row, (fields, *spans) in zip(rows, holders, strict=True):
        cells = [span[name] for span in spans if name in span] or [decoded(fields.get(name))]
        if isinstance(cells[0], Unreadable):
            raise file.error(cells[0].reason, row.line)
        values = [value for cell in cells for value in (cell if isinstance(cell, list) else [cell])]
        if len(values) == len(row.tokens) > 1 and not spans:
            values = [values[index] for index in row.gold]
        given = {str(value).strip() for value in values if value is not None and value == value} - {""}
        slices.append("+".join(sorted(given)))
    if len(set(slices)) > _MOST_SLICES:
        raise file.error(f"{quoted(name)} has over {_MOST_SLICES} values. Break down by a column with fewer.")
    return slices


def _name(path: Path, taken_names: Collection[str]) -> str:
    """The stem as a folder name, unlike any built-in name even where the file system ignores case."""
    name = re.sub(r"[^\w.-]+", "-", unicodedata.normalize("NFC", path.stem))[:_LONGEST_NAME].strip(".-")
    return f"{name}-file" if name.lower() in taken_names else name or "corpus"


def _with_good_fields(file: PunFile, rows: Sequence[TextRow]) -> Iterator[TextRow]:
    """Where some texts have an id and a split, as `check --out` writes, new ones may have neither."""
    may_grow = any(row.id and row.split for row in rows)
    given = [name for name in ("id", "split") if any(getattr(row, name) for row in rows)]
    line_of: dict[str, int] = {}
    for row in rows:
        with file.row(row.line):
            for name in (name for name in given if not getattr(row, name)):
                if not may_grow:
                    raise BadRow(f"this text has no {name}. Give one to every text, or to none.")
                doubt = f"no {name} is given, so one is chosen. Fix it with `punbench check --out`."
                file.doubts[doubt].append(row.line)
            if row.id and row.id in line_of:
                first = f"{file.unit} {line_of[row.id]}"
                raise BadRow(f"the id {quoted(row.id)} is repeated from {first}. Make each id unique.")
            if row.split and row.split.lower() not in _PART_OF_SPLIT:
                raise BadRow(f"unknown split {quoted(row.split)}. Use train, dev or test.")
            line_of[row.id] = row.line
            yield row


def _ids(rows: Sequence[TextRow]) -> list[str]:
    if not any(row.id for row in rows):
        # Not line numbers: the split follows the ids, and must not move with a title or an empty row.
        return [str(number) for number in range(1, len(rows) + 1)]
    ids, taken = [], {row.id for row in rows}
    added: Counter[str] = Counter()
    for row in rows:
        text_id = row.id
        while not text_id or (not row.id and text_id in taken):
            # By its words, so that it stays when more are added.
            name = f"new-{digest(' '.join(row.tokens))[:10]}"
            added[name] += 1
            text_id = f"{name}-{added[name]}"
        ids.append(text_id)
    return ids


def _warn(message: str) -> None:
    warnings.warn(message, CorpusWarning, stacklevel=2)


def _given_split(file: PunFile, items: Sequence[Item], parts: Sequence[int], needs: Collection[str]) -> Fold:
    train, dev, test = (
        tuple(item for item, part in zip(items, parts, strict=True) if part == wanted) for wanted in range(3)
    )
    for name, part in (("train", train), ("test", test)):
        if name in needs and not part:
            raise file.error(
                f"no text has the split '{name}'. Add some, or remove the split field to get a seeded split."
            )
    if "train" not in needs and not train:
        return Fold(0, train, dev, test)
    if not dev:
        train, dev = partition(train, (9, 1), salt="dev")
    if not dev:
        _warn(f"{file.place()}: the train texts are one group, so none can serve as dev. Add dev texts.")
    return Fold(0, train, dev, test)


def _seeded_split(file: PunFile, items: Sequence[Item]) -> Fold:
    sizes = Counter(item.example.group for item in items)
    if len(sizes) < 3:
        raise file.error(
            f"too few different texts to split: near-duplicates stay together, which leaves {len(sizes)} "
            "of the 3 groups that train, dev and test need. Add texts, or give each text a split."
        )
    fold = holdout(items)
    if max(sizes.values()) > 0.7 * len(items):
        _warn(
            f"{file.place()}: most texts are near-duplicates or share a group, which leaves only "
            f"{len(fold.test):,} of {len(items):,} for test. To choose the parts, give each text a split."
        )
    return fold
