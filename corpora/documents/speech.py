"""The steps from cues to paragraphs, which every format of subtitles shares. A sentence may span cues."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from corpora.documents import bilingual, repeats, signs, turns
from corpora.documents.cues import Cue
from corpora.documents.paragraphs import Kind, Paragraph, TextLine
from corpora.documents.turns import Caption

# After a longer silence, in milliseconds, a sentence is over. A question may wait longer for its answer.
_LONGEST_PAUSE = 3_000
_LONGEST_WAIT = 10_000
_LONGEST_WITHIN_A_SENTENCE = 60_000  # where the next cue starts in lower case
_MOST_WORDS_TO_A_STOP = 40
_MOST_UNPUNCTUATED_WORDS = 25
_MOST_SIGNS = 8


@dataclass(slots=True)
class _Turn:
    """`speaker` is empty if nobody is named."""

    lines: list[TextLine]
    speaker: str
    may_answer: bool


def _is_lower(text: str) -> bool:
    return text.lstrip(".… ")[:1].islower()


def _breaks_off(before: str, said: str) -> bool:
    """Whether one line visibly leaves its sentence for the other to finish."""
    return signs.is_unfinished(before) or (_is_lower(said) and not signs.ends_sentence(before))


def _goes_on(lines: Sequence[TextLine], said: str, pause: int, is_punctuated: bool) -> bool:
    """Across the break between two cues."""
    before = lines[-1].text
    if before.endswith(signs.TRAILING_OFF):
        return pause <= _LONGEST_WAIT and (_is_lower(said) or said.startswith(signs.TRAILING_OFF))
    if not is_punctuated:
        is_short = sum(len(line.text.split()) for line in lines) < _MOST_UNPUNCTUATED_WORDS
        is_open = _breaks_off(before, said) or (said.isupper() and not signs.ends_sentence(before))
        return pause <= _LONGEST_PAUSE and is_short and is_open
    if _breaks_off(before, said):
        return pause <= (_LONGEST_WITHIN_A_SENTENCE if _is_lower(said) else _LONGEST_WAIT)
    if signs.ends_sentence(before):
        return pause <= _LONGEST_PAUSE
    # A sign or a title is shown alone, and has no stop.
    is_alone = len(lines) == 1 or signs.ends_sentence(lines[-2].text)
    is_sign = signs.is_chapter(before) or (before.isupper() and len(before) > 3 and not said.isupper())
    return pause <= (_LONGEST_WAIT if said.isupper() else _LONGEST_PAUSE) and not (is_alone and is_sign)


def _is_punctuated(captions: Sequence[Caption]) -> bool:
    words = [word for caption in captions[:1000] for said in caption.said for word in said.line.text.split()]
    return _MOST_WORDS_TO_A_STOP * sum(map(signs.ends_sentence, words)) >= len(words)


def _interrupted(found: Sequence[_Turn], speaker: str | None, said: str) -> _Turn | None:
    """The turn that this speaker takes up again, after a word from someone else."""
    if speaker and len(found) > 1 and found[-2].speaker == speaker != found[-1].speaker:
        return found[-2] if _is_lower(said) and _breaks_off(found[-2].lines[-1].text, said) else None
    return None


def _set_signs_aside(captions: Sequence[Caption]) -> None:
    """A sign or another voice may come on screen while the first half of a sentence is still there."""
    for index, caption in enumerate(captions):
        if not caption.said or signs.ends_sentence(caption.said[-1].line.text):
            continue
        others: list[Caption] = []
        for other in captions[index + 1 : index + _MOST_SIGNS]:
            text = " ".join(said.line.text for said in other.said)
            if _is_lower(text):
                for sign in others:
                    sign.asides.append([said.line for said in sign.said])
                    sign.said = []
            if other.start >= caption.end or _is_lower(text):
                break
            if not (signs.looks_like_title(text) or signs.ends_sentence(text)):
                break
            if text:
                others.append(other)


def _turns(captions: Sequence[Caption]) -> list[_Turn]:
    is_punctuated = _is_punctuated(captions)
    found: list[_Turn] = []
    turn = None
    last_end = 0
    for caption in captions:
        pause = caption.start - last_end
        for index, (line, speaker) in enumerate(caption.said):
            if resumed := _interrupted(found, speaker, line.text):
                turn = resumed
            elif turn:
                is_new_speaker = speaker is not None and not (speaker and speaker == turn.speaker)
                is_same_cue = index > 0 or caption.goes_on
                is_stranger = bool(speaker and turn.speaker) and not _is_lower(line.text)
                if is_new_speaker and (is_stranger or not _breaks_off(turn.lines[-1].text, line.text)):
                    turn = None
                elif not (is_same_cue or _goes_on(turn.lines, line.text, pause, is_punctuated)):
                    speaker = speaker or turn.speaker
                    turn = None
            if turn is None:
                turn = _Turn([], speaker or "", may_answer=index > 0 or pause <= _LONGEST_WAIT)
                found.append(turn)
            elif turn.lines[-1].text.endswith(signs.TRAILING_OFF):
                # Dots on both sides of a break only say that the sentence goes on.
                line = line._replace(text=line.text.lstrip(".… "))
            turn.lines.append(line)
        if caption.asides and turn and signs.ends_sentence(turn.lines[-1].text):
            turn = None  # so that they are read in their place
        if caption.said:
            last_end = caption.end
    return found


def _paragraphs(captions: Sequence[Caption]) -> Iterator[Paragraph]:
    _set_signs_aside(captions)
    for turn in _turns(captions):
        yield Paragraph(turn.lines, may_answer=turn.may_answer, kind=Kind.SPEECH)
    last_aside = None
    for caption in captions:
        for aside in caption.asides:
            if (text := [line.text for line in aside]) != last_aside:
                yield Paragraph(aside, may_answer=False, kind=Kind.ASIDE)
            last_aside = text


def paragraphs(cues: Sequence[Cue]) -> list[Paragraph]:
    found: list[Paragraph] = []
    for track in bilingual.tracks(turns.captions(cues)):
        in_track = _paragraphs(repeats.said_once(track))
        found += sorted(in_track, key=lambda paragraph: paragraph.lines[0].time or "")
    return found
