"""From a pun given as words to the tokens that it stands for."""

import re
from collections.abc import Sequence
from itertools import product

from corpora.tokens import composed, tokenize

Span = tuple[int, ...]

_LIKE_SIGNS = str.maketrans("’ʼ\u2010", "''-")


def align(tokens: Sequence[str], words: str, *, lemmas: str | None = None) -> list[Span]:
    """The token indices of each place where `words` stand, in the order of the text.

    Case and the punctuation around the words do not matter. Only the first rule that finds a place counts:

    1. Whole tokens.
    2. One word as a piece of a token, as `purr` in `purr-fect`.

    `lemmas`, a language code, adds two looser rules:

    3. Any inflection, with hyphens read as spaces.
    4. The same for two words that are swapped, or parted by one other.

    >>> align(["Bees", "buzz", ",", "and", "I", "buzz", "off"], "Buzz!")
    [(1,), (5,)]
    >>> align(["The", "pilot", "took", "it", "off"], "take off", lemmas="en")
    [(2, 4)]
    """
    text = list(map(_folded, tokens))
    wanted = [_folded(token) for token, _, _ in tokenize(words)]
    # Quotes or a full stop copied along with the pun are no part of it.
    if lettered := [index for index, word in enumerate(wanted) if any(map(str.isalnum, word))]:
        wanted = wanted[lettered[0] : lettered[-1] + 1]
    if not wanted:
        return []
    return _whole(text, wanted) or _piece(text, wanted) or (_loose(text, wanted, lemmas) if lemmas else [])


def _folded(token: str) -> str:
    return composed(token, "NFKC").casefold().translate(_LIKE_SIGNS)


def _whole(text: list[str], wanted: list[str]) -> list[Span]:
    size = len(wanted)
    starts = (i for i, word in enumerate(text) if word == wanted[0] and text[i : i + size] == wanted)
    return [tuple(range(start, start + size)) for start in starts]


def _piece(text: list[str], wanted: list[str]) -> list[Span]:
    if len(wanted) > 1:
        return []
    piece = f"-{wanted[0]}-".replace("'", "-")
    return [(i,) for i, word in enumerate(text) if piece in f"-{word}-".replace("'", "-")]


def _loose(text: list[str], wanted: list[str], language: str) -> list[Span]:
    have, sought = _parts(text, language), _parts(wanted, language)
    if not sought:
        return []
    places = [{at for at, (_, forms) in enumerate(have) if forms & other} for _, other in sought]
    runs: list[Sequence[int]] = [
        range(start, start + len(places))
        for start in places[0]
        if all(start + step in place for step, place in enumerate(places))
    ]
    if not runs and len(places) == 2:
        runs = [(at, at + step) for at, step in product(places[0], (-1, 2)) if at + step in places[1]]
    return sorted({tuple(sorted({have[at][0] for at in run})) for run in runs})


def _parts(tokens: list[str], language: str) -> list[tuple[int, set[str]]]:
    """(token index, the forms that it may inflect) for each part between hyphens."""
    import simplemma

    return [
        # The lemmatiser knows no plural of a made-up word.
        (index, {part, simplemma.lemmatize(part, lang=language).casefold(), part.removesuffix("s") or part})
        for index, token in enumerate(tokens)
        for part in re.findall("[^-]+", token)
    ]
