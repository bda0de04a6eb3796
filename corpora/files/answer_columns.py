"""Which column of an answer file holds the answers. The gold may stand beside them, and must never score."""

import re
from collections.abc import Mapping, Sequence

from corpora.corpus import CorpusError, Item
from corpora.files import columns, marks, verdicts
from corpora.files.answer_cells import AnswerColumn, rewrite
from corpora.files.answer_rows import ScoredTexts
from corpora.files.records import all_names
from corpora.files.texts import Mark, PunFile, TextRecord
from corpora.quoting import quoted

OF_THE_GOLD = re.compile(r"(?<![a-z])(gold|true|truth|expected|references?)(?![a-z])")
PLACE_NAMES = ("marked", "answer", "word", "words", "word_id", *columns.NAMES["start"])
_LABEL_NAMES = (*columns.NAMES["labels"], "tag")
# These say which text it is, or who annotated it.
_BOOKKEEPING = re.compile(
    r"|fold|split|language|group|manual|relations|unnamed: 0"
    r"|.*_id|sentence #|annotator|(cre|upd)ated_at|lead_time|_\w+_hash"
)
# These go with an answer, and are none.
_REMARKS = re.compile(r"scores|details|best_guess|index|(note|remark|comment|explanation|reason)s?")
_MARKUP = re.compile(r"[\[\]{}<>*_|]")


def of_hidden_words(names: Sequence[str]) -> list[str]:
    return [name for name in names if columns.plain(name).endswith("sounds_like")]


def _is_named(name: str) -> bool:
    """Whether answers stand under this name."""
    is_usual = columns.is_usual(name) or columns.plain(name) in (*PLACE_NAMES, "tag")
    return is_usual or columns.is_prediction(name) or verdicts.is_named(name) or name.isdecimal()


def candidates(
    file: PunFile, items: Mapping[TextRecord, Item], texts: ScoredTexts, numbers: str
) -> list[AnswerColumn]:
    """Every column that is not known to be something else. Two of offsets are one, under the first's name."""
    entries = list(items)
    names = all_names(entry.record for entry in entries)
    named = columns.roles(names, file.chosen)
    ends = {name: re.sub("start|begin", "end", name) for name in names}
    ends = {start: end for start, end in ends.items() if end != start and end in names}
    if {"start", "end"} <= named.keys():
        ends[named["start"]] = named["end"]
    others = {*file.columns.values(), *ends.values(), *of_hidden_words(names), file.chosen.get("sounds_like")}
    others |= {name for name in names if _BOOKKEEPING.fullmatch(name) and not _is_named(name)}
    others |= {name for name in names if OF_THE_GOLD.search(name)}
    if "marked" in names:
        others.add("answer")  # the best of the marked
    if len({str(entry.record.fields.get("index")) for entry in entries}) == len(entries):
        others.add("index")  # pandas' numbers for the rows
    others -= {columns.chosen_pun(file.chosen) or None, file.chosen.get("has_pun")}
    found = []
    for name in sorted(names, key=lambda name: name in ends):
        if name not in others:
            cells = (
                marks.offset_cells(name, ends[name], entries)
                if name in ends
                else marks.cells_of(name, entries)
            )
            found.append(AnswerColumn(file, name, cells, items, texts, numbers))
    return found


def answering(
    file: PunFile, found: Sequence[AnswerColumn], items: Mapping[TextRecord, Item]
) -> list[AnswerColumn]:
    """The columns to read. Any other that could hold the answers must agree with the first."""
    if chosen := columns.chosen_pun(file.chosen):
        return [column for column in found if column.name == chosen]
    if any(columns.is_prediction(column.name) for column in found):
        # A training script writes the gold beside its predictions, as `labels`.
        found = [column for column in found if columns.plain(column.name) not in _LABEL_NAMES]
    live = [column for column in found if not (_REMARKS.fullmatch(column.name) or column.is_inert)]
    claimed = [column for column in live if columns.is_prediction(column.name) or column.name == "marked"]
    claimed = claimed or [column for column in found if columns.is_prediction(column.name)]
    fitting = marks.without_entities([column for column in live if column.fits])
    unfit = [column for column in live if not column.fits]
    of_verdicts = [] if fitting else [column for column in found if column.verdicts]
    named = [
        column
        for column in dict.fromkeys([*claimed, *fitting, *unfit, *of_verdicts])
        if _is_named(column.name)
    ]
    if not named:
        return []
    first = named[0]
    if not claimed and _is_the_gold(first, items):
        _refuse_unread(file, first, [column for column in found if column is not first])
    for other in [*claimed, *fitting]:
        _refuse_rival(file, first, other, strictly=other in claimed)
    for other in of_verdicts if first.verdicts and not claimed else ():
        if _is_named(other.name):
            _refuse_rival(file, first, other)
    # Where a system has left its field out, what stands beside it on other lines is no stand-in.
    return [
        column
        for column in named
        if not claimed or column in claimed or column.cells.keys().isdisjoint(first.cells)
    ]


def _claims(column: AnswerColumn) -> set[TextRecord]:
    """The texts in which it finds a pun."""
    if column.verdicts:
        return {entry for entry, has_pun in column.verdicts.items() if has_pun}
    return {entry for entry, mark in column.marks.items() if isinstance(mark, Mark) and mark.claims_pun}


def _refuse_rival(file: PunFile, first: AnswerColumn, other: AnswerColumn, strictly: bool = False) -> None:
    if first.verdicts and other.verdicts:
        line = min((entry.record.line for entry in _claims(first) ^ _claims(other)), default=0)
    elif first.verdicts:
        line = next(iter(first.verdicts)).record.line
    else:
        line = marks.first_difference(first, other, strictly)
    if line:
        both = f"both {quoted(first.name)} and {quoted(other.name)}"
        raise file.error(f"{both} could hold the answer, {marks.choice(file, first.name, other.name)}", line)


def _is_the_gold(column: AnswerColumn, items: Mapping[TextRecord, Item]) -> bool:
    if column.verdicts:
        return all(has_pun == bool(items[entry].example.gold) for entry, has_pun in column.verdicts.items())
    return column.fits and all(
        mark.not_in_text or mark.agrees(Mark(entry.known, items[entry].example.gold))
        for entry, mark in column.marks.items()
        if isinstance(mark, Mark)
    )


def _refuse_unread(file: PunFile, first: AnswerColumn, others: Sequence[AnswerColumn]) -> None:
    """A column without one mistake may be the gold itself, and then anything else may be a poor system's."""

    def unread(name: str, held: str) -> CorpusError:
        return file.error(
            f"{quoted(first.name)} is just the gold, and {quoted(name)} holds {held}, which are not read. "
            f"{rewrite(file, name)} If the system made no mistake, give {file.flag('pun', first.name)}."
        )

    for entry in first.cells:
        if len(_MARKUP.findall(entry.text)) > len(_MARKUP.findall("".join(entry.known))):
            raise unread(file.columns.get("text", "text"), "marks in the texts")
    for other in others:
        if not other.filled and _REMARKS.fullmatch(other.name):
            continue
        if other.flaw:
            raise unread(other.name, other.flaw)
        is_mixed = len(set(other.verdicts.values())) > 1
        contradicts = (is_mixed or (first.verdicts and other.verdicts)) and _claims(other) != _claims(first)
        if contradicts or not other.is_inert:
            _refuse_rival(file, first, other, strictly=True)
        elif other.has_fractions and (first.verdicts or columns.is_usual(first.name)):
            raise unread(other.name, "scores")
