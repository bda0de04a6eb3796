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
# A text is in one of the usual languages, unless another is this many times likelier. Chosen on dev texts.
_ODDS, _ODDS_IF_SHORT = 5, 100
_FEW_WORDS = 3
_CHARACTERS_READ = 20_000
# A second language has this many of the texts that are read, and this share. Fewer may be misdetected.
_TEXTS_READ, _FEWEST_TEXTS, _LEAST_SHARE = 200, 3, 0.05


def language_code(tag: str) -> str:
    """Lexicons and encoders are chosen by the language alone.

    >>> language_code("pt-BR"), language_code("EN")
    ('pt', 'en')
    """
    return tag.strip().lower().replace("_", "-").partition("-")[0]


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


def possible_languages(text: str, usual: Sequence[str] = USUAL) -> list[str]:
    """The text's language, or several if it is too short to tell: the `usual` ones first, by likelihood.

    >>> possible_languages("Der Bäcker hat heute keine Zeit für seine Kunden.")
    ['de']
    """
    # Numbers and codes say nothing of a language, and Title Case misleads.
    words = [word for word in text[:_CHARACTERS_READ].lower().split() if re.search(r"[^\W\d_]", word)]
    words = [word for word in words if not (word.isascii() and re.search(r"\d", word))]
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
