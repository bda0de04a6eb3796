"""References as BibTeX, and as sentences."""

import re
import unicodedata

from bench.escaping import terminal
from bench.report.references import Reference

# As commands, since BibTeX cuts a letter of several bytes in two when it shortens a name.
_ACCENTS = {"\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0308": '"', "\u0327": "c"}
_ACCENTED = re.compile(f"(.)([{''.join(_ACCENTS)}])")
_ENTRY_START = re.compile(r"@(\w+)\s*\{\s*([^\s,=}]*)")


def _in_ascii(text: str) -> str:
    r"""
    >>> print(_in_ascii("Gonçalo, Patrícia 1–2"))
    Gon{\c{c}}alo, Patr{\'{i}}cia 1--2
    """
    letters = unicodedata.normalize("NFD", text.replace("–", "--"))
    return _ACCENTED.sub(lambda found: f"{{\\{_ACCENTS[found[2]]}{{{found[1]}}}}}", letters)


def entry(key: str, reference: Reference) -> str:
    fields = {"author": " and ".join(reference.authors), "title": reference.title, **reference.more}
    lines = [f"  {name} = {{{_in_ascii(value)}}}," for name, value in fields.items()]
    return "\n".join([f"@{reference.kind}{{{key},", *lines, "}"])


def comment(text: str) -> str:
    """BibTeX takes an at sign for the start of an entry, even after a percent sign."""
    return "% " + terminal(text).replace("@", "(at)")


def entries_in(text: str) -> dict[str, str]:
    """A user's entries by key, without what stands between them. Empty if one is never closed.

    >>> entries_in("See @misc{a, title={A}} and @misc{b, title={{B}}}")
    {'a': '@misc{a, title={A}}', 'b': '@misc{b, title={{B}}}'}
    """
    found = {}
    at = 0
    while start := _ENTRY_START.search(text, at):
        depth = 0
        for brace in re.compile("[{}]").finditer(text, start.start()):
            depth += 1 if brace[0] == "{" else -1
            if depth == 0:
                at = brace.end()
                break
        else:
            return {}
        lines = text[start.start() : at].expandtabs(2).splitlines()
        found[start[2]] = "\n".join(map(terminal, lines))
    return found


def sentence(reference: Reference) -> str:
    *first, last = (" ".join(reversed(author.split(", "))) for author in reference.authors)
    authors = f"{', '.join(first)} and {last}" if first else last
    more = reference.more
    venue = f"In {more['booktitle']}" if "booktitle" in more else more.get("journal", "")
    pages = f"pages {more['pages']}" if "pages" in more else ""
    place = ", ".join(filter(None, [venue, more.get("volume"), pages]))
    parts = filter(None, [authors, more.get("year"), reference.title, place])
    return re.sub("[{}]", "", ". ".join(parts)) + "."
