"""A pun as a person reads it on the terminal."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

from bench.escaping import terminal

if TYPE_CHECKING:
    from punbench.finder import Found


def highlighted(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """
    >>> highlighted("a little whine", [(9, 14)])
    'a little [whine]'
    """
    opening, closing = ("\x1b[1;4m[", "]\x1b[0m") if sys.stdout.isatty() else ("[", "]")
    line, position = "", 0
    for start, end in spans:
        # Tokens that touch, as the characters of a Chinese word, share their brackets.
        before = line + terminal(text[position:start]) + opening
        line = line.removesuffix(closing) if 0 < position == start else before
        line += terminal(text[start:end]) + closing
        position = end
    return line + terminal(text[position:])


def _percent(share: float) -> str:
    return "under 1%" if share < 0.01 else "over 99%" if share > 0.99 else f"{share:.0%}"


def _explanation(found: "Found") -> str:
    has_pun = found.details.get("has_pun")
    chance = f" The chance of a pun is {_percent(has_pun)}." if isinstance(has_pun, float) else ""
    if found.answer is None:
        return f"No word is likely enough to be a pun.{chance}"
    word = f'"{found.tokens[found.answer]}"'
    if found.sounds_like and found.sounds_like in word.lower():
        return f'The pun is on {word}, which has the word "{found.sounds_like}" in it.{chance}'
    if found.sounds_like:
        return f'The pun is on {word}, which sounds like "{found.sounds_like}".{chance}'
    if found.details.get("two_meanings"):
        return f"The pun is on {word}, which has two meanings here.{chance}"
    return f"The likeliest pun is {word}, but {found.locator} names no word hidden behind it.{chance}"


def with_notes(found: "Found", explain: bool) -> str:
    """The line that `locate` prints."""
    notes = []
    if found.skipped:
        notes.append(f"(skipped: {found.skipped})")
    elif found.tokens and not found.marked:
        guess = "" if found.best_guess is None else f"; best guess: {found.tokens[found.best_guess]}"
        notes.append(f"(no pun found{guess})")
    if explain and found.tokens and not found.skipped:
        notes.append(_explanation(found))
    return "  ".join([highlighted(found.text, found.spans), *map(terminal, notes)])
