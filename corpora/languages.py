"""Language codes, and the language that a text is in."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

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
