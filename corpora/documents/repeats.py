"""Live captions roll, grow, or light one word at a time, so a cue shows again what the last one showed.

One rule covers them: words that end a cue and start the next are said once. People repeat themselves too,
so in a file whose captions are not live, only lines or phrases count, word for word and without a pause.
"""

import string
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from rapidfuzz.fuzz import ratio

from corpora.documents import signs
from corpora.documents.turns import Caption, Said

# The longest gaps, in milliseconds. Subtitlers leave two frames between cues, which is more than the first.
_NO_GAP = 50
_SHORT_GAP = 1_000
_LONGEST_GAP = 10_000
# No one reads a cue in less, so it is a step of an animation.
_BRIEF = 700
# A finished reply of no more words may well be said twice.
_WORDS_OF_A_REPLY = 2
_MOST_WORDS_ON_SCREEN = 100
_SIMILAR_IF_CORRECTED = 75
# With the cursors that end a growing line.
_PUNCTUATION = string.punctuation + "…“”‘’«»█▌▋"


def _words(caption: Caption) -> list[str]:
    return [word for said in caption.said for word in said.line.text.split()]


def _bare(words: Sequence[str]) -> list[str]:
    return [word.strip(_PUNCTUATION).casefold() for word in words]


def _is_finished(text: str) -> bool:
    return signs.ends_sentence(text) and not text.endswith(signs.TRAILING_OFF)


def _is_reply(caption: Caption, words: Sequence[str]) -> bool:
    is_brief = caption.end - caption.start < _BRIEF
    return 0 < len(words) <= _WORDS_OF_A_REPLY and _is_finished(words[-1]) and not is_brief


def _last_lines(caption: Caption) -> dict[int, str | None]:
    """For the last line, the last two and so on: how many words they have, and who starts them."""
    backwards = caption.said[::-1]
    sizes = accumulate(len(said.line.text.split()) for said in backwards)
    return dict(zip(sizes, (said.speaker for said in backwards), strict=True))


def _is_another_speaker(before: Caption, after: Caption, size: int) -> bool:
    speaker = after.said[0].speaker
    if speaker is None:
        return False
    earlier = _last_lines(before).get(size)
    if speaker and earlier:
        return speaker != earlier
    # A dash that is new, before the same words and no others.
    return earlier is None and speaker == "" and len(after.said) == 1 and _words(before) == _words(after)


def _exact_overlap(before: Caption, after: Caption) -> int:
    old = _words(before)
    new = _words(after)
    gap = after.start - before.end
    if gap > (_NO_GAP if old == new else _SHORT_GAP) or (gap >= 0 and _is_reply(before, old)):
        return 0
    sizes = set(_last_lines(before))
    if old and not _is_finished(old[-1]):
        sizes |= set(range(_WORDS_OF_A_REPLY + 1, min(len(old), _MOST_WORDS_ON_SCREEN)))
    for size in sorted(sizes, reverse=True):
        if size <= len(new) and old[-size] == new[0] and old[-size:] == new[:size]:
            return size if size > _WORDS_OF_A_REPLY or gap <= _NO_GAP else 0
    return 0


def _live_overlap(before: Caption, after: Caption) -> int:
    """A recogniser adds capitals and stops late, shows half a word, and corrects its last words."""
    old = _bare(_words(before))
    new = _bare(_words(after))
    if after.start - before.end > (_SHORT_GAP if old == new else _LONGEST_GAP):
        return 0
    is_open = not _is_finished(before.said[-1].line.text)
    whole_lines = _last_lines(before)
    sizes = sorted({len(old), *range(1, min(len(old), _MOST_WORDS_ON_SCREEN))}, reverse=True)
    for size in sizes:
        if size > len(new) or old[-size:-1] != new[: size - 1]:
            continue
        if size not in whole_lines:
            if size > 1 and old[-1] == new[size - 1]:
                return size
        elif new[size - 1].startswith(old[-1]) if is_open else old[-1] == new[size - 1]:
            is_echo = size == 1 and not is_open and _words(before)[-1] != _words(after)[0]
            return 0 if is_echo else size
    is_further = len(new) > len(old) or len(after.said) > 1 or signs.ends_sentence(after.said[-1].line.text)
    return _corrected(old, new, whole_lines) if is_open and is_further else 0


def _corrected(old: Sequence[str], new: Sequence[str], sizes: Iterable[int]) -> int:
    for size in sorted(sizes, reverse=True):
        is_comparable = _WORDS_OF_A_REPLY < size <= min(len(new) + 1, _MOST_WORDS_ON_SCREEN)
        if is_comparable and ratio(" ".join(old[-size:]), " ".join(new[:size])) >= _SIMILAR_IF_CORRECTED:
            return size
    return 0


def _overlap(before: Caption, after: Caption, is_live: bool) -> int:
    """How many of the last words of one caption the next one shows again."""
    if not (before.said and after.said):
        return 0
    size = _live_overlap(before, after) if is_live else _exact_overlap(before, after)
    return 0 if size and _is_another_speaker(before, after, size) else size


def _repeats(captions: Iterable[Caption]) -> int:
    return sum(
        not _is_reply(before, _words(before)) and _overlap(before, after, is_live=True) > 0
        for before, after in pairwise(captions)
    )


def _upside_down(captions: Iterable[Caption]) -> Iterator[Caption]:
    """Captions that roll down, as if they rolled up."""
    return (replace(caption, said=caption.said[::-1]) for caption in captions)


def _is_same_row(old: Said, new: Said) -> bool:
    """Whether it only grew or was corrected."""
    is_longer = new.line.text.startswith(old.line.text)
    return is_longer or ratio(old.line.text, new.line.text) >= _SIMILAR_IF_CORRECTED


def _oldest_row_first(captions: Sequence[Caption]) -> list[Caption]:
    """Captions that write over their rows in turn, as if they rolled up."""
    rolled = list(captions[:1])
    oldest = 0
    for before, after in pairwise(captions):
        rows = zip(before.said, after.said, strict=False)
        changed = [row for row, (old, new) in enumerate(rows) if old.line.text != new.line.text]
        if len(before.said) != len(after.said) or len(changed) > 1:
            oldest = 0
        elif changed and not _is_same_row(before.said[changed[0]], after.said[changed[0]]):
            oldest = changed[0] + 1
        rolled.append(replace(after, said=after.said[oldest:] + after.said[:oldest]))
    return rolled


def _screens(captions: Sequence[Caption], is_live: bool) -> list[Caption]:
    """Cues that start together become one. A copy of a cue that is still shown only makes it last longer."""
    screens: list[Caption] = []
    shown: dict[tuple[tuple[str, str | None], ...], Caption] = {}
    for caption in captions:
        key = tuple((said.line.text, said.speaker) for said in caption.said)
        key += tuple((line.text, None) for aside in caption.asides for line in aside)
        may_touch = is_live or not _is_reply(caption, _words(caption))
        first = shown.get(key)
        if first and first.start <= caption.start < first.end + (_NO_GAP if may_touch else 0):
            first.end = max(first.end, caption.end)
            continue
        if screens and screens[-1].start == caption.start and not _grows(screens[-1], caption):
            screens[-1].said += caption.said
            screens[-1].asides += caption.asides
            screens[-1].end = max(screens[-1].end, caption.end)
        else:
            screens.append(caption)
        shown[key] = screens[-1]
    return screens


def _grows(before: Caption, after: Caption) -> bool:
    """Some programs give each step of a growing line the same start."""
    return len(before.said) <= len(after.said) and _overlap(before, after, is_live=True) > 0


def _new_lines(caption: Caption, words: Sequence[str], repeated: int) -> Iterator[Said]:
    start = 0
    for said in caption.said:
        end = start + len(said.line.text.split())
        if text := " ".join(words[max(start, repeated) : end]):
            yield Said(said.line._replace(text=text), said.speaker if start >= repeated else None)
        start = end


def said_once(captions: Sequence[Caption]) -> list[Caption]:
    """Each word stays in the first cue that has it, and is spelled as in the last."""
    rolled = _oldest_row_first(captions)
    repeats = _repeats(rolled)
    repeats_downward = _repeats(_upside_down(captions))
    if repeats_downward > repeats:
        rolled = list(_upside_down(captions))
    is_live = max(repeats, repeats_downward) >= max(2, (len(captions) - 1) / 2)
    screens = _screens(rolled if is_live else captions, is_live)
    overlaps = [0, *(_overlap(before, after, is_live) for before, after in pairwise(screens))]
    later: list[str] = []
    kept = 0
    for screen, overlap in zip(reversed(screens), reversed(overlaps), strict=False):
        words = _words(screen)
        words[len(words) - kept :] = later[:kept]
        ends_of_lines = accumulate(len(said.line.text.split()) for said in screen.said)
        screen.goes_on = overlap not in (0, *ends_of_lines)
        screen.said = list(_new_lines(screen, words, overlap))
        later = words
        kept = overlap
    return screens
