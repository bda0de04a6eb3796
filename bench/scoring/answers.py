"""Reading an outside system's answers: our predictions JSONL, or SemEval's `text-id word-id` lines."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from bench import UsageError
from bench.results.predictions import NO_SUCH_WORD, Prediction
from corpora import Text, catalog
from corpora.corpus import Corpus, Item
from corpora.limits import MAX_LINE_BYTES
from locators import Location
from locators.contract import broken_rule

_SEPARATORS = re.compile(r"""[\s,;|"]+""")


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    with path.open(encoding="utf-8-sig") as file:
        try:
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_BYTES + 1), ""), 1):
                if len(line) > MAX_LINE_BYTES:
                    raise UsageError(f"{path}, line {number}: longer than {MAX_LINE_BYTES:,} bytes.")
                if _SEPARATORS.sub("", line):
                    yield number, line.strip()
        except UnicodeDecodeError:
            raise UsageError(f"{path} is not UTF-8. Save it as UTF-8.") from None


def _text(text_id: str, items: Mapping[str, Item]) -> Text:
    if text_id not in items:
        raise ValueError(
            f"this corpus has no test text with the id '{text_id}'. Check --corpus, or delete a header"
        )
    return items[text_id].example


def _from_columns(line: str, items: Mapping[str, Item]) -> Prediction:
    columns = list(filter(None, _SEPARATORS.split(line)))
    if len(columns) < 2:
        raise ValueError("expected a text id and a word id, or a JSON object")
    text_id, word_id = (column if columns[0] in items else column.lower() for column in columns[:2])
    size = len(_text(text_id, items).tokens)
    owner, _, number = word_id.rpartition("_")
    if owner == text_id and number.isdecimal() and 1 <= int(number) <= size:
        return Prediction(text_id, 0, [int(number) - 1], int(number) - 1)
    return Prediction(text_id, 0, [], NO_SUCH_WORD)


def _from_json(line: str, items: Mapping[str, Item]) -> Prediction:
    record = {name.lower(): value for name, value in json.loads(line).items()}
    if "id" not in record or not record.keys() & {"marked", "answer"}:
        raise ValueError("each line needs `id`, and `marked` or `answer`")
    text_id, answer, scores = str(record["id"]), record.get("answer"), record.get("scores") or []
    text = _text(text_id, items)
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


def read_answers(path: Path, corpus: Corpus) -> dict[str, Prediction]:
    """Answers by text id. Like the official scorer, it refuses a repeated id and an unknown one."""
    items = {item.id: item for item in corpus.test_items()}
    answers: dict[str, Prediction] = {}
    for number, line in _lines(path):
        try:
            answer = (_from_json if line.startswith("{") else _from_columns)(line, items)
            if answer.id in answers:
                raise ValueError(f"{answer.id} is answered twice. Keep one line for each text")
        except (ValueError, RecursionError) as error:
            raise UsageError(f"{path}, line {number}: {error}.") from None
        answers[answer.id] = answer
    return answers


def participants(corpus: Corpus) -> dict[str, dict[str, int | None]]:
    """The answers, by text id, of each team of the corpus's shared task."""
    from corpora.download import fetch

    whole = catalog.load(corpus.name) if corpus.participants else corpus
    return {
        team: {text_id: found.answer for text_id, found in read_answers(fetch(name), whole).items()}
        for team, name in corpus.participants.items()
    }
