"""Table 1 and Section 4: the points that each feature gives to the word x."""

from operator import lt

from locators.lexicon.npmi import UNSEEN
from locators.lexicon.rarity import idf
from locators.vechtomova.reading import Candidate, TextView


def f1(x: Candidate, text: TextView) -> int:
    """f1: the number of content words with a lower NPMI with x than with a word that sounds like it."""
    return sum(map(lt, x.with_hyphen_rule(), x.with_homophone_maximum())) if x.alike else 0


def f2(x: Candidate, text: TextView) -> int:
    """f2: the number of content words with a lower NPMI with x than with its part after the hyphen."""
    return sum(map(lt, x.itself, x.tail)) if x.tail else 0


def f3(x: Candidate, text: TextView) -> int:
    """f3: 1 if x has zero frequency."""
    return int(x.zipf == 0)


def f4(x: Candidate, text: TextView) -> int:
    """f4: 1 if another word sounds like x."""
    return int(bool(x.alike))


def f5(x: Candidate, text: TextView) -> int:
    """f5: the number of content words y with NPMI(x, y) > m."""
    return sum([value > text.m for value in x.with_homophone_maximum()])


def f6(x: Candidate, text: TextView) -> int:
    """f6: 1 in the third quarter of the text, 2 in the fourth."""
    return (x.place > 0.5) + (x.place > 0.75)


def f7(x: Candidate, text: TextView) -> int:
    """f7, as corrected in Section 4: 1 in the last of several sentences."""
    return int(x.index > text.last_sentence)


def f8(x: Candidate, text: TextView) -> int:
    """f8: 1 after the earliest comma."""
    return int(x.index > text.comma)


def f9(x: Candidate, text: TextView) -> int:
    """f9: 1 after the earliest "then"."""
    return int(x.index > text.then)


def f10(x: Candidate, text: TextView) -> int:
    """f10: 1 after the earliest "but"."""
    return int(x.index > text.but)


def f11(x: Candidate, text: TextView) -> int:
    """f11: 1 if x has the highest IDF in the second half."""
    return int(x.zipf == text.lowest_zipf)


def f12(x: Candidate, text: TextView) -> int:
    """f12: 1 if x is closest to y, a word that sounds like x is closest to z, and NPMI(z, y) < t."""
    y = _closest(x, x.with_hyphen_rule()) if x.alike else None
    if y is None:
        return 0
    closest = {_closest(x, row) for row in x.alike}
    return int(any(z and z != y and text.table.between(z, y) < text.settings.t for z in closest))


def f13(x: Candidate, text: TextView) -> int:
    """f13: 1 if the IDF of x is above i."""
    return int(idf(x.zipf) > text.settings.i)


def _closest(x: Candidate, row: list[float]) -> str | None:
    """The other content word with the highest NPMI, if the table has any of the pairs."""
    highest = max(row, default=UNSEEN)
    return x.others[row.index(highest)] if highest > UNSEEN else None
