"""Language codes, and the language that a text is in."""

import random
import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

from corpora.tokens import has_unspaced

# Those of the public corpora and the shipped locators.
USUAL = ("en", "pt")
_NAMES = {
    "de": "German",
    "en": "English",
    "es": "Spanish",
    "fr": "French",
    "it": "Italian",
    "ja": "Japanese",
    "nl": "Dutch",
    "pl": "Polish",
    "pt": "Portuguese",
    "ru": "Russian",
    "tr": "Turkish",
    "zh": "Chinese",
}
_CODES = {name.lower(): code for code, name in _NAMES.items()}
# A text is in one of the usual languages, unless another is this many times likelier. Chosen on dev texts.
_ODDS = 5
_ODDS_IF_SHORT = 100
_FEW_WORDS = 3
_CHARACTERS_READ = 20_000
# A second language has this many of the texts that are read, and this share. Fewer may be misdetected.
_TEXTS_READ = 200
_FEWEST_TEXTS = 3
_LEAST_SHARE = 0.05
# A part of a document changes language by these odds: back to one that the document has had, to another of
# the usual ones, or to any other. The last costs the most if it is wrong, since that part may go unread.
_ODDS_TO_RETURN = 5
_ODDS_OF_USUAL = 50
_ODDS_OF_ANY = 1_000
_FEWEST_WORDS_OF_ANY = 6
_CHARACTERS_OF_A_PART = 1_000
# Common words that no neighbouring language has. They settle most sentences much quicker than the model.
_TELLTALES = {
    "en": re.compile(r"(?i)\b(?:the|and|with|that|you|she|his|have|had|not|would|were|they|this|it)\b"),
    "pt": re.compile(r"(?i)\b(?:não|uma|ele|você|muito|também|então|são|com|em|às)\b"),
}


def language_code(tag: str) -> str:
    """Lexicons and encoders are chosen by the language alone.

    >>> language_code("pt-BR"), language_code("EN"), language_code("English")
    ('pt', 'en', 'en')
    """
    language = tag.strip().lower().replace("_", "-").partition("-")[0]
    return _CODES.get(language, language)


def language_name(code: str) -> str:
    """
    >>> language_name("de")
    'German (de)'
    """
    return f"{_NAMES[code]} ({code})" if code in _NAMES else code


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    # Those with longer codes are mostly dialects, which would take texts from their standard language.
    identifier.set_languages([code for code in identifier.labels if len(code) == 2])
    return identifier


def _words(text: str) -> list[str]:
    """Numbers and codes say nothing of a language, and Title Case misleads."""
    words = [word for word in text[:_CHARACTERS_READ].lower().split() if re.search(r"[^\W\d_]", word)]
    return [word for word in words if not (word.isascii() and re.search(r"\d", word))]


def language_shares(text: str) -> dict[str, float]:
    """The probability of each language, the likeliest first."""
    return dict(_identifier().rank(" ".join(_words(text))))


def possible_languages(text: str, usual: Sequence[str] = USUAL) -> list[str]:
    """The text's language, or several if it is too short to tell: the `usual` ones first, by likelihood.

    >>> possible_languages("Der Bäcker hat heute keine Zeit für seine Kunden.")
    ['de']
    """
    words = _words(text)
    if not words:
        return list(usual)
    ranked = _identifier().rank(" ".join(words))
    least = ranked[0][1] / (_ODDS if len(words) > _FEW_WORDS else _ODDS_IF_SHORT)
    return sorted((code for code, share in ranked if share >= least), key=lambda code: code not in usual)


def second_language(texts: Sequence[str], first: str) -> str:
    """Another language that many of the texts are surely in, or nothing."""
    # At random, since every nth text of a parallel corpus is in one language.
    sample = random.Random(0).sample(texts, min(len(texts), _TEXTS_READ))
    found = (
        possible_languages(text) for text in sample if len(text.split()) > _FEW_WORDS or has_unspaced(text)
    )
    counts = Counter(codes[0] for codes in found if len(codes) == 1 and codes != [first])
    least = max(_FEWEST_TEXTS, _LEAST_SHARE * len(sample))
    return next((code for code, count in counts.most_common(1) if count >= least), "")


def _without_names(text: str) -> str:
    """A name keeps its own language in a sentence of any other."""
    words = text.split()
    common = words[:1] + [word for word in words[1:] if word.islower()]
    return " ".join(common) if 2 * len(common) > len(words) else text


class LanguagesOfParts:
    """Follows a document from paragraph to paragraph. A part too short to tell goes with its surroundings.

    >>> parts = LanguagesOfParts("pt")
    >>> parts.of_paragraph("Sim."), parts.of_paragraph("The crushed grape let out a little whine.")
    ('pt', 'en')
    """

    def __init__(self, main: str) -> None:
        self._met = {main}
        self._current = main

    def of_part(self, text: str, expected: str) -> str:
        text = _without_names(text[:_CHARACTERS_OF_A_PART])
        if [code for code, words in _TELLTALES.items() if words.search(text)] == [expected]:
            return expected
        shares = language_shares(text)
        if expected not in shares:
            return expected
        likeliest = next(iter(shares))
        known = max(sorted({expected, *self._met} & shares.keys()), key=shares.__getitem__)
        words = len(text.split())
        if likeliest in USUAL and words > _FEW_WORDS and shares[likeliest] > _ODDS_OF_USUAL * shares[known]:
            self._met.add(likeliest)
            return likeliest
        is_long = words >= _FEWEST_WORDS_OF_ANY or has_unspaced(text)
        if is_long and shares[likeliest] > _ODDS_OF_ANY * max(shares[code] for code in (known, *USUAL)):
            return likeliest
        return known if shares[known] > _ODDS_TO_RETURN * shares[expected] else expected

    def of_paragraph(self, text: str) -> str:
        language = self.of_part(text, self._current)
        if language in self._met:
            self._current = language
        return language
