"""A locator's answer to one text, as it is stored. Every score derives from these."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from bench.results.files import json_bytes
from locators import Location

# SemEval's scorer counts a word id that is not in the text as an answer, and a wrong one.
NO_SUCH_WORD = -1
_NO_ANSWER = ("refused", "cut_off", "unreadable", "too_long")
_OPTIONAL = ("details", "sounds_like", "has_pun")


class Prediction(NamedTuple):
    """`scores` is empty where an outside system gave none. Only one that gives no more than a yes or a no
    has `has_pun`.
    """

    id: str
    fold: int
    marked: Sequence[int] = ()
    answer: int | None = None
    scores: Sequence[float] = ()
    details: Mapping[str, Any] | None = None
    sounds_like: str | None = None
    has_pun: bool | None = None

    @property
    def is_unreadable(self) -> bool:
        """A reply without an answer is wrong on any text, and does not say that there is a pun."""
        return self.answer == NO_SUCH_WORD and (self.details or {}).get("trouble") in _NO_ANSWER

    @classmethod
    def of(cls, text_id: str, fold: int, location: Location) -> "Prediction":
        answer = NO_SUCH_WORD if location.not_in_text else location.answer
        marked = list(location.marked)
        scores = [float(score) for score in location.scores]  # never rounded, which would make ties
        return cls(text_id, fold, marked, answer, scores, location.details, location.sounds_like or None)


def _encoded(prediction: Prediction) -> bytes:
    record = prediction._asdict()
    for name in _OPTIONAL:
        if not record[name] and record[name] is not False:
            del record[name]
    return json_bytes(record)


def encode(predictions: Iterable[Prediction]) -> bytes:
    return b"".join(map(_encoded, predictions))


def _decoded(line: bytes) -> Prediction:
    r = json.loads(line)
    return Prediction(r["id"], r["fold"], r["marked"], r["answer"], r["scores"], *map(r.get, _OPTIONAL))


def decode(content: bytes) -> list[Prediction]:
    return list(map(_decoded, filter(bytes.strip, content.splitlines())))
