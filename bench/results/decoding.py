"""A folder's stored files as values. Whatever does not fit its format raises."""

import json
from pathlib import Path
from typing import Any

from bench import UsageError
from bench.results import migrations, predictions
from bench.results.gold import Gold, GoldText
from bench.results.predictions import NO_SUCH_WORD, Prediction
from bench.results.row import FORMAT, Row
from bench.results.sources import Source


def results(content: bytes) -> dict[str, Any]:
    stored = json.loads(content)
    if not (isinstance(stored, dict) and "format" in stored):
        raise UsageError("It was not written by punbench. Name another folder.")
    if stored["format"] not in range(1, FORMAT + 1):
        raise UsageError(f"These results have format {stored['format']}, not {FORMAT}. Upgrade punbench.")
    for row in stored["rows"]:
        if missing := Row.__required_keys__ - row.keys():
            raise KeyError(min(missing))
        if Path(row["corpus"]).name != row["corpus"] or row["corpus"] == "..":
            raise ValueError("a corpus has a path for a name")
    return migrations.results(stored)


def gold(content: bytes) -> Gold:
    stored = migrations.answer_key(json.loads(content))
    stored["source"] = Source(**stored["source"])
    stored["texts"] = [GoldText(*text) for text in stored["texts"]]
    return Gold(**stored)


def _fits(found: Prediction, text: GoldText) -> bool:
    return (
        all(0 <= index < text.size for index in found.marked)
        and len(found.scores) in (0, text.size)
        and (found.answer is None or NO_SUCH_WORD <= found.answer < text.size)
        and isinstance(found.sounds_like, str | None)
        and isinstance(found.has_pun, bool | None)
    )


def answers(key: Gold, content: bytes) -> list[Prediction]:
    """In the order of the key's texts."""
    found = list(map(migrations.prediction, predictions.decode(content)))
    by_id = {prediction.id: prediction for prediction in found}
    if len(found) != len(key.texts) or by_id.keys() != {text.id for text in key.texts}:
        raise ValueError(f"it must answer each of the table's {len(key.texts)} texts once")
    for text in key.texts:
        if not _fits(by_id[text.id], text):
            raise ValueError(f"the answer to {text.id} does not fit the text")
    return [by_id[text.id] for text in key.texts]
