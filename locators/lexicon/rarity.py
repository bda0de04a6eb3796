"""How rare a word is, from wordfreq."""

import math
import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from locators.interface import UnsupportedLanguage
from locators.lexicon.tokens import normal_form

MAX_ZIPF = 9.0
# Turns a word's frequency into the share of pages that hold it. With this length, the paper's
# threshold of 3 for IDF falls at a Zipf frequency of 4.5.
WORDS_PER_PAGE = 1_500
_PIECE = re.compile(r"[^\W\d_]+")
_NUMBER_ZIPF = 5.0


def require(language: str) -> None:
    """Looks at wordfreq's files, since importing it takes longer than a fingerprint may."""
    spec = find_spec("wordfreq")
    if not (spec and spec.origin):
        raise ModuleNotFoundError("No module named 'wordfreq'", name="wordfreq")
    if not Path(spec.origin).with_name("data").joinpath(f"small_{language}.msgpack.gz").is_file():
        raise UnsupportedLanguage(f"wordfreq has no word frequencies for the language '{language}'.")


@cache
def frequencies(language: str) -> dict[str, float]:
    """The Zipf frequency of each of wordfreq's words, the most frequent first."""
    require(language)
    import wordfreq

    zipfs: dict[str, float] = {}
    for centibels, words in enumerate(wordfreq.get_frequency_list(language)):
        zipfs.update(dict.fromkeys(words, round(MAX_ZIPF - centibels / 100, 2)))
    return zipfs


def zipf(token: str, language: str) -> float:
    """log10 of the occurrences in a billion words, or 0 if unknown. A compound has its rarest piece's."""
    known = frequencies(language)
    if token in known:
        return known[token]
    form = normal_form(token).casefold()
    if form in known:
        return known[form]
    return min((known.get(piece, 0.0) for piece in _PIECE.findall(form)), default=_NUMBER_ZIPF)


def idf(zipf: float) -> float:
    """ln(N / n_w), with the share of pages n_w / N estimated from the word's frequency."""
    return -math.log(WORDS_PER_PAGE * 10 ** (zipf - MAX_ZIPF))
