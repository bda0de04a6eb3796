"""Columns that say whether a text has a pun, and not where."""

import re
from collections.abc import Iterable

from corpora.files import columns
from corpora.files.marks import is_empty

_YES = re.compile(r"1|1[.,]0+|true|t|yes|y|sim|verdadeiro|label_1|pun|(has|is)[-_ ]?pun")
_NO = re.compile(r"0|0[.,]0+|false|f|no|n|não|falso|label_0")
_NO_PUN = re.compile(r"no[nt]?[-_ ]?(a[-_ ])?pun")
_NAME = re.compile(
    r"(?<![a-z])((is|has|contains)_?(it_)?(a_)?(pun|wordplay)|pun_(label|present|flag)|detected)\??$|^pun\?$"
)


def _word(cell: object) -> str:
    """Language models end a one-word answer with a full stop."""
    return str(cell).strip().lower().removesuffix(".")


def verdict(cell: object) -> bool | None:
    """None for anything but a yes or a no.

    >>> verdict(" Yes."), verdict(0), verdict("non-pun"), verdict("whine")
    (True, False, False, None)
    """
    word = _word(cell)
    if _YES.fullmatch(word):
        return True
    return False if _NO.fullmatch(word) or _NO_PUN.fullmatch(word) else None


def says_no_pun(cell: object) -> bool:
    """In so many words."""
    return isinstance(cell, str) and bool(_NO_PUN.fullmatch(_word(cell)))


def is_named(name: str) -> bool:
    """Such as `is_pun`."""
    return bool(_NAME.search(columns.plain(name))) and not name.startswith("given_")


def are_both(cells: Iterable[object]) -> bool:
    """Whether a column has yes and no, and nothing else."""
    return {verdict(cell) for cell in cells if verdict(cell) is not None or not is_empty(cell)} == {
        True,
        False,
    }
