"""The pun in a text as someone typed it.

>>> from punbench.finder import PunFinder
>>> found = PunFinder().find("The baker kneaded the dough.")
>>> len(found.scores) == len(found.tokens) == 6
True
"""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench import UsageError, UsageWarning
from corpora import Text
from corpora.limits import MAX_LINE_BYTES, MAX_TOKENS
from corpora.tokens import tokenize
from locators import Location, Locator, registry, storage
from locators.adjusting import OF_THE_MACHINE, refuse_changes
from locators.contract import check_locations

DEFAULT_LOCATOR = "ranker"


@dataclass(frozen=True)
class Found:
    """`offsets` has each token's (start, end) in `text`."""

    text: str
    tokens: Sequence[str]
    offsets: Sequence[tuple[int, int]]
    scores: Sequence[float]
    marked: Sequence[int]
    answer: int | None
    details: Mapping[str, Any]

    @property
    def spans(self) -> list[tuple[int, int]]:
        """Where each marked token is."""
        return [self.offsets[index] for index in self.marked]

    @property
    def words(self) -> list[str]:
        """The marked tokens, as typed."""
        return [self.text[start:end] for start, end in self.spans]

    @property
    def best_guess(self) -> int | None:
        """The answer, or else the top word even though it was not marked."""
        if self.answer is not None or not any(self.scores):
            return self.answer
        words = [index for index, token in enumerate(self.tokens) if any(map(str.isalnum, token))]
        return max(words, key=lambda index: (self.scores[index], index), default=None)


def locator_name(locator: str = "", model: str | Path | None = None) -> str:
    """Of the locator that a `PunFinder` would use."""
    return (locator or DEFAULT_LOCATOR) if model is None else storage.locator_name(Path(model), locator)


def _with_options(
    name: str, settings: Mapping[str, Any], threshold: float | None, device: str
) -> dict[str, Any]:
    """The settings, with those that `threshold` and `device` stand for."""
    known, options = registry.default_settings(name), dict[str, Any]()
    if device != "auto" and "device" in known:
        options["device"] = device
    elif device not in ("auto", "cpu"):
        raise UsageError(f"{name} has no device to choose, so it cannot use '{device}'. Leave out --device.")
    if threshold is not None:
        if hasattr(registry.locator_class(name), "mark_from"):
            if not 0 <= threshold <= 1:
                raise UsageError(f"The threshold must be a number from 0 to 1, not {threshold}.")
        elif "threshold" not in known:
            raise UsageError(f"{name} has no threshold. Leave out --threshold.")
        if "threshold" in known:
            options["threshold"] = threshold
    if twice := sorted(options.keys() & settings.keys()):
        raise UsageError(f"The {twice[0]} is given twice. Give --{twice[0]} or the setting, not both.")
    return registry.checked_settings(name, {**settings, **options})


def _ready_to_use(name: str, language: str, settings: Mapping[str, Any]) -> Locator:
    cls = registry.locator_class(name)
    if hasattr(cls, "pretrained"):
        free = OF_THE_MACHINE if registry.entry(name).encoder else ()
        shipped = cls.pretrained(language, **{key: settings[key] for key in free if key in settings})
        refuse_changes(name, {key: getattr(shipped.settings, key) for key in settings}, settings, list(free))
        return shipped
    remedy = f"`punbench train --locator {name} --corpus NAME --out DIR`, then `punbench locate --model DIR`."
    # Such a fit would fetch its encoder before it found nothing to learn from.
    if registry.entry(name).encoder:
        raise UsageError(f"{name} must be trained first: {remedy}")
    locator = registry.create(name, **settings)
    try:
        locator.fit([], [])
    except Exception as error:  # a user's class can raise anything
        raise UsageError(f"{name} failed without examples ({error!r}). Train it first: {remedy}") from error
    if name not in registry.LOCATORS:
        warnings.warn(f"{name} was given no examples. If it learns: {remedy}", UsageWarning, stacklevel=3)
    return locator


class PunFinder:
    """The shipped `ranker`, or another `locator` that needs no training, or a `model` folder.

    The language is the model's, or else English. `settings` are the locator's, by name; one that a fitted
    model cannot follow is refused. With a `threshold`, no word that scores below it is marked.
    """

    def __init__(
        self,
        language: str | None = None,
        locator: str = "",
        model: str | Path | None = None,
        settings: Mapping[str, Any] | None = None,
        threshold: float | None = None,
        device: str = "auto",
    ) -> None:
        self.language, name = language or "en", locator_name(locator, model)
        settings = _with_options(name, settings or {}, threshold, device)
        if model is None:
            self.locator = _ready_to_use(name, self.language, settings)
        else:
            self.locator, trained_on = storage.load(Path(model), locator, settings)
            self.language = language or trained_on
            if self.language != trained_on:
                mismatch = f"The model was trained on {trained_on}, and is used on {self.language}."
                warnings.warn(mismatch, UsageWarning, stacklevel=2)
        if threshold is not None and hasattr(self.locator, "mark_from"):
            self.locator.mark_from(threshold)

    def find(self, text: str) -> Found:
        return self.find_all([text])[0]

    def find_all(self, texts: Iterable[str]) -> list[Found]:
        """Quicker than one by one, for a trained model."""
        if isinstance(texts, str):
            raise TypeError("find_all takes several texts. For one, call find.")
        texts = list(map(within_limits, texts))
        pieces = list(map(tokenize, texts))
        records = [Text([token for token, _, _ in own], self.language) for own in pieces]
        with_tokens = [record for record in records if record.tokens]
        run = getattr(self.locator, "explained", self.locator.locate)
        located = run(with_tokens) if with_tokens else []
        check_locations(with_tokens, located, [repr(" ".join(t.tokens)[:40]) for t in with_tokens])
        answers, results = iter(located), []
        for text, own, record in zip(texts, pieces, records, strict=True):
            at = next(answers) if own else Location([], [])
            offsets, answer = [piece[1:] for piece in own], None if at.answer is None else int(at.answer)
            scores, marked = list(map(float, at.scores)), list(map(int, at.marked))
            results.append(Found(text, record.tokens, offsets, scores, marked, answer, at.details or {}))
        return results


def locate(
    text: str,
    *,
    lang: str | None = None,
    locator: str = "",
    model: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    threshold: float | None = None,
    device: str = "auto",
) -> Found:
    """The pun in one text. The keywords are the options of the command, and of `PunFinder`."""
    if not isinstance(text, str):
        raise TypeError("locate takes one text. For several, call PunFinder().find_all.")
    return PunFinder(lang, locator, model, settings, threshold, device).find(text)


def within_limits(text: str) -> str:
    """The text itself, unless it is too long."""
    if len(text.encode(errors="replace")) > MAX_LINE_BYTES:
        raise UsageError(f"A text is over the limit of {MAX_LINE_BYTES:,} bytes. Give one joke a line.")
    # Only a text of that many characters can have that many tokens, so few are tokenized twice.
    if len(text) > MAX_TOKENS and len(tokenize(text)) > MAX_TOKENS:
        raise UsageError(f"A text is over the limit of {MAX_TOKENS:,} tokens. Give one joke a line.")
    return text
