"""Bytes as text."""

import re

from charset_normalizer import from_bytes

from corpora.documents.paragraphs import Unreadable
from corpora.quoting import harmless

_USUAL = ["utf_8", "utf_16", "cp1252"]
# Any bytes can pass for these. But a true one has zero bytes, in its spaces at least.
_UNMARKED = ["utf_16_le", "utf_16_be"]
_MOST_ZEROS = 0.05
# A stray zero, and the colours of a transcript that was saved from a terminal.
_NOT_TEXT = re.compile(r"\x00|\x1b\[[\d;]*m")
_REMEDY = "Save it as UTF-8, or name its encoding with --encoding, such as cp1251 or utf-16-le."


def encoding_of(content: bytes) -> str:
    encodings = _USUAL + _UNMARKED if b"\0" in content else _USUAL
    # At its usual threshold, it would refuse a text for having many dashes or notes of music.
    fitting = from_bytes(content, cp_isolation=encodings, threshold=1, preemptive_behaviour=False)
    # Other text is hardly ever valid UTF-8 by chance, though a rare sign may make cp1252 look tidier.
    best = max(fitting, key=lambda one: one.encoding == "utf_8" and one.multi_byte_usage > 0, default=None)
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
    text = text.rstrip("\0\x1a")
    if text.count("\0") > _MOST_ZEROS * len(text):
        raise Unreadable(f"this is not text, or is in another encoding. {_REMEDY}")
    return with_unix_line_ends(_NOT_TEXT.sub("", text))
