"""The pun in a text as someone typed it."""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from bench import UsageError, UsageWarning
from corpora import Text
from corpora.limits import MAX_LINE_BYTES, MAX_TOKENS
from corpora.quoting import quoted
from corpora.tokens import tokenize
from locators import Location, UnsupportedLanguage
from locators.contract import check_locations
from punbench.loading import Loaded, Loader


@dataclass(frozen=True)
class Found:
    """What a locator made of one text.

    - `offsets` has the start and end in `text` of each of the `tokens`, and `scores` has its score.
    - `marked` has the indices of the pun's tokens, and `answer` the best of them, or None.
    - `sounds_like` is the word hidden behind the answer, or None. `details` is what else the locator said.
    - `locator` names the one that answered. `stands_in_for` is "pivot" if `ranker` answered in its place.
    - `skipped` says why the text was not read, if it was not.
    """

    text: str
    tokens: Sequence[str]
    offsets: Sequence[tuple[int, int]]
    scores: Sequence[float]
    marked: Sequence[int]
    answer: int | None
    details: Mapping[str, Any]
    language: str = ""
    skipped: str = ""
    sounds_like: str | None = None
    locator: str = ""
    stands_in_for: str = ""

    @property
    def spans(self) -> list[tuple[int, int]]:
        """The start and end of each marked token in `text`."""
        return [self.offsets[index] for index in self.marked]

    @property
    def words(self) -> list[str]:
        """The marked tokens, as typed."""
        return [self.text[start:end] for start, end in self.spans]

    @property
    def best_guess(self) -> int | None:
        """The index of the answer, or else of the top word even though it was not marked."""
        if self.answer is not None or not any(self.scores):
            return self.answer
        words = [index for index, token in enumerate(self.tokens) if any(map(str.isalnum, token))]
        return max(words, key=lambda index: (self.scores[index], index), default=None)


def within_limits(text: str) -> str:
    """The text itself, unless it is too long."""
    remedy = "Give one joke a line, or use scan for a document."
    if len(text.encode(errors="replace")) > MAX_LINE_BYTES:
        raise UsageError(f"A text is over the limit of {MAX_LINE_BYTES:,} bytes. {remedy}")
    # Only a text of that many characters can have that many tokens, so few are tokenized twice.
    if len(text) > MAX_TOKENS and len(tokenize(text)) > MAX_TOKENS:
        raise UsageError(f"A text is over the limit of {MAX_TOKENS:,} tokens. {remedy}")
    return text


def _unmarked(text: str, language: str, skipped: str = "") -> Found:
    pieces = tokenize(text)
    tokens = tuple(piece[0] for piece in pieces)
    offsets = [piece[1:] for piece in pieces]
    return Found(text, tokens, offsets, [0.0] * len(tokens), [], None, {}, language, skipped)


def _hidden_word(location: Location) -> str | None:
    """The lexical locators name it in their details."""
    details = location.details or {}
    word = location.sounds_like or details.get("sounds_like")
    return word if location.marked and isinstance(word, str) and not details.get("two_meanings") else None


def find_with(loaded: Loaded, texts: Iterable[str], passages_before: Sequence[str] = ()) -> list[Found]:
    """For texts of one language. `passages_before` has one for each text, or none at all."""
    results = [_unmarked(text, loaded.language) for text in texts]
    places = [place for place, found in enumerate(results) if found.tokens]
    if not places:
        return results
    records = []
    for place in places:
        before = [piece[0] for piece in tokenize(passages_before[place])] if passages_before else []
        records.append(Text(results[place].tokens, loaded.language, before=before))
    locations = loaded.locator.locate(records)
    check_locations(records, locations, [repr(" ".join(text.tokens)[:40]) for text in records])
    for place, location in zip(places, locations, strict=True):
        results[place] = replace(
            results[place],
            scores=list(map(float, location.scores)),
            marked=list(map(int, location.marked)),
            answer=None if location.answer is None else int(location.answer),
            details=location.details or {},
            sounds_like=_hidden_word(location),
            locator=loaded.name,
            stands_in_for=loaded.stands_in_for,
        )
    return results


def find_each(loader: Loader, texts: Sequence[str]) -> list[Found]:
    """Each text in its own language. One in a language that is not read is `skipped`."""
    by_language = defaultdict[str, list[int]](list)
    for place, text in enumerate(texts):
        by_language[loader.language_of(within_limits(text))].append(place)
    results: dict[int, Found] = {}
    for language, places in by_language.items():
        group = [texts[place] for place in places]
        if language and (loaded := loader.for_language(language)):
            results.update(zip(places, find_with(loaded, group), strict=True))
        else:
            skipped = loader.refusal(language) if language else ""
            results.update((place, _unmarked(texts[place], language, skipped)) for place in places)
    return [results[place] for place in range(len(texts))]


class PunFinder:
    """Finds the pun in short texts. It loads its locator once, so use it when you have many.

    - `language` is a code such as "en". Without it, each text's language is detected.
    - `locator` names one that needs no training. The default is the shipped `pivot`. If its encoder cannot be
      had, `ranker` stands in, with a warning.
    - `model` is a folder that `punbench train` wrote.
    - `settings` are the locator's, by name. One that a trained model cannot follow is refused.
    - With a `threshold`, no word that scores below it is marked.
    - `device` is where the encoder runs: "cpu", "cuda" or "mps".

    >>> PunFinder(locator="ranker").find("The crushed grape let out a little whine.").words
    ['whine']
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
        self._loader = Loader(language, locator, model, settings or {}, threshold, device)

    def find(self, text: str) -> Found:
        """The pun in one text. Raises `UnsupportedLanguage` if the locator does not read its language."""
        if not isinstance(text, str):
            raise TypeError(f"One text is expected, not {quoted(text)}. For several, call find_all.")
        (found,) = find_each(self._loader, [text])
        if found.skipped:
            raise UnsupportedLanguage(
                f"The text is refused: {found.skipped}. If it is not, give its language."
            )
        return found

    def find_all(self, texts: Iterable[str]) -> list[Found]:
        """The pun in each text, in batches. One in another language is `skipped`, with a warning."""
        if isinstance(texts, str):
            raise TypeError("find_all takes several texts. For one, call find.")
        texts = list(texts)
        for index, text in enumerate(texts):
            if not isinstance(text, str):
                raise TypeError(
                    f"Item {index} is no text, but {quoted(text)}. In pandas, use fillna('') first."
                )
        results = find_each(self._loader, texts)
        if skipped := [index for index, found in enumerate(results) if found.skipped]:
            message = f"Skipped {len(skipped):,} of {len(results):,} texts. The first is item {skipped[0]}"
            warnings.warn(f"{message}: {results[skipped[0]].skipped}.", UsageWarning, stacklevel=2)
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
    """The pun in one joke or headline. The keywords are those of `PunFinder`, with `lang` for `language`."""
    if not isinstance(text, str):
        raise TypeError("locate takes one text. For several, call PunFinder().find_all.")
    return PunFinder(lang, locator, model, settings, threshold, device).find(text)
