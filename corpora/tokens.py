"""Raw text to tokens, with offsets into the text as it was typed."""

import unicodedata
from typing import Literal

import regex

# The second class holds what hides inside a pasted word: soft hyphens, joiners and the like.
_WORD = r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*(?:[\u00ad\u200c\u200d\u2060]+[\p{L}\p{N}\p{M}]+)*"
_TOKEN = regex.compile(
    rf"""
      [0-9\#*]\ufe0f?\u20e3                                 # a keycap emoji, which starts like a number
    | {_WORD}(?:(?:[-\u2010\u2011'’ʼ]|(?<=\d)[.,](?=\d)){_WORD})*   # well-read, don't, 3.5
    | \.{{2,}} | -{{2,}}
    | \p{{Regional_Indicator}}{{1,2}}                         # a flag: \X would look back over all flags
    | (?![\s\p{{Cc}}\p{{Cf}}])\X                             # one sign or one whole emoji
    """,
    regex.VERBOSE,
)
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u2060"))
# Composing takes time with the square of a run of accents, and no word is this long.
_LONGEST_COMPOSED = 1_000


def composed(token: str, form: Literal["NFC", "NFKC"] = "NFC") -> str:
    return unicodedata.normalize(form, token) if len(token) <= _LONGEST_COMPOSED else token


def tokenize(raw: str) -> list[tuple[str, int, int]]:
    """(token in NFC, start, end), where `raw[start:end]` is the token as typed.

    Hyphenated words and contractions stay whole. Spaces and control characters are in no token.

    >>> tokenize("It's purr-fect!")
    [("It's", 0, 4), ('purr-fect', 5, 14), ('!', 14, 15)]
    """
    return [
        (composed(match[0].translate(_INVISIBLE)), match.start(), match.end())
        for match in _TOKEN.finditer(raw)
    ]
