"""The pun in a text as someone typed it.

>>> from punbench.finder import PunFinder
>>> found = PunFinder().find("The baker kneaded the dough.")
>>> len(found.scores) == len(found.tokens) == 6
True
"""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from bench import UsageError, UsageWarning
from corpora import Text
from corpora.languages import USUAL, language_code, language_name, possible_languages
from corpora.limits import MAX_LINE_BYTES, MAX_TOKENS
from corpora.quoting import quoted
from corpora.tokens import tokenize
from locators import Location, Locator, UnsupportedLanguage, registry, storage
from locators.contract import check_locations
from locators.settings import OF_THE_MACHINE
from locators.storage import refuse_changes

DEFAULT_LOCATOR = "ranker"


@dataclass(frozen=True)
class Found:
    """`offsets` has each token's (start, end) in `text`. `skipped` says why the text was not read, if so."""

    text: str
    tokens: Sequence[str]
    offsets: Sequence[tuple[int, int]]
    scores: Sequence[float]
    marked: Sequence[int]
    answer: int | None
    details: Mapping[str, Any]
    language: str = ""
    skipped: str = ""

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


def _shipped(name: str, language: str, settings: Mapping[str, Any]) -> Locator:
    free = OF_THE_MACHINE if registry.entry(name).encoder else ()
    cls: Any = registry.locator_class(name)
    shipped = cls.pretrained(language, **{key: settings[key] for key in free if key in settings})
    refuse_changes(name, {key: getattr(shipped.settings, key) for key in settings}, settings, list(free))
    return shipped


def _untrained(name: str, settings: Mapping[str, Any]) -> Locator:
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

    Without a `language`, each text's is detected. `settings` are the locator's, by name; one that a fitted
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
        self.language, self._name = language_code(language or "") or None, locator_name(locator, model)
        self._settings = _with_options(self._name, settings or {}, threshold, device)
        self._threshold, self._trained_on = threshold, ""
        self._by_language: dict[str, Locator | None] = {}
        # None where each language has weights of its own, which are loaded when a text needs them.
        self.locator: Locator | None = None
        if model is not None:
            self.locator, self._trained_on = storage.load(Path(model), locator, self._settings)
            if self.language not in (None, self._trained_on):
                mismatch = f"The model was trained on {self._trained_on}, and is used on {self.language}."
                warnings.warn(mismatch, UsageWarning, stacklevel=2)
        elif not hasattr(registry.locator_class(self._name), "pretrained"):
            self.locator = _untrained(self._name, self._settings)
        if self.language:
            self._by_language[self.language] = self._ready_for(self.language)

    def _ready_for(self, language: str) -> Locator:
        locator = self.locator or _shipped(self._name, language, self._settings)
        if hasattr(locator, "fingerprint") and not self._trained_on:
            locator.fingerprint(language)  # which is how a locator refuses a language
        if self._threshold is not None and hasattr(locator, "mark_from"):
            locator.mark_from(self._threshold)
        return locator

    def _reads(self, language: str) -> bool:
        if language not in self._by_language:
            try:
                is_known = self._trained_on in ("", language)
                self._by_language[language] = self._ready_for(language) if is_known else None
            except UnsupportedLanguage:
                self._by_language[language] = None
        return self._by_language[language] is not None

    def _language_of(self, text: str) -> str:
        if self.language:
            return self.language
        possible = possible_languages(text, [self._trained_on] if self._trained_on else USUAL)
        return next(filter(self._reads, possible), possible[0])

    def _unmarked(self, text: str) -> Found:
        pieces = tokenize(text)
        language = self._language_of(text) if pieces else self.language or ""
        tokens, offsets = tuple(piece[0] for piece in pieces), [piece[1:] for piece in pieces]
        skipped = ""
        if tokens and not self._reads(language):
            reader = f"a model trained on {self._trained_on}" if self._trained_on else self._name
            skipped = f"it is in {language_name(language)}, which {reader} does not read"
        return Found(text, tokens, offsets, [0.0] * len(tokens), [], None, {}, language, skipped)

    def find(self, text: str) -> Found:
        """Raises `UnsupportedLanguage` for a text in a language that the locator does not read."""
        (found,) = self.find_or_skip([text])
        if found.skipped:
            raise UnsupportedLanguage(
                f"The text is refused: {found.skipped}. If it is not, give its language."
            )
        return found

    def find_all(self, texts: Iterable[str]) -> list[Found]:
        """Quicker than one by one. A text in a language that is not read is `skipped`, with a warning."""
        results = self.find_or_skip(texts)
        if skipped := [index for index, found in enumerate(results) if found.skipped]:
            message = f"Skipped {len(skipped):,} of {len(results):,} texts. The first is item {skipped[0]}"
            warnings.warn(f"{message}: {results[skipped[0]].skipped}.", UsageWarning, stacklevel=2)
        return results

    def find_or_skip(self, texts: Iterable[str]) -> list[Found]:
        """`find_all`, for a caller that reports the skipped texts itself."""
        if isinstance(texts, str):
            raise TypeError("find_all takes several texts. For one, call find.")
        texts = list(texts)
        for index, text in enumerate(texts):
            if not isinstance(text, str):
                raise TypeError(
                    f"Item {index} is no text, but {quoted(text)}. In pandas, use fillna('') first."
                )
        results = [self._unmarked(within_limits(text)) for text in texts]
        for language, locator in self._by_language.items():
            places = [at for at, found in enumerate(results) if found.tokens and found.language == language]
            if locator is not None and places:
                records = [Text(results[at].tokens, language) for at in places]
                located = getattr(locator, "explained", locator.locate)(records)
                check_locations(records, located, [repr(" ".join(text.tokens)[:40]) for text in records])
                for at, location in zip(places, located, strict=True):
                    results[at] = _marked(results[at], location)
        return results


def _marked(found: Found, location: Location) -> Found:
    return replace(
        found,
        scores=list(map(float, location.scores)),
        marked=list(map(int, location.marked)),
        answer=None if location.answer is None else int(location.answer),
        details=location.details or {},
    )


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
