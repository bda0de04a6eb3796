"""Speakers' names and stage directions, as subtitles, plays and transcripts write them."""

import re
from collections.abc import Sequence

import regex

from corpora.documents import signs
from corpora.documents.paragraphs import TextLine

TITLE = r"(?i:mrs?|ms|dra?|sra?|st|prof|capt|sgt|lt|det|rev|sen|rep|gov|d)\."
_WORD = r"[\p{Lu}\d#][\w'’#-]{0,24}+"
_BETWEEN = r"(?:,? | ?[&/] ?| (?:and|e|d[aeo]s?|v[ao]n|of|on|the) )"
# As in: MAN #2; COOK, WAITER; Dr. J. Hale; Ana de Sá; 1ST CITIZEN.
NAME = rf"(?=\d{{0,2}}\.? ?\p{{L}})(?:(?:{TITLE}|\p{{Lu}}\.) ?){{0,3}}{_WORD}(?:{_BETWEEN}{_WORD}){{0,4}}"
# As in: (ON RADIO); [aside]; (she/her); MARIA, entrando.
MANNER = r"(?:(?<=\p{Lu}{2}), \p{Ll}[\w ]{0,40}\w)?(?:,? *(?:\([^()]{0,80}\)|\[[^\[\]]{0,80}\])){0,2}"
# Captions for the deaf may have these in lower case.
_ROLE = r"(?:man|woman|boy|girl|both|all|narrator|announcer|speaker|homem|mulher|narradora?|todos)(?: #?\d+)?"
_LABEL = regex.compile(
    rf"(?:(?P<name>{NAME}|{_ROLE})(?P<manner>{MANNER})|[\[(](?P<name>[^\[\]()]{{1,40}})(?P<manner>[\])]))"
    r" *:(?: +|$|(?=\p{Lu}))"
)
# A colon follows these in ordinary sentences too.
_NO_NAMES = regex.compile(
    r"(?i)(?:note|warning|caution|tip|hint|remember|look|listen|example|important|update|breaking|attention"
    r"|notice|reminder|moral|result|yes|no|well|oh|ah|p\.? ?s|first|second|third|(?:step|rule|tip) .*"
    r"|nota|aviso|atenção|dica|exemplo|cuidado|olha|sim|não|bem|(?:passo|regra) .*|mrs?|dr|sra?|\p{Lu})"
)
_BRACKETS = re.compile(
    r"\[[^\[\]]{0,600}\]|\([^()]{0,600}\)|(?<![\w*])\*[^*\n]{1,40}\*(?![\w*])"
    r"|\[(?:Exit|Exeunt)\b[^.\n]{0,40}\."  # older plays do not close these
)
_ACTION = re.compile(
    r"(?i)(?:\w+ )?(?:\w+(?:s|ing|ly|ndo)|laughter|applause|pause|beat|aside|inaudible|music|parte|pausa|ri)"
)
_CLAUSE = re.compile(r"\((?:who|which|and|or|but|if|so|not|my|I|you|we|que|ou|mas|como|não|eu)\s")
_FEWEST_WORDS_OF_A_SENTENCE = 4


def is_name(name: str) -> bool:
    return not (_NO_NAMES.fullmatch(name) or signs.is_chapter(name))


def label(text: str) -> regex.Match[str] | None:
    """What may be a speaker's `name` before a colon. Brackets in or after it are its `manner`."""
    found = _LABEL.match(text)
    return found if found and is_name(found["name"]) else None


def _belongs_to_sentence(bracket: re.Match[str]) -> bool:
    """As in: The baker (who kneaded a rest) went home."""
    if _CLAUSE.match(bracket[0]):
        return True
    inside = bracket[0][1:-1].strip()
    if _ACTION.fullmatch(inside) or inside.isupper() or bracket[0].startswith("["):
        return False
    before = bracket.string[max(bracket.start() - 8, 0) : bracket.start()].rstrip()
    return bracket[0].startswith("*") or before[-1:].isalnum() or before.endswith(",")


def _is_sentence(text: str) -> bool:
    is_whole = signs.ends_sentence(text) and not text.isupper()
    return is_whole and len(text.split()) >= _FEWEST_WORDS_OF_A_SENTENCE


def without_directions(lines: Sequence[TextLine]) -> tuple[list[TextLine], list[list[TextLine]]]:
    """The lines with spaces in place of each sound or direction, and those directions that are sentences."""
    text = "\n".join(line.text for line in lines)
    sentences = []
    pieces = []
    position = 0
    row = 0
    for bracket in _BRACKETS.finditer(text):
        if _belongs_to_sentence(bracket):
            continue
        row += text.count("\n", position, bracket.start())
        inside = bracket[0][1:-1]
        if _is_sentence(inside.strip()):
            column = bracket.start() - text.rfind("\n", 0, bracket.start())
            first, *others = inside.split("\n")
            parts = [lines[row].part(column, column + len(first))]
            parts += [lines[row + below].part(0, len(part)) for below, part in enumerate(others, 1)]
            sentences.append([part for part in parts if part.text])
        row += inside.count("\n")
        pieces += [text[position : bracket.start()], re.sub(r".", " ", bracket[0])]
        position = bracket.end()
    rows = ("".join(pieces) + text[position:]).split("\n")
    return [line._replace(text=row) for line, row in zip(lines, rows, strict=False)], sentences
