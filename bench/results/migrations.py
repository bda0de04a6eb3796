"""All that opens what an earlier release stored in a results folder. docs/formats.md lists the versions."""

import shlex
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

from bench.results import gold
from bench.results.predictions import Prediction
from bench.results.presets import Preset
from bench.results.row import Row
from bench.results.sources import Source
from corpora.corpus import Corpus

# The built-in locators without chance, in the releases whose rows did not say so.
_DETERMINISTIC = ("last-word", "rarest-word", "every-word", "vechtomova", "vechtomova-best")
# Only this corpus's key gained anything in format 3: a breakdown, and the teams' answers to subtask 1.
_GREW_IN_FORMAT_3 = "semeval-joint"


def _with_settings_and_facts(row: Row) -> Row:
    """Format 1 kept them only as they are printed."""
    if "flags" not in row:
        return row
    given = [value for flag, value in pairwise(shlex.split(row["flags"])) if flag == "--set"]
    printed = row["signature"].rpartition("|seeds:")[2].split("|")[1:]
    return row | {
        "assignments": [text.removeprefix(f"{row['runs']}.") for text in given],
        "facts": {name: value for name, _, value in (fact.partition(":") for fact in printed)},
    }


def results(stored: dict[str, Any]) -> dict[str, Any]:
    """Its `format` stays, since the stated figures are still that release's."""
    if stored["format"] == 1:
        stored["rows"] = list(map(_with_settings_and_facts, stored["rows"]))
    if stored["format"] < 4:
        for row in stored["rows"]:
            if row.get("runs") in _DETERMINISTIC and row["status"] == "ok":
                row["deterministic"] = True
    return {"preset": stored["preset"], "part": "test", "environment": {}} | stored


def prediction(found: Prediction) -> Prediction:
    """Until format 3, a language model's row kept the hidden word among its details."""
    details = found.details or {}
    if found.marked and not found.sounds_like and "pun" in details and "request" in details:
        return found._replace(sounds_like=details.get("sounds_like"))
    return found


def answer_key(stored: dict[str, Any]) -> dict[str, Any]:
    """A key keeps an older `format` if it lacks something that only its corpus can give."""
    stored = {"format": 1} | stored
    if stored["format"] == 2 and stored["source"]["name"] != _GREW_IN_FORMAT_3:
        stored["format"] = gold.FORMAT
    return stored


def lacking(key: gold.Gold) -> str:
    """What an older key gains when it is made again."""
    if key.format == 1:
        return f"no breakdown by {gold.POSITION} and no hidden words"
    return "no breakdown by pun_type and no teams of 2017"


def speed_record(record: dict[str, Any]) -> dict[str, Any]:
    """Format 1 did not say what the locator had learned from."""
    return {"plain_texts": None, "trained_on": ""} | record


def earlier_dev_parts(source: Source, preset: Preset) -> Iterator[Corpus]:
    """Stored results on dev may be of the first fold's dev part, even where the corpus is cross-validated."""
    from corpora import protocols

    if source.part != "dev":
        return
    whole = replace(source, part="test", sample=0).load(preset)
    if any(item.id in whole.by_id for item in whole.folds[0].dev):
        first_fold = protocols.dev_part(whole)
        yield protocols.sampled(first_fold, source.sample) if source.sample else first_fold
