"""Who speaks each line of a cue, by its dash, its arrows or its name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import regex

from corpora.documents import signs, speakers
from corpora.documents.cues import Cue, named
from corpora.documents.paragraphs import TextLine

_MARKS = re.compile(r"(?:(?:[-–—♪♫♬¶]|#(?= )|>>+) *)*")
_MUSIC_AT_END = re.compile(r"(?:[ ♪♫♬¶]| #){1,9}$")
_BEFORE_ANOTHER_TURN = regex.compile(
    rf" (?=>>)|(?<=[.!?…][\"”]?)(?<!\b(?:{speakers.TITLE}|\p{{Lu}}\.)) "
    r"(?=- ?\p{Lu}|\p{Lu}{2}[\p{Lu}\d #.]{0,20}: |\[[^\[\]]{1,40}\]: )"
)
_NAME_ALONE = regex.compile(speakers.NAME)
_LEADING_SOUND = re.compile(r"(?:\[[^\[\]]*\]|\([^()]*\)) +(?!:)")
# A meeting shows whatever name its guests typed.
_ANY_LABEL = regex.compile(r"(?P<name>[^\s:][^:]{0,40})(?P<manner>):(?: +|$)")
_SPACE_BEFORE_STOP = re.compile(r"(?<! ) {2,}+(?=[,.;:!?])")
_LABELLED_IF_MEETING = 0.6


class Said(NamedTuple):
    """`speaker` is None where nothing says that the speaker changes, and empty for one without a name."""

    line: TextLine
    speaker: str | None


@dataclass(slots=True)
class Caption:
    """A cue's speech. `asides` are its sentences in brackets. `goes_on` says that it only extends a line."""

    start: int
    end: int
    said: list[Said]
    asides: list[list[TextLine]]
    goes_on: bool = False


def _marked(cue: Cue) -> Iterator[Said]:
    for line in cue.lines:
        for text in _BEFORE_ANOTHER_TURN.split(line.text):
            marks = _MARKS.match(text)
            size = marks.end() if marks else 0
            sound = _LEADING_SOUND.match(text, size)
            if sound and speakers.label(text[sound.end() :]):
                size = sound.end()
            yield Said(line._replace(text=text[size:]), "" if size else None)


def _label(text: str) -> regex.Match[str] | None:
    return speakers.label(text) or _ANY_LABEL.match(text)


def _stands_out(label: regex.Match[str], speech: str, follows_mark: bool) -> bool:
    """Whether it is a name by its look alone. In captions that are all capitals, those say little."""
    name = label["name"]
    if label["manner"] or follows_mark or re.search(r"\d", name):
        return True
    return name.isupper() and (not speech.isupper() or not re.fullmatch(r"\w+(?: \w+)+", name))


def _cast(cues: Sequence[Cue]) -> set[str]:
    """The names among the words before a colon. In doubt they are none, and are read with their sentence."""
    first_words = defaultdict[str, set[str]](set)
    sure = set()
    earlier = "."
    # The words before a colon in each cue's first line.
    openers = []
    for cue in cues:
        for index, said in enumerate(_marked(cue)):
            follows_stop = signs.ends_sentence(earlier) or earlier.endswith(("]", ")", "♪"))
            earlier = said.line.text
            if not (label := _label(said.line.text)):
                continue
            name = label["name"]
            rest = said.line.text[label.end() :]
            if index == 0:
                openers.append(name)
            # By different words, since a caption may be shown several times.
            first_words[name].add(rest.partition(" ")[0])
            if label.re is _ANY_LABEL:
                continue
            starts_sentence = follows_stop and rest[:1].isupper() and not rest.isupper()
            if starts_sentence or len(first_words[name]) > 1 or _stands_out(label, rest, said.speaker == ""):
                sure.add(name)
    regulars = {name for name in openers if len(first_words[name]) > 1 and speakers.is_name(name)}
    if regulars and len(openers) >= _LABELLED_IF_MEETING * len(cues):
        sure |= set(openers) if len(openers) == len(cues) else regulars
    return sure


def _name_above(cue: Cue) -> str:
    if len(cue.lines) < 2 or cue.lines[1].text.isupper() or not _NAME_ALONE.fullmatch(cue.lines[0].text):
        return ""
    return cue.lines[0].text


def _with_colons(cues: Sequence[Cue]) -> Sequence[Cue]:
    """Some transcripts put the bare name on each cue's first line."""
    names = list(map(_name_above, cues))
    speeches = {
        (name, cue.lines[1].text.partition(" ")[0]) for name, cue in zip(names, cues, strict=True) if name
    }
    if len(speeches) < _LABELLED_IF_MEETING * len(cues) or len(speeches) == len(set(names) - {""}):
        return cues
    return [
        replace(cue, lines=[cue.lines[0]._replace(text=named(name).strip()), *cue.lines[1:]]) if name else cue
        for name, cue in zip(names, cues, strict=True)
    ]


def _without_names(turns: Iterable[Said], cast: set[str]) -> Iterator[Said]:
    for line, speaker in turns:
        # A format may name the speaker, and the line itself may do so again.
        for _ in range(2):
            if (label := _label(line.text)) and label["name"] in cast:
                speaker = label["name"]
                line = line.part(label.end())
        yield Said(line, speaker)


def _caption(cue: Cue, cast: set[str]) -> Caption:
    turns = list(_without_names(_marked(cue), cast))
    lines, asides = speakers.without_directions([turn.line for turn in turns])
    said = []
    speaker = None
    for line, turn in zip(lines, turns, strict=True):
        text = " ".join(_SPACE_BEFORE_STOP.sub("", line.text).split())
        marks = _MARKS.match(text)
        size = marks.end() if marks else 0
        # A name on a line of its own is that of the next line's speaker.
        if turn.speaker or (speaker is None and (size or turn.speaker == "")):
            speaker = turn.speaker or ""
        text = _MUSIC_AT_END.sub("", text[size:])
        if any(map(str.isalnum, text)):
            said.append(Said(line._replace(text=text, column=0), speaker))
            speaker = None
    return Caption(cue.start, cue.end, said, asides)


def captions(cues: Sequence[Cue]) -> list[Caption]:
    """Without names, sounds, and the cues that have nothing else."""
    cues = _with_colons(cues)
    cast = _cast(cues)
    found = []
    follows_song = False
    for cue in cues:
        caption = _caption(cue, cast)
        if caption.said:
            if follows_song and caption.said[0].speaker is None:
                caption.said[0] = caption.said[0]._replace(speaker="")
            follows_song = bool(_MUSIC_AT_END.search(cue.lines[-1].text))
        if caption.said or caption.asides:
            found.append(caption)
    return found
