"""What stands in the pun's column for "none", though some of it may be a word of the text."""

from collections.abc import Sequence

from corpora.alignment import align
from corpora.user.source import Source

_SIGNS = {"", "-", "--", "–", "—", "_", "\\N", "<NA>", "#N/A", "N/A"}
# As R, SQL and pandas write it. In another case it is a word, as the Portuguese "na".
_MARKERS = {"NA", "NULL", "NaN"}
_WORDS = {"none", "null", "nan", "n/a"}


def is_marker(value: object) -> bool:
    """Whether it could stand for "none"."""
    if isinstance(value, str):
        return value.strip() in _SIGNS or value.strip() in _MARKERS or value.strip().lower() in _WORDS
    return value is None or value != value


def is_missing(source: Source, line: int, tokens: Sequence[str], pun: str, in_capitals: bool) -> bool:
    """`in_capitals` says that the file's other puns are, so that its NA may be any "na"."""
    pun = pun.strip()
    if not is_marker(pun):
        return False
    if pun in _SIGNS or not align(tokens, pun):
        return True
    if pun in _MARKERS and pun not in tokens and not in_capitals:
        source.doubt(
            line, f"the pun {pun} is read as none. If it is the text's word, spell it as the text does."
        )
        return True
    if pun in _MARKERS or pun == "None":
        source.doubt(line, f"the pun {pun} is read as the text's word. For no pun, leave it empty.")
    return False
