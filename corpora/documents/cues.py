"""What every format of subtitles is read into."""

from dataclasses import dataclass

from pysubs2.time import ms_to_times

from corpora.documents.paragraphs import TextLine, tidied


@dataclass(slots=True)
class Cue:
    """Its times are in milliseconds. A line whose speaker the format names starts with `[NAME]:`."""

    start: int
    end: int
    lines: list[TextLine]


def cue(start: int, end: int, rows: list[tuple[int, str]]) -> Cue:
    """`rows` has the number and the text of each line."""
    time = "{:02}:{:02}:{:02}".format(*ms_to_times(max(start, 0)))
    lines = (TextLine(tidied(text), number, time) for number, text in rows)
    return Cue(start, end, [line for line in lines if line.text])


def named(speaker: str) -> str:
    """The start of a line that this speaker says."""
    name = "".join(character for character in speaker if character not in "[]()").strip()[:40]
    return f"[{name}]: " if name else ""
