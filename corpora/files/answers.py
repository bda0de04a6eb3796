"""From a file of an outside system's answers to the tokens that it marks in each test text."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from corpora.corpus import Item
from corpora.files import (
    answer_columns,
    answer_rows,
    columns,
    formats,
    marks,
    nested,
    spans,
    token_rows,
    tools,
    verdicts,
)
from corpora.files.answer_cells import AnswerColumn
from corpora.files.answer_rows import ScoredTexts
from corpora.files.cells import alternatives
from corpora.files.file import BadRow, columns_flag, listed, most, read_bytes
from corpora.files.records import Record, Wanted, all_names
from corpora.files.texts import Mark, PunFile, TextRecord, require_chosen
from corpora.limits import MAX_ANSWER_COLUMNS
from corpora.quoting import quoted

NUMBERS_MEAN = ("0", "1", "words", "yes-no")


class Answer(NamedTuple):
    """`fields` are those of its record, which may say more than where the pun is.

    An answer that is just a yes or a no has it in `has_pun`, and marks nothing.
    """

    line: int
    mark: Mark
    fields: Mapping[str, Any]
    sounds_like: str | None = None
    has_pun: bool | None = None


def _flag(role: str, value: str) -> str:
    return columns_flag("answer" if role == "pun" else f"answer_{role}", value)


def opened(path: Path, chosen: Mapping[str, str], language: str, skip_bad_rows: bool) -> PunFile:
    return PunFile(
        path, read_bytes(path), flag=_flag, skip_bad_rows=skip_bad_rows, chosen=chosen, language=language
    )


def read(file: PunFile, by_id: Mapping[str, Item], numbers: str) -> dict[str, Answer]:
    """By each text's own id, though `by_id` may have it under others too. `numbers` is as in `AnswerColumn`.

    The bad rows are in `file.faults`. One whose text is known is a wrong answer, never an abstention.
    """
    texts = ScoredTexts(by_id)
    items = answer_rows.matched(file, _records(file, texts, numbers), texts)
    if len(file.faults) > len(items):
        file.refuse_bad_rows(len(items))
    found = answer_columns.candidates(file, items, texts, numbers)
    detector = next((column for column in found if column.name == file.chosen.get("has_pun")), None)
    others = [column for column in found if column is not detector]
    answering = answer_columns.answering(file, others, items)
    if not answering and detector:
        return _detections(file, detector, items)
    if not answering:
        names = all_names(entry.record for entry in items)
        raise file.error(
            f"found no answer among the columns {listed(names)}. "
            f"Put each after its id, or name its column with {file.flag('pun', 'NAME')}."
        )
    if _says_yes_or_no(file, answering[0], items):
        return _detections(file, answering[0], items)
    located = dict(marks.read(file, list(items), answering))
    if detector:
        located = _where_detected(file, detector, located)
    elif "has_pun" not in file.chosen:
        _refuse_denied(file, answering[0], others, located)
    return _locations(file, answering[0], located, items)


def _records(file: PunFile, texts: ScoredTexts, numbers: str) -> list[Record]:
    def is_key(name: str) -> bool:
        return (
            columns.names_text(name, file.chosen)
            or columns.plain(name) in ("id", "text_id")
            or name == file.chosen.get("id")
        )

    wanted = Wanted(
        is_key,
        is_header=lambda names: len(names) > 1 and any(map(is_key, names)),
        ids={text_id.lower() for text_id in texts.by_id},
        allows_short_rows=True,
        sheet=file.chosen.get("sheet", ""),
        token_column=columns.chosen_text(file.chosen),
    )
    records = token_rows.with_labels(file, formats.by_content(file, wanted))
    records = list(
        tools.flattened(file, token_rows.as_texts(file, records, needs_text=False), with_predictions=True)
    )
    nested.as_columns(file, records, _is_parted)
    if not records:
        file.refuse_bad_rows(0)
        raise file.error("the file has no answers. Give a line for each test text.")
    names = all_names(records)
    if len(names) > MAX_ANSWER_COLUMNS:  # every one is read, since any could hold the answers
        raise file.error(f"the file is over the limit of {MAX_ANSWER_COLUMNS} columns. Remove some.")
    require_chosen(file, names)
    _add_marked(file, records, numbers)
    return records


def _is_parted(name: str, objects: nested.Objects) -> bool:
    """Any part of an object could hold the answers."""
    return name != "details" and (nested.are_span_groups(objects) or not all(map(spans.are_spans, objects)))


def _add_marked(file: PunFile, records: Sequence[Record], numbers: str) -> None:
    """A number as JSON's `answer` counts from 0, as in our predictions. 0 and 1 may be no and yes."""
    bare = [
        record.fields
        for record in records
        if "marked" not in record.fields and type(record.fields.get("answer")) is int
    ]
    if numbers == "0" or any(fields["answer"] not in (0, 1) for fields in bare):
        for fields in bare:
            fields["marked"] = [fields["answer"]]
    if numbers not in ("", "0") and any(record.fields.get("marked") for record in records):
        raise file.error("`marked` and `answer` count from 0. Call it `location`, or drop --numbers.")


def _says_yes_or_no(file: PunFile, column: AnswerColumn, items: Mapping[TextRecord, Item]) -> bool:
    """0 and 1 could count words too, where they stand as a place would, or could not tell texts apart."""
    if not column.verdicts or column.name == "marked":
        return False
    if not column.holds_numbers or verdicts.is_named(column.name):
        return True
    if column.numbers:
        return column.numbers == "yes-no"
    is_place = columns.plain(column.name) in (*answer_columns.PLACE_NAMES, "location", "pun_location")
    is_constant = len(set(column.verdicts.values())) == 1
    if is_place or is_constant or all(item.example.gold for item in items.values()):
        raise file.error(
            f"each answer in {quoted(column.name)} is 0 or 1. If that says whether the text has a pun, give "
            "--numbers yes-no. If it counts the tokens, give --numbers 0 or --numbers 1."
        )
    return True


def _detections(file: PunFile, column: AnswerColumn, items: Mapping[TextRecord, Item]) -> dict[str, Answer]:
    answers = {}
    good_rows = 0
    for entry, item in items.items():
        has_pun = not item.example.gold  # a bad row is wrong
        with file.row(entry.record.line):
            has_pun = column.verdict(entry)
            good_rows += 1
        answers[item.id] = Answer(entry.record.line, Mark(entry.known), {}, has_pun=has_pun)
    file.refuse_bad_rows(good_rows)
    return answers


def _where_detected(
    file: PunFile, detector: AnswerColumn, located: Mapping[TextRecord, Mark]
) -> dict[TextRecord, Mark]:
    kept = {}
    for entry, mark in located.items():
        with file.row(entry.record.line):
            kept[entry] = mark if detector.verdict(entry) else Mark(entry.known)
    return kept


def _refuse_denied(
    file: PunFile, answers: AnswerColumn, others: Sequence[AnswerColumn], located: Mapping[TextRecord, Mark]
) -> None:
    """A "no pun" beside a word may be the system's last word, or a copy of the gold."""
    is_stated = columns.is_prediction(answers.name) or bool(columns.chosen_pun(file.chosen))
    for other in others:
        is_usual = columns.is_usual(other.name) or other.name.isdecimal()
        may_be_the_systems = columns.is_prediction(other.name) or (is_usual and not is_stated)
        if not (
            verdicts.is_named(other.name) or (may_be_the_systems and verdicts.are_both(other.cells.values()))
        ):
            continue
        for entry, mark in located.items():
            if mark.claims_pun and verdicts.verdict(other.cells.get(entry)) is False:
                raise file.error(
                    f"{quoted(other.name)} says that the text has no pun, but {quoted(answers.name)} marks "
                    f"one. To drop such marks, give {file.flag('has_pun', other.name)} if that column is the "
                    f"system's. To keep them, give {file.flag('has_pun', 'none')}.",
                    entry.record.line,
                )


def _locations(
    file: PunFile, column: AnswerColumn, located: Mapping[TextRecord, Mark], items: Mapping[TextRecord, Item]
) -> dict[str, Answer]:
    hidden_name = _hidden_word_column(file, items)
    good = {}
    for entry, mark in located.items():
        with file.row(entry.record.line):
            hidden = alternatives(entry.record.cell(hidden_name))
            if len(hidden) > 1:
                raise BadRow("it names several hidden words. Give one.")
            good[entry] = Answer(entry.record.line, mark, entry.record.fields, hidden[0] if hidden else None)
    file.refuse_bad_rows(len(good))
    given = [entry for entry, answer in good.items() if answer.mark.claims_pun]
    if most(good[entry].mark.not_in_text for entry in given):
        absent = [entry for entry in given if good[entry].mark.not_in_text]
        raise file.error(
            f"{len(absent):,} of the {len(given):,} answers in {quoted(column.name)} name no word of "
            f"their text, such as {quoted(column.cells.get(absent[0]))}. Check --corpus, and give the pun's "
            f"words alone, or name their column with {file.flag('pun', 'NAME')}.",
            absent[0].record.line,
        )
    return {
        item.id: good.get(entry) or Answer(entry.record.line, Mark(entry.known, not_in_text=True), {})
        for entry, item in items.items()
    }


def _hidden_word_column(file: PunFile, items: Mapping[TextRecord, Item]) -> str | None:
    """Where the system says what each pun sounds like. The test rows may have brought the gold along."""
    if "sounds_like" in file.chosen:
        return file.chosen["sounds_like"]
    names = all_names(entry.record for entry in items)
    found = [
        name for name in answer_columns.of_hidden_words(names) if not answer_columns.OF_THE_GOLD.search(name)
    ]
    if not found:
        return None
    said = {entry: alternatives(entry.record.fields.get(found[0])) for entry in items}
    is_gold = all(said[entry] == list(item.example.alternatives) for entry, item in items.items())
    if any(said.values()) and (len(found) > 1 or (is_gold and "marked" not in names)):
        raise file.error(
            f"the hidden words in {listed(found)} could be the gold's. Remove the gold, or name "
            f"the system's column with {file.flag('sounds_like', 'NAME')}."
        )
    return found[0]
