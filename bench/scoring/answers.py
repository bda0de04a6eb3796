"""An outside system's answers, given as token indices, as SemEval's word ids or as words."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from bench import UsageError
from bench.results.predictions import NO_SUCH_WORD, Prediction
from bench.scoring.answer_files import ANSWER_NAMES, ID_NAMES, records
from corpora import Text, catalog
from corpora.corpus import Corpus, Item
from corpora.quoting import quoted
from locators import Location
from locators.contract import broken_rule
from locators.words import location_of, means_no_pun

_NUMBERS_MEAN = ("0", "1", "words")
_NUMBER = re.compile(r"(-?\d{1,9})(?:\.0+)?")
_BETWEEN_NUMBERS = re.compile(r"[\s,;\[\]()]+")
_WORD_ID = re.compile(r"""(\S+?)_(\d{1,9})(?:[\s,;|"].*)?""")


class _Written(NamedTuple):
    """An answer whose meaning may depend on the rest of its column. No `phrases` is no pun."""

    id: str
    tokens: Sequence[str]
    phrases: Sequence[str]

    @property
    def numbers(self) -> list[int]:
        """Empty unless it is numbers alone."""
        found = [_NUMBER.fullmatch(own) for own in _BETWEEN_NUMBERS.split(" ".join(self.phrases)) if own]
        return [int(own[1]) for own in found if own] if all(found) else []

    @property
    def word_id(self) -> re.Match[str] | None:
        return _WORD_ID.fullmatch(self.phrases[0]) if len(self.phrases) == 1 else None


def _text_id(record: Mapping[str, Any], items: Mapping[str, Item]) -> str:
    given = next((str(record[name]) for name in ID_NAMES if name in record), None)
    if given is None:
        raise ValueError("each answer needs an `id`")
    if given not in items and given.lower() not in items:
        raise ValueError(
            f"this corpus has no test text with the id {quoted(given)}. "
            "Check --corpus. A header must call that column `id`"
        )
    return given if given in items else given.lower()


def _has_indices(record: Mapping[str, Any]) -> bool:
    return "marked" in record or not isinstance(record.get("answer", ""), str | list)


def _from_indices(text_id: str, text: Text, record: Mapping[str, Any]) -> Prediction:
    answer, scores = record.get("answer"), record.get("scores") or []
    marked = record.get("marked", [] if answer is None else [answer])
    if answer == NO_SUCH_WORD and record.get("marked") == []:
        return Prediction(text_id, 0, [], answer)
    if not (isinstance(marked, list) and isinstance(scores, list) and all(type(i) is int for i in marked)):
        raise ValueError("`marked` must be a list of token indices, and `scores` a list of numbers")
    location = Location(scores or [0] * len(text.tokens), marked, record.get("details"))
    if rule := broken_rule(text, location):
        raise ValueError(f"text {text_id}: {rule}")
    if answer is not None and (type(answer) is not int or answer not in marked):
        raise ValueError(f"text {text_id}: `answer` must be one of the marked indices")
    answer = location.answer if answer is None else answer
    return Prediction(text_id, 0, location.marked, answer, scores, location.details)


def _written(text_id: str, text: Text, record: Mapping[str, Any]) -> _Written:
    names = [name for name in ANSWER_NAMES if name in record]
    if not names:
        raise ValueError(f"found no answer. Call it `marked`, or one of: {', '.join(ANSWER_NAMES)}")
    if len(names) > 1:  # one of them may be the gold
        raise ValueError(f"both `{names[0]}` and `{names[1]}` could be the answer. Keep one")
    given = value if isinstance(value := record[names[0]], list) else [value]
    if any(isinstance(own, bool | dict | list) for own in given):
        raise ValueError(f"`{names[0]}` must be words, a list of words, or null")
    phrases = [str(own).strip() for own in given if own is not None]
    return _Written(text_id, text.tokens, [own for own in phrases if not means_no_pun(text.tokens, own)])


def _from_written(answer: _Written, numbers: str) -> Prediction:
    if (found := answer.word_id) and found[1].lower() == answer.id.lower():
        marked = [int(found[2]) - 1]
    elif numbers.isdecimal() and answer.numbers:
        marked = sorted({number - int(numbers) for number in answer.numbers})
    else:
        location = location_of(answer.tokens, answer.phrases)
        marked = [NO_SUCH_WORD] if location.not_in_text else list(location.marked)
    if not all(0 <= index < len(answer.tokens) for index in marked):
        return Prediction(answer.id, 0, [], NO_SUCH_WORD)
    return Prediction(answer.id, 0, marked, max(marked, default=None))


def _refuse_unclear(path: Path, given: Sequence[_Written], numbers: str) -> None:
    if not given:
        return
    form = f"`{given[0].id} {given[0].id}_N`, where N counts the text's tokens from 1"
    # A few numbers among words are words.
    if not numbers and 2 * sum(bool(answer.numbers) for answer in given) > len(given):
        raise UsageError(
            f"The answers in {path} are numbers. Say how they count the tokens, with --numbers 0 or "
            f"--numbers 1, or give --numbers words if they are the words themselves. Or write {form}."
        )
    if all(answer.word_id and _from_written(answer, numbers).answer == NO_SUCH_WORD for answer in given):
        raise UsageError(f"No answer in {path} names a word of its text. A line is {form}.")


def read_answers(path: Path, corpus: Corpus, numbers: str = "") -> dict[str, Prediction]:
    """Answers by text id. Like the official scorer, it refuses a repeated id and an unknown one.

    `numbers` says what a bare number is: a token counted from "0" or from "1", or one of the "words".
    """
    if numbers and numbers not in _NUMBERS_MEAN:
        raise UsageError(f"Unknown --numbers {quoted(numbers)}. Choose from: {', '.join(_NUMBERS_MEAN)}.")
    items = {item.id: item for item in corpus.test_items()}
    read: dict[str, Prediction | _Written] = {}
    for place, record in records(path, items):
        try:
            if (text_id := _text_id(record, items)) in read:
                raise ValueError(f"{text_id} is answered twice. Keep one line for each text")
            reader = _from_indices if _has_indices(record) else _written
            read[text_id] = found = reader(text_id, items[text_id].example.text, record)
            if numbers not in ("", "0") and isinstance(found, Prediction) and found.marked:
                raise ValueError("`marked` and `answer` count from 0. Call it `location`, or drop --numbers")
        except (ValueError, RecursionError) as error:
            raise UsageError(f"{place}: {error}.") from None
    _refuse_unclear(
        path, [own for own in read.values() if isinstance(own, _Written) and own.phrases], numbers
    )
    return {
        text_id: _from_written(own, numbers) if isinstance(own, _Written) else own
        for text_id, own in read.items()
    }


def participants(corpus: Corpus) -> dict[str, dict[str, int | None]]:
    """The answers, by text id, of each team of the corpus's shared task."""
    from corpora.download import fetch

    whole = catalog.load(corpus.name) if corpus.participants else corpus
    return {
        team: {text_id: found.answer for text_id, found in read_answers(fetch(name), whole).items()}
        for team, name in corpus.participants.items()
    }
