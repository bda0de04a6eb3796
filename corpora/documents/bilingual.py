"""Subtitles that show each line together with its translation."""

from collections.abc import Sequence
from dataclasses import replace

from corpora.documents.turns import Caption, Said
from corpora.languages import language_shares

_SCREENS_READ = 100
# In milliseconds. Two files that were merged are seldom timed quite alike.
_AT_ONCE = 500
# The upper lines are in their own language by these odds, and so are the lower ones.
_ODDS = 100


def _shares(lines: Sequence[Said]) -> dict[str, float]:
    return language_shares(" ".join(said.line.text for said in lines))


def _screens(captions: Sequence[Caption]) -> list[list[Caption]]:
    """The captions that come on screen together."""
    screens: list[list[Caption]] = []
    for caption in captions:
        first = screens[-1][0] if screens else None
        if first and abs(caption.start - first.start) <= _AT_ONCE and caption.start < first.end:
            screens[-1].append(caption)
        else:
            screens.append([caption])
    return screens


def _two_languages(screens: Sequence[Sequence[Said]]) -> tuple[str, str] | None:
    tall = [lines for lines in screens if len(lines) > 1]
    if 2 * len(tall) <= len(screens):
        return None
    upper = _shares([lines[0] for lines in tall[:_SCREENS_READ]])
    lower = _shares([lines[-1] for lines in tall[:_SCREENS_READ]])
    first = max(upper, key=upper.__getitem__)
    second = max(lower, key=lower.__getitem__)
    are_sure = upper[first] > _ODDS * upper[second] and lower[second] > _ODDS * lower[first]
    return (first, second) if are_sure else None


def tracks(captions: Sequence[Caption]) -> list[Sequence[Caption]]:
    """The captions of each language, so that a sentence goes on in its own."""
    screens = _screens(captions)
    lines_by_screen = [[said for caption in screen for said in caption.said] for screen in screens]
    if not (languages := _two_languages(lines_by_screen)):
        return [captions]
    upper = []
    lower = []
    for screen, lines in zip(screens, lines_by_screen, strict=True):
        # The top and the bottom line are known. The others go by their look.
        size = int(len(lines) > 1)
        for said in lines[1:-1] if size else lines:
            shares = _shares([said])
            size += shares[languages[0]] >= shares[languages[1]]
        asides = [aside for caption in screen for aside in caption.asides]
        upper.append(replace(screen[0], said=lines[:size], asides=asides))
        lower.append(replace(screen[0], said=lines[size:], asides=[]))
    return [upper, lower]
