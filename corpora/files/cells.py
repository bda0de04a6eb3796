"""What one cell holds: a list that is spelt out."""

import ast
import json
import re
from contextlib import suppress
from typing import Any

from corpora.tokens import composed

_ITEM = re.compile(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|[^\s,'"\[\]]++""")
# With commas as Python writes a list, or without as NumPy does.
_FLAT_LIST = re.compile(rf"\[\s*+(?:(?:{_ITEM.pattern})[\s,]*+)*+\]")
_NUMPY_SCALAR = re.compile(r"\bnp\.\w+\(([^()]*)\)")
# As R, pandas and spreadsheets write it. In lower case, "nan" and "none" are words.
_MISSING = ("", "-", "NA", "NaN", "NULL", "None", "N/A", "#N/A", "<NA>")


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
