"""Bytes as text."""

import re

from charset_normalizer import from_bytes

from corpora.documents.paragraphs import Unreadable
from corpora.quoting import harmless

_USUAL = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
_REMEDY = "Save it as UTF-8, or name its encoding with --encoding, such as cp1251 or utf-16-le."


def encoding_of(content: bytes) -> str:
    # At its usual threshold, it would refuse a text for having many dashes or notes of music.
    best = from_bytes(content, cp_isolation=_USUAL, threshold=1, preemptive_behaviour=False).best()
    if best is None:
        raise Unreadable(f"the file is not text in UTF-8, UTF-16 or cp1252. {_REMEDY}")
    return best.encoding


def with_unix_line_ends(text: str) -> str:
    return re.sub(r"\r+\n|\r", "\n", text.removeprefix("\ufeff"))


def decoded(content: bytes, encoding: str = "") -> str:
    """Without an `encoding`, it is detected."""
    try:
        text = content.decode(encoding or encoding_of(content))
    except UnicodeError:
        raise Unreadable(f"the file is not {harmless(encoding.upper())}. {_REMEDY}") from None
    if "\0" in text.rstrip("\0"):
        raise Unreadable(f"this is not text, or is in another encoding. {_REMEDY}")
    return with_unix_line_ends(text.rstrip("\0\x1a"))
