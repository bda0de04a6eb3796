"""A play, a screenplay or an interview: the speakers' names and the directions are no part of a sentence."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from corpora.documents import signs, speakers
from corpora.documents.paragraphs import Block, Kind, TextLine
from corpora.documents.speakers import MANNER, NAME

_COLON = "colon"
_ALONE = "alone"
# The ways to set off a name, besides a colon. A document keeps to its own.
_FORMS = {
    "dash": regex.compile(rf"(?P<name>{NAME}){MANNER}\.? ?(?:[—–]|--| -) *(?=[^\p{{Ll}} ])"),
    # A direction may take the place of the stop.
    "stop": regex.compile(rf"(?P<name>{NAME}){MANNER}(?:\.$|(?:\.|(?<=[\])])) +(?!\p{{Ll}}))"),
    "nickname": regex.compile(r"(?P<name>[\p{Ll}@][\w.-]{1,24}): +"),
    _ALONE: regex.compile(rf"(?P<name>{NAME}){MANNER}$"),
    "space": regex.compile(
        rf"(?P<name>\p{{Lu}}{{2,}}(?: \p{{Lu}}{{2,}})?){MANNER} +(?=\p{{Lu}}[\p{{Ll}} '’])"
    ),
}
# As in "Old man:", but not in "Tom said:".
_ROLE = regex.compile(
    rf"(?P<name>\p{{Lu}}[\w'’-]*+(?: [\w'’#-]++){{1,3}})(?<!said|says|ed|is|was|disse|diz|ou|[ei]u){MANNER}"
    r": +(?!\p{Ll})"
)
_ENTRANCE = re.compile(
    r"(?:Enter|Re-enter|Exit|Exeunt|Entram?|Sai|Saem)\b|(?:INT|EXT)\.|(?:CUT|FADE) [A-Z]+[:.]|\[[^\]]*$"
)
_KIND_OF_NOTE = re.compile(r"\[(?:(?:Illustration|Sidenote|Footnote(?: \w{1,3})?):)?")
_TALK = re.compile(r"\?|\b(?:I|(?i:you|we|eu|você|tu))\b")
_PIECE = re.compile(r"\S+(?: \S+)*")
# Among this few speeches, nobody need speak twice.
_FEW_SPEECHES = 5
_LABELLED_IF_PLAY = 0.3

_Cast = dict[tuple[str, bool], Counter[str]]


class _Label(NamedTuple):
    form: str
    name: str
    end: int


def _label(text: str) -> _Label | None:
    if (found := speakers.label(text)) and not text[0].islower():
        return _Label(_COLON, found["name"], found.end())
    if (found := _ROLE.match(text)) and speakers.is_name(found["name"]):
        return _Label(_COLON, found["name"], found.end())
    for form, pattern in _FORMS.items():
        if (found := pattern.match(text)) and speakers.is_name(found["name"]):
            return _Label(form, found["name"], found.end())
    return None


def _labels(block: Block) -> dict[int, _Label]:
    """By the place of their lines. A name starts a block, or follows the end of a sentence."""
    labels: dict[int, _Label] = {}
    if block.kind not in (Kind.TEXT, Kind.ENTRY):
        return labels
    for index, line in enumerate(block.lines):
        before = block.lines[index - 1].text if index else "."
        if not (label := _label(line.text)) or _ENTRANCE.match(line.text):
            continue
        follows_name = index - 1 in labels and labels[index - 1].end == len(before)
        is_free = signs.ends_sentence(before) or before.endswith(("]", ")", "-", "—"))
        if (is_free and not follows_name) or (label.form == _COLON and not signs.is_unfinished(before)):
            labels[index] = label
    return labels


def _style(label: _Label) -> tuple[str, bool]:
    return label.form, label.name.isupper()


def _cast(blocks: Sequence[Block]) -> _Cast:
    """For each style that sets off speakers here, how often each of them speaks.

    Prose and glossaries have lines that look the same, but few, or never with the same name twice.
    """
    by_style = defaultdict[tuple[str, bool], Counter[str]](Counter)
    has_talk = False
    for block in blocks:
        labels = _labels(block)
        for label in labels.values():
            by_style[_style(label)][label.name] += 1
        if labels and not has_talk:
            has_talk = any(_TALK.search(line.text) for line in block.lines)
    cast = {}
    for (form, in_capitals), names in by_style.items():
        speeches = names.total()
        regulars = [count for count in names.values() if count > 1]
        is_common = speeches >= max(2, _LABELLED_IF_PLAY * len(blocks))
        if 3 * sum(regulars) >= speeches:
            is_play = is_common or (in_capitals and (form == _COLON or len(regulars) > 1))
        elif form == _COLON:
            is_play = speeches <= _FEW_SPEECHES and (in_capitals or (is_common and has_talk))
        else:
            is_play = speeches <= _FEW_SPEECHES and in_capitals and is_common and (form != _ALONE or has_talk)
        if is_play:
            cast[form, in_capitals] = names
    return cast


def _names(block: Block, cast: _Cast) -> dict[int, _Label]:
    return {index: label for index, label in _labels(block).items() if _style(label) in cast}


def _speech(lines: Sequence[TextLine], kind: Kind, is_flowed: bool) -> Iterator[Block]:
    said, directions = speakers.without_directions(lines)
    pieces = [line.part(*piece.span()) for line in said for piece in _PIECE.finditer(line.text)]
    if any(character.isalnum() for piece in pieces for character in piece.text):
        yield Block(pieces, kind, is_flowed or len(pieces) > len(lines))
    for direction in directions:
        yield Block(direction, Kind.ASIDE, is_flowed=True)


def _turns(block: Block, cast: _Cast) -> Iterator[Block]:
    labels = _names(block, cast)
    starts = sorted({0, *labels})
    for start, end in zip(starts, [*starts[1:], len(block.lines)], strict=True):
        first, *others = block.lines[start:end]
        if label := labels.get(start):
            # One that stands only once may be no name, so it is read by itself.
            is_plain_name = (
                label.name.isupper() and label.form != _ALONE and (others or first.text[label.end :])
            )
            if cast[_style(label)][label.name] == 1 and not is_plain_name:
                yield Block([first.part(0, len(label.name))], Kind.ASIDE)
            yield from _speech([first.part(label.end), *others], Kind.SPEECH, is_flowed=True)
        elif _ENTRANCE.match(first.text):
            yield Block([first.part(int(first.text.startswith("["))), *others], Kind.ASIDE, is_flowed=True)
        else:
            yield from _speech([first, *others], block.kind, block.is_flowed)


def _is_action(blocks: Sequence[Block], cast: _Cast) -> bool:
    """Whether the middle one of three stands between one speaker's question and another's answer."""
    if len(blocks) < 3 or not blocks[0].lines[-1].text.endswith("?"):
        return False
    return not _names(blocks[1], cast) and 0 in _names(blocks[2], cast)


def _is_bracketed(block: Block) -> bool:
    """As in: [Illustration: The mill.]"""
    text = " ".join(line.text for line in block.lines) if block.lines[0].text.startswith("[") else ""
    return text.endswith("]") and text.count("[") == 1 and len(text) > 2


def without_speakers(blocks: Sequence[Block]) -> Iterator[Block]:
    """Each speech is a block. A document without speakers stays as it is."""
    cast = _cast(blocks)
    for index, block in enumerate(blocks):
        if block.kind not in (Kind.TEXT, Kind.ENTRY):
            yield block
        elif cast and index and _is_action(blocks[index - 1 : index + 2], cast):
            yield from _speech(block.lines, Kind.ASIDE, is_flowed=True)
        elif cast:
            yield from _turns(block, cast)
        elif _is_bracketed(block):
            first, *others = block.lines
            opening = _KIND_OF_NOTE.match(first.text)
            lines = [first.part(opening.end() if opening else 0), *others]
            lines[-1] = lines[-1].part(0, -1)
            yield Block([line for line in lines if line.text] or block.lines, Kind.ASIDE, is_flowed=True)
        else:
            yield block
