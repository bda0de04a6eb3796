"""An outside system's answers, as predictions."""

import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path

from bench import UsageError
from bench.results.predictions import NO_SUCH_WORD, Prediction
from corpora.corpus import Corpus, CorpusWarning, Item
from corpora.download import fetch
from corpora.exported_ids import exported_id
from corpora.files import answers
from corpora.files.file import BadRow
from corpora.quoting import quoted
from locators import Location
from locators.contract import broken_rule


def _prediction(item: Item, found: answers.Answer) -> Prediction:
    """Beside `marked`, a record may give what our own predictions have: `answer`, `scores` and `details`."""
    if found.has_pun is not None:
        return Prediction(item.id, 0, has_pun=found.has_pun)
    marked = list(found.mark.indices)
    more = found.fields if isinstance(found.fields.get("marked"), list) else {}
    answer = more.get("answer")
    scores = more.get("scores") or []
    if found.mark.not_in_text or (answer == NO_SUCH_WORD and not marked):
        return Prediction(item.id, 0, [], NO_SUCH_WORD)
    if not isinstance(scores, list):
        raise BadRow("`scores` must be a list of numbers.")
    location = Location(scores or [0] * len(item.example.tokens), marked, more.get("details"))
    if rule := broken_rule(item.example.text, location):
        raise BadRow(f"{rule}.")
    if answer is not None and (type(answer) is not int or answer not in marked):
        raise BadRow("`answer` must be one of the marked indices.")
    answer = location.answer if answer is None else answer
    return Prediction(
        item.id, 0, marked, answer, scores, location.details, found.sounds_like if marked else None
    )


def read_answers(
    path: Path,
    corpus: Corpus,
    numbers: str = "",
    columns: Mapping[str, str] | None = None,
    skip_bad_rows: bool = False,
) -> dict[str, Prediction]:
    """Answers by text id. Like the official scorer, it refuses a repeated id and an unknown one."""
    if numbers and numbers not in answers.NUMBERS_MEAN:
        raise UsageError(
            f"Unknown --numbers {quoted(numbers)}. Choose from: {', '.join(answers.NUMBERS_MEAN)}."
        )
    items = {item.id: item for item in corpus.test_items()}
    by_any_id = {exported_id(corpus, item): item for item in items.values()} | items
    file = answers.opened(path, columns or {}, corpus.language, skip_bad_rows)
    predictions = {}
    for text_id, found in answers.read(file, by_any_id, numbers).items():
        predictions[text_id] = Prediction(text_id, 0, [], NO_SUCH_WORD)
        with file.row(found.line):
            predictions[text_id] = _prediction(items[text_id], found)
    file.refuse_bad_rows(len(predictions))
    notes = list(file.warnings())
    if file.faults:
        notes.append(
            f"{file.place()}: {len(file.faults):,} bad rows. Those whose text is known count as wrong."
        )
    for note in notes:
        warnings.warn(note, CorpusWarning, stacklevel=2)
    return predictions


def _team_answers(path: Path, corpus: Corpus) -> Iterator[tuple[str, int]]:
    """The files are pinned, and each line is `text-id word-id`, so they need no general reader."""
    for text_id, word_id in map(str.split, path.read_text(encoding="utf-8").splitlines()):
        of_text, _, number = word_id.rpartition("_")
        is_word = of_text == text_id and 0 < int(number) <= len(corpus.by_id[text_id].example.tokens)
        yield text_id, int(number) - 1 if is_word else NO_SUCH_WORD


def participants(corpus: Corpus) -> dict[str, dict[str, int]]:
    """The answers, by text id, of each team of the corpus's shared task."""
    return {team: dict(_team_answers(fetch(name), corpus)) for team, name in corpus.participants.items()}
