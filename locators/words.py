"""An answer that is given as words, as a Location. It sees the text's tokens, and never the gold."""

from collections.abc import Sequence

from corpora.alignment import align
from locators.interface import Location

_FOR_NO_PUN = {"", "-", "n/a", "na", "nan", "no pun", "none", "null"}


def means_no_pun(tokens: Sequence[str], words: str) -> bool:
    """An empty answer, or a usual stand-in for one that the text does not hold. R's NA is not "na"."""
    words = words.strip()
    if words in ("NA", "-"):
        return words == "-" or words not in tokens
    return words.lower() in _FOR_NO_PUN and not align(tokens, words)


def location_of(tokens: Sequence[str], phrases: Sequence[str]) -> Location:
    """Each phrase is marked where it last occurs, as in a corpus file. If one is absent, the answer is wrong.

    >>> location_of(["Bees", "buzz", ",", "and", "I", "buzz", "off"], ["'Buzz'"]).marked
    (5,)
    >>> location_of(["Bees", "buzz"], ["hum"]).not_in_text
    True
    """
    given = [words for words in phrases if not means_no_pun(tokens, words)]
    # A list may be one phrase, word by word.
    together = align(tokens, " ".join(given)) if len(given) > 1 else []
    places = [together] if together else [align(tokens, words) for words in given]
    absent = not all(places)
    marked = set() if absent else {index for found in places for index in found[-1]}
    return Location([float(i in marked) for i in range(len(tokens))], list(marked), not_in_text=absent)
