"""What a token is, whichever tokenizer made it."""

import unicodedata
from collections.abc import Sequence

_PLAIN_SIGNS = str.maketrans("’‘ʼ`´\u2010\u2011", "'''''--")
_CONTRACTIONS = frozenset(["s", "t", "d", "m", "ll", "re", "ve"])
_LONGEST_COMPOSED = 1_000  # composing a run of accents takes quadratic time


def is_word(token: str) -> bool:
    return token.isalnum() or any(character.isalnum() for character in token)


def normal_form(token: str) -> str:
    """Lower case, with composed accents, a plain apostrophe and a plain hyphen."""
    if not token.isascii() and len(token) <= _LONGEST_COMPOSED:
        token = unicodedata.normalize("NFC", token)
    return token.strip().lower().translate(_PLAIN_SIGNS)


def ends_sentence(token: str) -> bool:
    return bool(token) and not token.strip(".?!…")


def ends_contraction(forms: Sequence[str], index: int) -> bool:
    """Whether this is the `t` of `don ' t`, as SemEval splits it."""
    return (
        forms[index] in _CONTRACTIONS and index > 1 and forms[index - 1] == "'" and is_word(forms[index - 2])
    )
