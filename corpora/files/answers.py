"""From a file of an outside system's answers to the tokens that it marks in each test text."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from corpora.alignment import answered
from corpora.corpus import CorpusError, Item
from corpora.files import columns, formats, marks
from corpora.files.cells import alternatives, decoded, is_label, is_strings, marks_pun
from corpora.files.file import BadRow, Record, UserFile, most
from corpora.files.marks import Mark, PunColumn, TextRecord
from corpora.files.rows import all_names
from corpora.files.subwords import letters
from corpora.quoting import quoted

_ANSWER_NAMES = ("marked", "answer", "word", "words", "word_id")
# These say which text it is, or who annotated it.
_BOOKKEEPING = re.compile(
    r"|fold|split|language|group|manual|relations|unnamed: 0"
    r"|.*_id|sentence #|annotator|(cre|upd)ated_at|lead_time|_\w+_hash"
)
# These go with an answer, and are none.
_REMARKS = re.compile(r"scores|details|best_guess|index|(note|remark|comment|explanation|reason)s?")
_MARKUP = re.compile(r"[\[\]{}<>*_|]")
_OF_THE_GOLD = re.compile(r"(?<![a-z])(gold|true|truth|expected|references?)(?![a-z])")
_NUMBER = re.compile(r"(-?\d{1,9})(?:\.0+)?")
_FRACTION = re.compile(r"-?\d*\.\d+(?:e-?\d+)?")
_WORD_ID = re.compile(rf"(\S+?)_(\d{{1,9}})(?:\s+{_FRACTION.pattern})?")


class Answer(NamedTuple):
    """`fields` are those of its record, which may say more than where the pun is."""

    line: int
    mark: Mark
    fields: Mapping[str, Any]
    sounds_like: str | None = None


def _numbers(phrases: Sequence[Any]) -> list[int]:
    """Empty unless they are numbers alone."""
    found = [_NUMBER.fullmatch(part) for part in re.findall(r"[^\s,;\[\]()]+", " ".join(map(str, phrases)))]
    return [int(match[1]) for match in found if match] if all(found) else []


def _has_fraction(cell: object) -> bool:
    """Also in a list of lists, as logits are."""
    return "{" not in str(cell) and any(
        not _NUMBER.fullmatch(number) for number in _FRACTION.findall(str(cell))
    )


def _rewrite(file: UserFile, name: str) -> str:
    return (
        "Write the system's answers there as the pun's words alone, or as a 0 or 1 for each token, "
        f"and give {file.flag('pun', name)}."
    )


class _AnswerColumn(PunColumn):
    """Its words may also be numbers or SemEval's word ids, and one that is not in the text is just wrong."""

    def __init__(self, file: UserFile, name: str, items: Mapping[TextRecord, Item], numbers: str) -> None:
        cells = {entry: entry.record.fields[name] for entry in items if name in entry.record.fields}
        super().__init__(file, name, cells, takes_words=True)
        self._items_of, self._numbers = items, "0" if name == "marked" else numbers
        self.holds_labels = self.holds_labels and name != "marked"

    def from_words(self, entry: TextRecord, phrases: Sequence[Any]) -> Mark:
        tokens, wrong = entry.known, Mark(entry.known, not_in_text=True)
        if any(isinstance(phrase, bool | dict | list) for phrase in phrases):
            raise BadRow(f"{quoted(self.name)} must be words, a list of words, or null. Correct it.")
        phrases = [str(phrase).strip() for phrase in phrases if phrase is not None]
        marks.check_size(text="".join(phrases))
        word_id = _WORD_ID.fullmatch(" ".join(phrases))
        if word_id and word_id[1].lower() in self._names_of(entry):
            return Mark(tokens, [int(word_id[2]) - 1]) if 0 < int(word_id[2]) <= len(tokens) else wrong
        if self._numbers.isdecimal() and (numbers := _numbers(phrases)):
            indices, size = sorted({n - int(self._numbers) for n in numbers}), len(entry.tokens or tokens)
            if 0 <= indices[0] <= indices[-1] < size:
                return self.on_tokens(entry, indices)
            if self.name == "marked":
                raise BadRow(f"`marked` must hold indices from 0 to {size - 1}. Check how they count.")
            return wrong
        found = answered(tokens, phrases, self.file.language)
        return wrong if found is None else Mark(tokens, found)

    def _names_of(self, entry: TextRecord) -> tuple[str, str]:
        given = entry.record.fields.get(self.file.columns["id"])
        return self._items_of[entry].id.lower(), str(given).strip().lower()

    def flaw(self) -> str:
        """What it holds in place of answers, if no flag can make it readable."""
        cells = [(entry, self.cells[entry]) for entry in self.filled]
        if most(isinstance(c, str) and len(e.known) > 2 and letters(c) == letters(e.known) for e, c in cells):
            return "whole texts"
        if not self.holds_labels and most(
            isinstance(cell, list) and _has_fraction(cell) for _, cell in cells
        ):
            return "scores"
        return ""

    def refuse_unclear(self) -> None:
        if flaw := self.flaw():
            raise self.file.error(f"{quoted(self.name)} holds {flaw}. {_rewrite(self.file, self.name)}")
        super().refuse_unclear()
        found = [_numbers([self.cells[entry]]) for entry in self.filled if entry not in self.spans]
        # A few numbers among words are words.
        if self._numbers or self.holds_labels or not most(found):
            return
        if all(numbers in ([0], [1]) for numbers in found):
            raise self.file.error(
                f"{quoted(self.name)} has a 0 or 1 for each text, which does not say where its pun is. "
                "Give the pun's words, or a label for each token."
            )
        raise self.file.error(
            f"the answers in {quoted(self.name)} are numbers. Say how they count the tokens, with "
            "--numbers 0 or --numbers 1, or give --numbers words if they are the words themselves. "
            f"If they count characters, name both ends with {self.file.flag('start', 'A')},answer_end=B."
        )


def _with_indices(record: Record, numbers: str) -> Record:
    """An `answer` that is a number in JSON counts from 0, as in our own predictions."""
    fields = record.fields
    if "marked" not in fields and type(fields.get("answer")) is int:
        fields = fields | {"marked": [fields["answer"]]}
    if fields.get("marked") and numbers not in ("", "0"):
        raise BadRow("`marked` and `answer` count from 0. Call it `location`, or drop --numbers.")
    return record._replace(fields=fields)


def _text_columns(file: UserFile, records: Sequence[Record], texts: Mapping[str, Any]) -> dict[str, str]:
    """Those that hold the text and its tokens: by the user's choice, by name, or since they spell it."""
    found: dict[str, str] = {}
    for name, first in records[0].fields.items():
        cells = (decoded(record.fields.get(name)) for record in records)
        spells_text = most((isinstance(c, str) or is_strings(c)) and letters(c) in texts for c in cells)
        role = "tokens" if name == "tokens" or is_strings(decoded(first)) else "text"
        is_first = spells_text and role not in found and not columns.is_prediction(name)
        if name != file.chosen.get("pun") and (name in ("text", "tokens") or is_first):
            found[role] = name
    return found | {role: file.chosen[role] for role in ("text", "tokens") if role in file.chosen}


def _entries(
    file: UserFile, records: Sequence[Record], names: Sequence[str], items: Mapping[str, Item], numbers: str
) -> Iterator[tuple[TextRecord, Item]]:
    """A record is matched to its test text by its id, or else by its words."""
    by_text = defaultdict(list)
    for item in {item.id: item for item in items.values()}.values():
        by_text[letters(item.example.tokens)].append(item.id)
    by_text.pop("", None)
    file.columns |= (named := _text_columns(file, records, by_text))
    usual = [name for name in names if columns.plain(name) in ("id", "text_id", "1", "")]
    id_name = file.chosen.get("id") or max(usual, key=lambda name: (name == "id", name), default="id")
    ids = [str(record.fields.get(id_name)).strip() for record in records]
    ids = [next((x for x in (key, key.lower(), key.removesuffix(".0")) if x in items), key) for key in ids]
    has_ids = not named or most(key in items for key in ids)
    if has_ids and id_name not in names:
        raise file.error(
            f"no column holds the ids or the texts, among {columns.listed(names)}. "
            f"Name the ids with {file.flag('id', 'NAME')}."
        )
    file.columns["id"], seen = id_name, set()
    for record, key in zip(records, ids, strict=True):
        with file.row(record.line):
            entry = TextRecord.of(file, _with_indices(record, numbers), named)
            spelt = entry.text or re.sub(r"Ġ|\[(CLS|SEP|PAD)]|</?s>|</w>|<pad>", "", "".join(entry.tokens))
            same = by_text.get(letters(spelt), [])
            if not has_ids:
                if not same:
                    raise BadRow(
                        f"this corpus has no test text {quoted(spelt)}. Check --corpus, or give ids."
                    )
                key = next((other for other in same if other not in seen), same[0])
            if key not in items:
                raise BadRow(
                    f"this corpus has no test text with the id {quoted(key)}. "
                    "Check --corpus, and answer its test texts alone. A header must call that column `id`."
                )
            key = items[key].id
            if same and key not in same:
                raise BadRow(
                    f"its id is {quoted(key)}, but its text is that of {quoted(same[0])}. Check the ids."
                )
            if key in seen:
                raise BadRow(f"{quoted(key)} is answered twice. Keep one line for each text.")
            seen.add(key)
            entry.known = items[key].example.tokens
            yield entry, items[key]


def _with_texts(
    file: UserFile, items: Mapping[TextRecord, Item], names: Sequence[str]
) -> dict[TextRecord, Item]:
    """Offsets without a text count in the corpus's, or in its exported tokens with spaces between them."""

    def fits(way: Mapping[TextRecord, Item]) -> int:
        found = _columns(file, way, names, "")
        return sum(column.spans_that_fit() for column in found)

    typed = {replace(e, text=e.text or item.text or " ".join(e.known)): item for e, item in items.items()}
    spaced = {replace(e, text=e.text or " ".join(e.known)): item for e, item in items.items()}
    return max(typed, spaced, key=fits) if any(item.text for item in items.values()) else spaced


def _columns(
    file: UserFile, items: Mapping[TextRecord, Item], names: Sequence[str], numbers: str
) -> list[PunColumn]:
    """Every column that is not known to be something else. Two of offsets are one, under the first's name."""
    named = columns.roles(names, file.chosen)
    ends = {name: re.sub("start|begin", "end", name) for name in names}
    ends = {start: end for start, end in ends.items() if end != start and end in names}
    if {"start", "end"} <= named.keys():
        ends[named["start"]] = named["end"]
    others = {*file.columns.values(), *ends.values(), "answer" if "marked" in names else ""}
    others |= {name for name in names if _BOOKKEEPING.fullmatch(name) and not _is_named(name)}
    if len({str(entry.record.fields.get("index")) for entry in items}) == len(items):
        others.add("index")  # pandas' numbers for the rows
    others |= {file.chosen.get("sounds_like", ""), *_of_hidden_words(names)}
    free = [name for name in names if name not in others and not _OF_THE_GOLD.search(name)]
    return [
        PunColumn.of_offsets(file, name, ends[name], list(items))
        if name in ends
        else _AnswerColumn(file, name, items, numbers)
        for name in sorted([file.chosen_pun] if file.chosen_pun else free, key=ends.__contains__)
    ]


def _of_hidden_words(names: Sequence[str]) -> list[str]:
    return [name for name in names if columns.plain(name).endswith("sounds_like")]


def _hidden_words(
    file: UserFile, items: Mapping[TextRecord, Item], names: Sequence[str]
) -> dict[TextRecord, list[str]]:
    """What the system says that each pun sounds like. The test rows may have brought the gold along."""
    found = [name for name in _of_hidden_words(names) if not _OF_THE_GOLD.search(name)]
    name = file.chosen.get("sounds_like") or next(iter(found), None)
    said = {entry: alternatives(entry.record.fields.get(name)) if name else [] for entry in items}
    if "sounds_like" in file.chosen or not any(said.values()):
        return said
    is_gold = all(said[entry] == list(item.example.alternatives) for entry, item in items.items())
    if len(found) > 1 or (is_gold and "marked" not in names):
        raise file.error(
            f"the hidden words in {columns.listed(found)} could be the gold's. Remove the gold, or name "
            f"the system's column with {file.flag('sounds_like', 'NAME')}."
        )
    return said


def _is_named(name: str) -> bool:
    usual = (*_ANSWER_NAMES, *columns.NAMES["start"], "tag")
    return (
        columns.is_prediction(name)
        or columns.is_usual(name)
        or columns.plain(name) in usual
        or name.isdecimal()
    )


def _is_inert(column: PunColumn) -> bool:
    """A probability, whether the text has a pun, or the nothing after a row's last separator."""
    cells = [str(cell).strip().lower() for cell in column.cells.values()]
    if not any(cells):
        return column.name.isdecimal()
    is_fraction = most(map(_FRACTION.fullmatch, cells)) and _has_fraction(cells)
    return is_fraction or set(cells) <= {"0", "1", "true", "false"}


def _contradicts(flags: PunColumn, column: PunColumn) -> bool:
    """Whether it says which texts have a pun, and otherwise than the column does."""
    said = {entry: marks_pun(cell) for entry, cell in flags.cells.items() if is_label(cell)}
    return len(set(said.values())) > 1 and {entry for entry in said if said[entry]} != set(column.filled)


def _refuse_unread(file: UserFile, first: PunColumn, others: Sequence[PunColumn]) -> None:
    """A column without one mistake may be the gold itself, and then anything else may be a poor system's."""

    def unread(name: str, held: str) -> CorpusError:
        return file.error(
            f"{quoted(first.name)} is just the gold, and {quoted(name)} holds {held}, which are not read. "
            f"{_rewrite(file, name)} If the system made no mistake, give {file.flag('pun', first.name)}."
        )

    for entry in first.cells:
        if len(_MARKUP.findall(entry.text)) > len(_MARKUP.findall("".join(entry.known))):
            raise unread(file.columns.get("text", "text"), "marks in the texts")
    for other in (column for column in others if column.filled or not _REMARKS.fullmatch(column.name)):
        if isinstance(other, _AnswerColumn) and (flaw := other.flaw()):
            raise unread(other.name, flaw)
        if not _is_inert(other) or _contradicts(other, first):
            marks.refuse_rivals(file, first, other, strictly=True)
        elif columns.is_usual(first.name) and any(map(_has_fraction, other.cells.values())):
            raise unread(other.name, "scores")


def _answering(
    file: UserFile, found: Sequence[PunColumn], items: Mapping[TextRecord, Item]
) -> list[PunColumn]:
    """The columns to read. The test rows may stand beside the answers, so two that differ are refused."""
    if any(columns.is_prediction(column.name) for column in found):
        # A training script writes the gold beside its predictions, as `labels`.
        found = [c for c in found if columns.plain(c.name) not in (*columns.NAMES["labels"], "tag")]
    live = [column for column in found if not (_REMARKS.fullmatch(column.name) or _is_inert(column))]
    claimed = [column for column in live if columns.is_prediction(column.name) or column.name == "marked"]
    claimed = claimed or [column for column in found if columns.is_prediction(column.name)]
    live.sort(key=lambda column: -column.rank)
    named = [column for column in dict.fromkeys([*claimed, *(live or found)]) if _is_named(column.name)]
    if not named:
        return []
    first = named[0]
    golds = {entry: Mark(entry.known, item.example.gold) for entry, item in items.items()}
    read = [(mark, golds[entry]) for entry, mark in first.marks.items() if isinstance(mark, Mark)]
    if not claimed and first.rank and all(mark.not_in_text or mark.agrees(gold) for mark, gold in read):
        _refuse_unread(file, first, [column for column in found if column is not first])
    for other in live:
        if other in claimed or other.rank == 2:
            marks.refuse_rivals(file, first, other, strictly=other in claimed)
    # Where a system has left its field out, what stands beside it on other lines is no stand-in.
    return [c for c in named if not claimed or c in claimed or c.cells.keys().isdisjoint(first.cells)]


def read(file: UserFile, items: Mapping[str, Item], numbers: str) -> dict[str, Answer]:
    """By text id. `numbers` says what a bare number is: a token counted from "0" or "1", or "words".

    The bad rows are in `file.faults`. One whose text is known is a wrong answer, never an abstention.
    """
    if not (records := formats.records(file)):
        file.refuse_bad_rows(0)
        raise file.error("the file has no answers. Give a line for each test text.")
    names = all_names(file, records)
    matched = dict(_entries(file, records, names, items, numbers))
    if len(file.faults) > len(matched):
        file.refuse_bad_rows(len(matched))
    names = all_names(file, [entry.record for entry in matched])
    matched = _with_texts(file, matched, names)
    found = _columns(file, matched, names, numbers)
    if not file.chosen_pun:
        found = _answering(file, found, matched)
    if not found:
        raise file.error(
            f"found no answer among the columns {columns.listed(names)}. "
            f"Put each after its id, or name its column with {file.flag('pun', 'NAME')}."
        )
    good, hidden = dict(marks.read(file, list(matched), found)), _hidden_words(file, matched, names)
    for entry in (entry for entry in matched if entry in good and len(hidden[entry]) > 1):
        file.faults.append((entry.record.line, "it names several hidden words. Give one."))
        del good[entry]
    file.refuse_bad_rows(len(good))
    given = [(entry, mark) for entry, mark in good.items() if mark.indices or mark.not_in_text]
    if most(mark.not_in_text for _, mark in given):
        first, *others = (entry for entry, mark in given if mark.not_in_text)
        raise file.error(
            f"{len(others) + 1:,} of the {len(given):,} answers in {quoted(found[0].name)} name no word of "
            f"their text, such as {quoted(found[0].cells.get(first))}. Check --corpus, and give the pun's "
            f"words alone, or name their column with {file.flag('pun', 'NAME')}.",
            first.record.line,
        )
    return {
        item.id: Answer(entry.record.line, good[entry], entry.record.fields, *hidden[entry])
        if entry in good
        else Answer(entry.record.line, Mark(entry.known, not_in_text=True), {})
        for entry, item in matched.items()
    }
