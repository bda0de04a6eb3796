"""What is said in an SRT or WebVTT file. A sentence may run over several cues."""

import html
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import pysubs2
from pysubs2.formats.subrip import SubripFormat
from pysubs2.formats.webvtt import WebVTTFormat
from pysubs2.time import ms_to_times

from corpora.documents.paragraphs import STOP_AT_END, Paragraph, TextLine, blanked, tidied
from corpora.files.file import UserFile

TIMING = re.compile(r"(?m)^[ \t]*\d+:\d[\d:.,]*[ \t]*--?>[ \t]*\d+:\d")
_FORMATS: dict[str, type[SubripFormat]] = {"srt": SubripFormat, "vtt": WebVTTFormat}
# Such as [DOOR SLAMS] or (laughs).
_SOUND = re.compile(r"\[[^\[\]]*\]|\([^()]*\)")
_VOICE, _WORD_TIME = re.compile(r"<v[ .][^<>\n]*>"), re.compile(r"<\d[\d:.]+>")
_NAME = r"[A-Z][A-Z .'\d]{0,20}:(?!\S)"
_NEW_SPEAKER = re.compile(rf"(?:(?:[-–—♪♫]|>>) *)+(?:{_NAME})?|{_NAME}")
_TRAILING_OFF = ("...", "…")
# After a longer silence, in milliseconds, a sentence is over. A question may wait longer for its answer.
_LONGEST_PAUSE, _LONGEST_WAIT = 3_000, 10_000
_STOPS_IF_PUNCTUATED = 0.2
_MOST_UNPUNCTUATED_LINES = 4


class _Spoken(NamedTuple):
    """`pause` is the silence before it, or None within a cue."""

    line: TextLine
    is_new_speaker: bool
    pause: int | None


def _timed_rows(file: UserFile, rows: Sequence[str], form: str) -> list[int]:
    """pysubs2 would take times that it cannot read for speech of the cue before."""
    timed = [index for index, row in enumerate(rows) if TIMING.match(row)]
    for index in timed:
        if len(_FORMATS[form].TIMESTAMP.findall(rows[index])) != 2:
            example = "00:01:02.500 --> 00:01:04.000" if form == "vtt" else "00:01:02,500 --> 00:01:04,000"
            raise file.error(f"the times cannot be read. Write them as {example}.", index + 1)
    if not timed and any(row.strip() and not row.startswith("WEBVTT") for row in rows):
        raise file.error("it has no subtitles with times. If it is plain text, name it .txt.")
    return timed


def _cues(file: UserFile, text: str) -> Iterator[tuple[int, pysubs2.SSAEvent]]:
    """Each with the number of its first line of text. pysubs2 keeps no numbers, so it gets one at a time."""
    rows = text.split("\n")
    form = "vtt" if text.lstrip().startswith("WEBVTT") or file.path.suffix.lower() == ".vtt" else "srt"
    for start, end in pairwise([*_timed_rows(file, rows, form), len(rows)]):
        body = "\n".join(rows[start + 1 : end])
        if form == "vtt":  # after a blank line come notes, and the next cue's name
            body = f"\n{body}".partition("\n\n")[0][1:]
        body = _VOICE.sub("- ", _WORD_TIME.sub("", body)).replace("\\N", " ")
        blank_rows = body.count("\n", 0, len(body) - len(body.lstrip()))
        yield start + blank_rows + 2, pysubs2.SSAFile.from_string(f"{rows[start]}\n{body}", form)[0]


def _spoken(file: UserFile, text: str) -> Iterator[_Spoken]:
    last_end, last_said = 0, ""
    for first, cue in _cues(file, text):
        time = "{:02}:{:02}:{:02}".format(*ms_to_times(cue.start))
        pause: int | None = max(cue.start - last_end, 0)
        for number, shown in enumerate(blanked(_SOUND, cue.plaintext).split("\n"), first):
            said = tidied(html.unescape(shown))
            speaker = _NEW_SPEAKER.match(said)
            said = said[speaker.end() if speaker else 0 :].strip(" ♪♫")
            if not said:
                continue
            # Captions that scroll show each line again in the next cue.
            if said != last_said or pause != 0:
                yield _Spoken(TextLine(said, number, time), bool(speaker), pause)
                pause = None
            last_end, last_said = cue.end, said


def _goes_on(lines: list[TextLine], spoken: _Spoken, is_punctuated: bool) -> bool:
    before, said = lines[-1].text, spoken.line.text
    is_lower = said.lstrip(".… ")[:1].islower()
    is_unfinished = before.endswith(",") or (is_lower and not STOP_AT_END.search(before))
    if spoken.is_new_speaker and not is_unfinished:
        return False
    if spoken.pause is None:
        return True
    if before.endswith(_TRAILING_OFF):
        return spoken.pause <= _LONGEST_WAIT and (is_lower or said.startswith(_TRAILING_OFF))
    if is_lower and is_punctuated:
        return spoken.pause <= _LONGEST_WAIT
    if spoken.pause > _LONGEST_PAUSE:
        return False
    return is_punctuated or (len(lines) < _MOST_UNPUNCTUATED_LINES and is_unfinished)


def read(file: UserFile, text: str) -> Iterator[Paragraph]:
    speech = list(_spoken(file, text))
    stops = sum(bool(STOP_AT_END.search(spoken.line.text)) for spoken in speech)
    is_punctuated = stops >= _STOPS_IF_PUNCTUATED * len(speech)
    lines: list[TextLine] = []
    may_answer = False
    for spoken in speech:
        if lines and not _goes_on(lines, spoken, is_punctuated):
            yield Paragraph(lines, may_answer=may_answer)
            lines, may_answer = [], (spoken.pause or 0) <= _LONGEST_WAIT
        line = spoken.line
        if lines and lines[-1].text.endswith(_TRAILING_OFF):
            # Dots on both sides of a break only say that the sentence goes on.
            line = line._replace(text=line.text.lstrip(".… ") or line.text)
        lines.append(line)
    if lines:
        yield Paragraph(lines, may_answer=may_answer)
