"""SRT, WebVTT, SBV, and transcripts with times: all are lines of speech under or after a time."""

import html
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from corpora.documents import plain, speech
from corpora.documents.cues import Cue, cue, named
from corpora.documents.paragraphs import Paragraph
from corpora.documents.speakers import NAME

_TIME = r"(?:\d{1,3}[:;])?\d{1,3}[:;]\d\d?(?:[.,:;]\d{1,6})?"
_SECONDS = r"\d{1,5}\.\d{1,3}s"
_SPAN = rf"(?P<start>{_TIME}|{_SECONDS}) *(?:[-–—]+(?: ?>)?|→|,) *(?P<end>{_TIME}|{_SECONDS})"
_TIMING = re.compile(
    rf"[\s\ufeff]*+(?P<bracket>\[)?{_SPAN}(?(bracket)\])(?:\s+[a-zA-Z]+\d?:\S+)*+(?(bracket)|(?!\S))(?P<said>.*)"
)
# A transcript gives only the start, alone, after the speaker's name or in brackets before the words.
_STAMPS = [
    regex.compile(rf"\s*+(?:\[?(?P<name>{NAME})\]?)? *+[\[(]?(?P<start>{_TIME})[\])]?:?\s*$"),
    regex.compile(rf"\s*(?:(?P<name>{NAME}) )?[\[(](?P<start>{_TIME})[\])]:?(?P<said>.*)"),
    regex.compile(
        r"\s*(?P<start>\d\d:\d\d:\d\d(?:[.,]\d+)?)(?: -)?\s"
        r"(?:\s*From (?P<name>[^:]{1,40}?)(?: to [^:]{1,60})?:)?(?P<said>.*)"
    ),
]
# A timetable has these too, but does not start in the first minute.
_BARE_STAMP = regex.compile(r"\s*(?P<start>(?:\d:)?\d\d?:\d\d)(?: -)?\s(?P<said>.*)")
_IN_FIRST_MINUTE = re.compile(r"\s*0?0:\d\d[ \t]+\S")
_NOT_SAID = re.compile(r"\ufeff?(?:WEBVTT|NOTE|STYLE|REGION|X-TIMESTAMP-MAP)(?:$|[ \t=])")
# Before the first time of a song's lyrics, as in [ar:The Loaves].
_SETTING = re.compile(r"(?m)^\[[a-z]+:[^\[\]\n]*\] *$")
_VOICE = re.compile(r"<v(?:\.[\w.-]+)?[ \t]+([^<>]*)>")
# A name, and at most attributes. Other words between < and > are speech.
_TAG = r"(?<!<)< ?/? ?(?:lang [\w-]+|v [^<>]*|[a-zA-Z][\w.#:-]*+(?:[^<>=]*+=[^<>]*+)?) ?/?>"
_MARKUP = re.compile(rf"<rt>[^<>]*|{_TAG}|<\d[\d:.]+>|\{{(?:\\|[a-zA-Z]:)[^{{}}]*\}}")
_LINE_BREAK = re.compile(r"\\[Nn]|(?i:<br ?/?>)|(?=<v[ .])")
_LINES_TO_TELL_FORMAT = 200
_LINES_OF_A_TITLE = 3
_STAMPED_IF_TRANSCRIPT = 0.2


class _Timing(NamedTuple):
    """`said` is what follows the time on its own line."""

    start: int
    end: int | None
    said: str


def _milliseconds(time: str) -> int:
    """
    >>> _milliseconds("01:02.5"), _milliseconds("1:00:02")
    (62500, 3602000)
    """
    fields = re.split(r"[:;.,]", time.removesuffix("s"))
    fraction = fields.pop() if len(fields) > 3 or "." in time or "," in time else "0"
    seconds = 0
    for field in fields:
        seconds = 60 * seconds + int(field)
    return 1000 * seconds + int(fraction.ljust(3, "0")[:3])


def _span(row: str) -> _Timing | None:
    found = _TIMING.match(row)
    if not found:
        return None
    # As in a timetable: 9:00 -> 10:30 Breakfast.
    is_time_of_day = re.fullmatch(r"\d+[:;]\d+", found["start"]) and not found["bracket"]
    if is_time_of_day and (found["said"].strip() or "-->" not in row):
        return None
    return _Timing(_milliseconds(found["start"]), _milliseconds(found["end"]), found["said"])


def _forms_of_stamp(text: str) -> list[regex.Pattern[str]]:
    is_bare = any(map(_IN_FIRST_MINUTE.match, _first_rows(text)[:_LINES_OF_A_TITLE]))
    return [*_STAMPS, _BARE_STAMP] if is_bare else _STAMPS


def _stamp(row: str, forms: Sequence[regex.Pattern[str]]) -> _Timing | None:
    for pattern in forms:
        if found := pattern.match(row):
            parts = found.groupdict("")
            said = named(parts.get("name", "")) + parts.get("said", "")
            return _Timing(_milliseconds(found["start"]), None, said)
    return None


def _first_rows(text: str) -> list[str]:
    return [row for row in text.split("\n", _LINES_TO_TELL_FORMAT)[:_LINES_TO_TELL_FORMAT] if row.strip()]


def looks_timed(text: str) -> bool:
    rows = _first_rows(text)
    spans = sum(bool(_span(row)) for row in rows)
    forms = _forms_of_stamp(text)
    stamps = sum(bool(_stamp(row, forms)) for row in rows)
    least = _STAMPED_IF_TRANSCRIPT * len(rows)
    return text.lstrip().startswith("WEBVTT") or spans >= max(1, least / 2) or stamps >= max(2, least)


def _said(rows: Sequence[str], first: int, is_webvtt: bool, is_last: bool) -> Iterator[tuple[int, str]]:
    """Of the lines between two times, all but notes and the next cue's number or name."""
    filled = [index for index, row in enumerate(rows) if row.strip()]
    if filled and not is_last:
        last = filled[-1]
        is_name = is_webvtt and last == len(rows) - 1 and last > 0 and not rows[last - 1].strip()
        if is_name or rows[last].strip(" \t\ufeff").isdigit():
            rows = rows[:last]
    is_note = False
    for index, row in enumerate(rows):
        if not row.strip():
            is_note = False
        elif (
            is_webvtt
            and _NOT_SAID.match(row)
            and ("WEBVTT" in row or (index and not rows[index - 1].strip()))
        ):
            is_note = True
        elif not is_note:
            yield first + index, row


def _cue(timing: _Timing, end: int, rows: Sequence[tuple[int, str]]) -> Cue:
    shown = []
    for number, row in rows:
        for part in _LINE_BREAK.split(row):
            part = _MARKUP.sub("", _VOICE.sub(lambda voice: named(voice[1]), part))
            shown.append((number, html.unescape(part.replace("\\h", " "))))
    return cue(timing.start, end, shown)


def read(text: str) -> list[Paragraph]:
    """Text before the first time is read as plain text. So is a file without times."""
    rows = text.split("\n")
    is_webvtt = text.lstrip().startswith("WEBVTT")
    timings = [(index, timing) for index, row in enumerate(rows) if (timing := _span(row))]
    if not timings:
        forms = _forms_of_stamp(text)
        timings = [(index, timing) for index, row in enumerate(rows) if (timing := _stamp(row, forms))]
    cues = []
    for place, (index, timing) in enumerate(timings, 1):
        end, after = timings[place] if place < len(timings) else (len(rows), None)
        below = _said(rows[index + 1 : end], index + 2, is_webvtt, is_last=after is None)
        until = (after or timing).start if timing.end is None else timing.end
        cues.append(_cue(timing, until, [(index + 1, timing.said), *below]))
    opening = [] if is_webvtt else rows[: timings[0][0] if timings else None]
    del rows
    return plain.read(_SETTING.sub("", "\n".join(opening))) + speech.paragraphs(cues)
