"""An answer that is given as words, as a Location. It sees the text's tokens, and never the gold."""

from collections.abc import Sequence

from corpora.alignment import answered
from locators.interface import Location


def location_of(tokens: Sequence[str], phrases: Sequence[str], language: str = "") -> Location:
    """Each phrase is marked where it last occurs, as in a corpus file. If one is absent, the answer is wrong.

    >>> location_of(["Bees", "buzz", ",", "and", "I", "buzz", "off"], ["'Buzz'"]).marked
    (5,)
    >>> location_of(["Bees", "buzz"], ["hum"]).not_in_text
    True
    """
    found = answered(tokens, phrases, language)
    marked = set(found or ())
    return Location([float(i in marked) for i in range(len(tokens))], list(marked), not_in_text=found is None)
