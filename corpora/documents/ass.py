"""The dialogue and signs of an ASS or SSA file, without its comments and drawings."""

import re
import warnings

import pysubs2

from corpora.documents import speech
from corpora.documents.cues import cue, named
from corpora.documents.paragraphs import Paragraph, Unreadable

_DRAWING = re.compile(r"\{[^{}]*\\p[1-9][^{}]*\}[^{]*")
_OVERRIDES = re.compile(r"\{[^{}]*\}")


def _event(row: str, number: int) -> pysubs2.SSAEvent:
    """pysubs2 keeps no line numbers, so it gets one line at a time."""
    try:
        with warnings.catch_warnings(action="ignore"):  # of margins, which say nothing here
            return pysubs2.SSAFile.from_string(row.replace("Marked=", "", 1), "ass")[0]
    except ValueError:
        raise Unreadable(f"the times of line {number} cannot be read. Write them as 0:01:02.50.") from None


def read(text: str) -> list[Paragraph]:
    cues = []
    for number, row in enumerate(text.split("\n"), 1):
        if row.lstrip().startswith("Dialogue:"):
            event = _event(row, number)
            said = _OVERRIDES.sub("", _DRAWING.sub("", event.text)).replace("\\h", " ")
            rows = re.split(r"\\[Nn]", named(event.name) + said)
            cues.append(cue(event.start, event.end, [(number, row) for row in rows]))
    # Editors often keep a file's lines by style, and players show them by time.
    return speech.paragraphs(sorted(cues, key=lambda one: one.start))
