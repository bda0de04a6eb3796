"""From a pun given as words to the tokens that it stands for."""

import re
from collections.abc import Sequence
from itertools import product

import regex

from corpora.tokens import UNSPACED, composed, tokenize

Span = tuple[int, ...]

_LIKE_SIGNS = str.maketrans("’ʼ\u2010", "''-")
_LIKE_QUOTES = str.maketrans("‘`“”„«»「」", "''" + '"' * 7)
# French and Italian join these to the next word, which is no less a whole word for that.
_ELISION = re.compile(r"(?:[cdjlmnst]|\w{0,6}qu|un|\w{1,3}ll)'(?=[aeiouyhàâéèêëîïôùûœæ])")
# What no tokenizer cuts: a sign, a Chinese or Japanese letter, or a run of other letters up to any "n't".
_ATOM = regex.compile(rf"(?:(?!n't)[[\p{{L}}\p{{N}}\p{{M}}]--{UNSPACED}])+|\S", regex.V1)
# Keeps the search linear in the text.
_MOST_ATOMS = 200
# In Turkish and Azerbaijani, I is the capital of ı, and İ of i.
_DOTLESS = str.maketrans("Iİ", "ıi")
_UNACCENTED = str.maketrans("άέήίόύώϊϋΐΰΆΈΉΊΌΎΏΪΫ", "αεηιουωιυιυΑΕΗΙΟΥΩΙΥ")
_NO_PUN_SIGNS = {"", "-", "--", "–", "—", "_", "\\N", "<NA>", "#N/A", "N/A"}
_NO_PUN_WORDS = {"n/a", "na", "nan", "no pun", "none", "null"}


def means_no_pun(tokens: Sequence[str], words: str) -> bool:
    """Nothing, or a usual stand-in for it that the text does not hold. R's NA is not the Portuguese "na"."""
    words = words.strip()
    if words in ("NA", "NULL", "NaN"):
        return words not in tokens
    return words in _NO_PUN_SIGNS or (words.lower() in _NO_PUN_WORDS and not align(tokens, words))


def answered(tokens: Sequence[str], phrases: Sequence[str], language: str = "") -> list[int] | None:
    """The tokens that a system's words mark, each at its last place. None if one is not in the text."""
    given = [words for words in phrases if not means_no_pun(tokens, words)]
    # A list may be one phrase, word by word.
    together = align(tokens, " ".join(given), language=language) if len(given) > 1 else []
    places = [together] if together else [align(tokens, words, language=language) for words in given]
    return sorted({index for found in places for index in found[-1]}) if all(places) else None


def align(tokens: Sequence[str], words: str, *, language: str = "", lemmas: str | None = None) -> list[Span]:
    """The token indices of each place where `words` stand, in the order of the text.

    Case, by the rules of the `language`, and the punctuation around the words do not matter. Only the first
    rule that finds a place counts:

    1. Whole tokens. The first may have an elision before it, as `avocat` in `l'avocat`.
    2. Whole tokens that were cut otherwise, as `don't` in `do n't`, or Chinese in its characters.
    3. Pieces of tokens, as `purr` in `purr-fect`, or a character in a Chinese word.

    `lemmas`, a language code, adds two looser rules:

    4. Any inflection, with hyphens read as spaces.
    5. The same for two words that are swapped, or parted by one other.

    >>> align(["Bees", "buzz", ",", "and", "I", "buzz", "off"], "Buzz!")
    [(1,), (5,)]
    >>> align(["The", "pilot", "took", "it", "off"], "take off", lemmas="en")
    [(2, 4)]
    """
    if language in ("tr", "az"):
        *dotless, sought = (composed(token).translate(_DOTLESS) for token in (*tokens, words))
        if places := align(dotless, sought):
            return places
    text = list(map(_folded, tokens))
    typed = [_folded(token) for token, _, _ in tokenize(words, by_character=False)]
    # Quotes or a full stop copied along with the pun are no part of it, unless a token has them too.
    lettered = [index for index, word in enumerate(typed) if any(map(str.isalnum, word))]
    wanted = typed[lettered[0] : lettered[-1] + 1] if lettered else typed
    if not wanted:
        return []
    if len(typed) > 1 and (places := _whole(text, [_folded(words.strip())])):
        return places
    if places := _whole(text, wanted):
        return places
    whole, pieces = _by_atoms(text, wanted) if lettered else ([], [])
    places = whole or _piece(text, wanted) or pieces or _in_greek_capitals(tokens, words)
    return places or (_loose(text, wanted, lemmas) if lemmas else [])


def _in_greek_capitals(tokens: Sequence[str], words: str) -> list[Span]:
    """They drop the accent, so ΨΩΜΙ is ψωμί. In lower case, it tells words apart."""
    *bare, sought = (composed(token).translate(_UNACCENTED) for token in (*tokens, words))
    if [*bare, sought] == list(map(composed, (*tokens, words))):
        return []
    return [
        place
        for place in align(bare, sought)
        if words.isupper() or all(tokens[i] == tokens[i].upper() for i in place)
    ]


def _folded(token: str) -> str:
    return composed(token, "NFKC").casefold().translate(_LIKE_SIGNS)


def _whole(text: list[str], wanted: list[str]) -> list[Span]:
    first, rest = wanted[0], wanted[1:]
    starts = (i for i, word in enumerate(text) if word == first or ("'" in word and _unelided(word) == first))
    return [tuple(range(i, i + len(wanted))) for i in starts if text[i + 1 : i + len(wanted)] == rest]


def _unelided(word: str) -> str:
    return word[elision.end() :] if (elision := _ELISION.match(word)) else word


def _atoms(tokens: list[str]) -> list[tuple[int, str]]:
    return [
        (i, atom) for i, token in enumerate(tokens) for atom in _ATOM.findall(token.translate(_LIKE_QUOTES))
    ]


def _by_atoms(text: list[str], wanted: list[str]) -> tuple[list[Span], list[Span]]:
    """The places that are whole tokens, and all places, however the two were cut into tokens."""
    have, sought = _atoms(text), [atom for _, atom in _atoms(wanted)]
    size = len(sought)
    if size > _MOST_ATOMS:
        return [], []
    atoms, owners = [atom for _, atom in have], [-1, *(index for index, _ in have), -1]
    is_whole: dict[Span, bool] = {}
    for at, atom in enumerate(atoms):
        if atom == sought[0] and atoms[at : at + size] == sought:
            before, first, last, after = (owners[at + step] for step in (0, 1, size, size + 1))
            is_whole[tuple(range(first, last + 1))] = before != first and last != after
    return [place for place, whole in is_whole.items() if whole], list(is_whole)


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


def lemma(word: str, language: str) -> str:
    import simplemma

    try:
        return simplemma.lemmatize(word, lang=language).casefold()
    except ValueError:  # it has no dictionary of that language
        return word


def _parts(tokens: list[str], language: str) -> list[tuple[int, set[str]]]:
    """(token index, the forms that it may inflect) for each part between hyphens."""
    return [
        # The lemmatiser knows no plural of a made-up word.
        (index, {part, lemma(part, language), part.removesuffix("s") or part})
        for index, token in enumerate(tokens)
        for part in re.findall("[^-]+", _unelided(token))
    ]
