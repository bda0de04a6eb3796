"""The locator that a user asked for, made ready for each language that it meets."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from bench import UsageError, UsageWarning
from bench.backends.fitting import parsed
from corpora.languages import USUAL, language_code, language_name, possible_languages
from locators import Locator, LocatorError, UnsupportedLanguage, registry, storage
from locators.settings import OF_THE_MACHINE
from punbench import apart
from punbench.tiers import Tiers, tiers_of

DEFAULT_LOCATOR = "pivot"
# It needs no encoder, and so no network.
STAND_IN = "ranker"


@dataclass(frozen=True, eq=False)
class Loaded:
    """`stands_in_for` names the default locator, if that could not be had."""

    name: str
    locator: Locator
    language: str
    tiers: Tiers
    stands_in_for: str = ""

    def mark_from(self, threshold: float | None) -> None:
        if threshold is not None and hasattr(self.locator, "mark_from"):
            self.locator.mark_from(threshold)


def locator_name(locator: str = "", model: str | Path | None = None) -> str:
    return (locator or DEFAULT_LOCATOR) if model is None else storage.locator_name(Path(model), locator)


def _with_options(
    name: str, settings: Mapping[str, Any], threshold: float | None, device: str
) -> dict[str, Any]:
    """The settings, with those that `threshold` and `device` stand for."""
    known = registry.default_settings(name)
    options: dict[str, Any] = {}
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
    return registry.checked_settings(name, {**parsed(name, settings), **options})


def _shipped(name: str, language: str, settings: Mapping[str, Any], documents: bool) -> Locator:
    free = OF_THE_MACHINE if registry.entry(name).encoder else ()
    keywords = {key: settings[key] for key in free if key in settings}
    if name in registry.LOCATORS:
        keywords["documents"] = documents
    shipped = registry.locator_class(name).pretrained(language, **keywords)
    fitted = {key: getattr(shipped.settings, key) for key in settings}
    storage.refuse_changes(name, fitted, settings, list(free))
    return shipped


def _how_to_train(name: str) -> str:
    return f"`punbench train --locator {name} --corpus NAME --out DIR`, then `punbench locate --model DIR`."


def _untrained(name: str, settings: Mapping[str, Any]) -> Locator:
    # Such a fit would fetch its encoder before it found nothing to learn from.
    if registry.entry(name).encoder:
        raise UsageError(f"{name} must be trained first: {_how_to_train(name)}")
    locator = registry.create(name, **settings)
    try:
        locator.fit([], [])
    except Exception as error:  # a user's class can raise anything
        problem = f"{name} failed without examples ({error!r})."
        raise UsageError(f"{problem} Train it first: {_how_to_train(name)}") from error
    return locator


class Maker:
    """Makes the locator for each language. Only this imports it."""

    def __init__(
        self,
        name: str,
        model: str | Path | None,
        settings: Mapping[str, Any],
        threshold: float | None,
        device: str,
        documents: bool,
    ) -> None:
        self._name = name
        self._documents = documents
        self._settings = _with_options(name, settings, threshold, device)
        self._for_all_languages: Locator | None = None
        self.trained_on = ""
        self.had_no_examples = False
        if model is not None:
            self._for_all_languages, self.trained_on = storage.load(Path(model), name, self._settings)
        elif not hasattr(registry.locator_class(name), "pretrained"):
            self._for_all_languages = _untrained(name, self._settings)
            self.had_no_examples = True

    def locator(self, language: str) -> Locator:
        if self._for_all_languages is None:
            return _shipped(self._name, language, self._settings, self._documents)
        if hasattr(self._for_all_languages, "fingerprint") and not self.trained_on:
            self._for_all_languages.fingerprint(language)  # which is how a locator refuses a language
        return self._for_all_languages


class Loader:
    """Takes the arguments of `PunFinder`. Shipped weights are loaded when a text of their language comes.

    Running text has weights of its own, which `documents` asks for.
    """

    def __init__(
        self,
        language: str | None,
        locator: str,
        model: str | Path | None,
        settings: Mapping[str, Any],
        threshold: float | None,
        device: str,
        documents: bool = False,
    ) -> None:
        self._documents = documents
        self._language = language_code(language or "")
        self._name = locator_name(locator, model)
        self._threshold = threshold
        # Settings or a GPU are meant for the default locator, as if it had been named.
        self._may_stand_in = not (locator or model or settings) and device in ("auto", "cpu")
        make = partial(Maker, self._name, model, settings, threshold, device, documents)
        self._maker = apart.placed(self._name, make)
        self._trained_on = self._maker.trained_on
        self._is_one_for_all = model is not None or self._maker.had_no_examples
        if self._trained_on and self._language not in ("", self._trained_on):
            mismatch = f"The model was trained on {self._trained_on}, and is used on {self._language}."
            warnings.warn(mismatch, UsageWarning, stacklevel=3)
        if self._maker.had_no_examples and self._name not in registry.LOCATORS:
            message = f"{self._name} was given no examples. If it learns: {_how_to_train(self._name)}"
            warnings.warn(message, UsageWarning, stacklevel=3)
        self._by_language: dict[str, Loaded | None] = {}
        if self._language:
            self._by_language[self._language] = self._load(self._language)

    def _tiers(self, locator: Locator) -> Tiers:
        """One that serves several languages is asked once, before its threshold has been moved."""
        earlier = next(filter(None, self._by_language.values()), None)
        return earlier.tiers if earlier and self._is_one_for_all else tiers_of(locator)

    def _load(self, language: str) -> Loaded:
        try:
            locator = self._maker.locator(language)
            loaded = Loaded(self._name, locator, language, self._tiers(locator))
        except LocatorError as error:
            if isinstance(error, UnsupportedLanguage) or not self._may_stand_in:
                raise
            message = f"{STAND_IN} stands in for {self._name}, and finds fewer puns. {error}"
            warnings.warn(message, UsageWarning, stacklevel=2)
            locator = _shipped(STAND_IN, language, {}, self._documents)
            loaded = Loaded(STAND_IN, locator, language, tiers_of(locator), self._name)
        loaded.mark_from(self._threshold)
        return loaded

    def for_language(self, language: str) -> Loaded | None:
        """None if the locator does not read it."""
        if language not in self._by_language:
            try:
                is_known = self._trained_on in ("", language)
                self._by_language[language] = self._load(language) if is_known else None
            except UnsupportedLanguage:
                self._by_language[language] = None
        return self._by_language[language]

    def language_of(self, text: str) -> str:
        """The named one, or else the detected one. Of several that are possible, one that is read."""
        if self._language or not text.strip():
            return self._language
        possible = possible_languages(text, [self._trained_on] if self._trained_on else USUAL)
        return next(filter(self.for_language, possible), possible[0])

    def refusal(self, language: str) -> str:
        reader = f"a model trained on {self._trained_on}" if self._trained_on else self._name
        return f"it is in {language_name(language)}, which {reader} does not read"
