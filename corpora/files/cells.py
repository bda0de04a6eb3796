"""What one cell holds: a list that is spelt out, or labels."""

import ast
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from corpora.files.file import BadRow
from corpora.quoting import quoted
from corpora.tokens import composed

_ITEM = re.compile(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|[^\s,'"\[\]]++""")
# With commas as Python writes a list, or without as NumPy does.
_FLAT_LIST = re.compile(rf"\[\s*+(?:(?:{_ITEM.pattern})[\s,]*+)*+\]")
_NUMPY_SCALAR = re.compile(r"\bnp\.\w+\(([^()]*)\)")
_PLAIN_LABEL = re.compile(r"0|0\.0|false|o|label_0|-100|-100\.0|no[nt]?[-_ ]?pun")
_PUN_LABEL = re.compile(r"1|1\.0|true|label_1|[pbieslu]")
# As R, pandas and spreadsheets write it. In lower case, "nan" and "none" are words.
_MISSING = ("", "-", "NA", "NaN", "NULL", "None", "N/A", "#N/A", "<NA>")
_KIND = "(?:homographic|heterographic|homophonic)"
_PUN_NAME = re.compile(
    rf"(?:[bieslu][-_])?(?:{_KIND}|(?:{_KIND}[-_ ])?(?:puns?|word[-_ ]?play)"
    rf"(?:[-_ ]?(?:word|location|{_KIND}))?)"
)


def decoded(cell: Any) -> Any:
    """The list or object that a string spells as JSON, Python or NumPy, or else the cell.

    >>> decoded("['a' 'b']"), decoded("[(0, 3)]"), decoded("[sic] it")
    (['a', 'b'], [(0, 3)], '[sic] it')
    """
    if not (isinstance(cell, str) and cell.lstrip().startswith(("[", "{"))):
        return cell
    text = _NUMPY_SCALAR.sub(r"\1", cell.strip())
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        if not re.match(r"\[\s*[({]", text) and _FLAT_LIST.fullmatch(text):
            return [ast.literal_eval(item) if item[0] in "'\"" else item for item in _ITEM.findall(text)]
        if isinstance(value := ast.literal_eval(text), list | dict):
            return value
    return cell


def alternatives(cell: object) -> list[str]:
    """The words in a cell of `sounds_like`, which holds one, or a list.

    >>> alternatives(" wine"), alternatives("['sew', None, 'sow']"), alternatives("NA")
    (['wine'], ['sew', 'sow'], [])
    """
    values = value if isinstance(value := decoded(cell), list) else [value]
    words = (composed(str(word)).strip() for word in values if word is not None and word == word)
    return [word for word in words if word not in _MISSING]


def is_strings(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def names_pun(label: object) -> bool:
    """Such as PUN, B-PUN or pun_word."""
    return bool(_PUN_NAME.fullmatch(str(label).strip().lower()))


@lru_cache(maxsize=1024)
def _meaning(label: str) -> bool | None:
    label = label.strip().lower()
    return (
        False
        if _PLAIN_LABEL.fullmatch(label)
        else bool(_PUN_LABEL.fullmatch(label) or names_pun(label)) or None
    )


def is_label(value: object) -> bool:
    return _meaning(str(value)) is not None


def is_ignored(label: object) -> bool:
    """Hugging Face's recipes give -100 to a subword that no loss counts."""
    return str(label).startswith("-100")


def marks_pun(label: object, line: int = 0) -> bool:
    if (meaning := _meaning(str(label))) is None:
        raise BadRow(
            f"{quoted(label)} is not a label. Use 0 and 1, or names for the classes: O, B-PUN and I-PUN.",
            line,
        )
    return meaning


def labelled(labels: Sequence[object], is_gold: bool = True) -> list[int]:
    """The indices of the pun. Class 2 is I-PUN, so in gold labels it must follow a pun's token."""
    indices: list[int] = []
    is_inside = False
    for index, label in enumerate(labels):
        if ((is_inside or not is_gold) and str(label).lower() in ("2", "2.0", "label_2")) or marks_pun(label):
            indices.append(index)
        is_inside = indices[-1:] == [index] or (is_inside and is_ignored(label))
    return indices
