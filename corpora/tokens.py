"""Raw text to tokens, with offsets into the text as it was typed."""

import unicodedata
from collections.abc import Iterable
from typing import Literal

import regex

# The letters of Chinese and Japanese, which are written without spaces.
UNSPACED = r"[[\p{Han}\p{Hiragana}\p{Katakana}ーｰ〆\uff9e\uff9f]&&[\p{L}\p{N}]]"
_UNSPACED = regex.compile(UNSPACED, regex.V1)
_BETWEEN_UNSPACED = regex.compile(rf"(?<={UNSPACED})(\s*+)(?={UNSPACED})", regex.V1)
_OTHER_WORD = regex.compile(rf"[\p{{L}}--{UNSPACED}]+", regex.V1)
# Text that was cut into words has a space at about half of the places between its characters.
_SHARE_OF_SPACES_IN_CUT_TEXT = 0.25


def _pattern(letter: str) -> regex.Pattern[str]:
    # The third class holds what hides inside a pasted word: soft hyphens, joiners and the like.
    word = rf"{letter}[{letter}\p{{M}}]*(?:[\u00ad\u200c\u200d\u2060]+[{letter}\p{{M}}]+)*"
    return regex.compile(
        rf"""
          [0-9\#*]\ufe0f?\u20e3                             # a keycap emoji, which starts like a number
        | {word}(?:(?:[\-\u2010\u2011'’ʼ]|(?<=\d)[.,](?=\d)){word})*   # well-read, don't, 3.5
        | \.{{2,}} | -{{2,}}
        | \p{{Regional_Indicator}}{{1,2}}                     # a flag: \X would look back over all flags
        | (?![\s\p{{Cc}}\p{{Cf}}])\X                         # one sign or one whole emoji
        """,
        regex.VERBOSE | regex.V1,
    )


_TOKEN = _pattern(r"[\p{L}\p{N}]")
_TOKEN_OR_CHARACTER = _pattern(rf"[[\p{{L}}\p{{N}}]--{UNSPACED}]")
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u2060"))
# Composing takes time with the square of a run of accents, and no word is this long.
_LONGEST_COMPOSED = 1_000


def composed(token: str, form: Literal["NFC", "NFKC"] = "NFC") -> str:
    return unicodedata.normalize(form, token) if len(token) <= _LONGEST_COMPOSED else token


def has_unspaced(text: str) -> bool:
    return not text.isascii() and bool(_UNSPACED.search(text))


def _mostly_unspaced(text: str) -> bool:
    return has_unspaced(text) and _UNSPACED.subn("", text)[1] > _OTHER_WORD.subn("", text)[1]


def is_unspaced(text: str) -> bool:
    """Whether it is mostly Chinese or Japanese, and nobody has put spaces between its words."""
    if not _mostly_unspaced(text):
        return False
    between = _BETWEEN_UNSPACED.findall(text)
    return sum(map(bool, between)) <= _SHARE_OF_SPACES_IN_CUT_TEXT * len(between)


def gaps(tokens: Iterable[str]) -> list[str]:
    """What to write before each token: a space, but nothing first or amid Chinese and Japanese."""
    tokens = list(tokens)
    if _mostly_unspaced(" ".join(tokens)):
        spaced = [any(map(str.isalnum, token)) and not has_unspaced(token) for token in tokens]
    else:
        spaced = [True] * len(tokens)
    return [" " if index and spaced[index - 1] and spaced[index] else "" for index in range(len(tokens))]


def joined(tokens: Iterable[str]) -> str:
    """Tokens as a text to read.

    >>> joined(["stick", "around"]), joined(["很", "来", "电", "。"])
    ('stick around', '很来电。')
    """
    tokens = list(tokens)
    return "".join(gap + token for gap, token in zip(gaps(tokens), tokens, strict=True))


def tokenize(raw: str, by_character: bool | None = None) -> list[tuple[str, int, int]]:
    """(token in NFC, start, end), where `raw[start:end]` is the token as typed.

    Hyphenated words and contractions stay whole. Spaces and control characters are in no token. Each Chinese
    or Japanese letter is a token if `by_character`, which by default is whether the text `is_unspaced`.

    >>> tokenize("It's purr-fect!")
    [("It's", 0, 4), ('purr-fect', 5, 14), ('!', 14, 15)]
    """
    if by_character is None:
        by_character = is_unspaced(raw)
    return [
        (composed(match[0].translate(_INVISIBLE)), match.start(), match.end())
        for match in (_TOKEN_OR_CHARACTER if by_character else _TOKEN).finditer(raw)
    ]
