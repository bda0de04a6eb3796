"""What the start, the end and the capitals of a line say about the sentence in it."""

import re

CLOSING_QUOTES = "\"'”’»)\\]"
TRAILING_OFF = ("...", "…")
_STOP_AT_END = re.compile(rf"[.!?…。！？][{CLOSING_QUOTES} ]{{0,4}}$")
_FIRST_WORD = re.compile(r"[\"'“‘«(]*(\w+)")
# Hardly any English or Portuguese sentence ends so.
_MID_PHRASE = re.compile(
    r"(?:\w[-\u00ad\u2010¬]|(?i:\b(?:the|an|and|but|or|my|uma|que|(?:mrs?|dr|sra?)\.))"
    r"| (?:[aoe]|of|to|that|with|de|com))$"
)
# Nor does the entry of a list start so, though a line of verse often does.
_CONNECTIVE = re.compile(
    r"(?:And|But|Or|Nor|That|Which|Whose|Whom|Of|To|With|Till|Until|Than|Yet|Upon|Into"
    r"|E|Mas|Ou|Nem|Que|De|D[ao]s?|Com|Sem|Pois) "
)
_PREPOSITION_AT_END = re.compile(r" (?:in|on|at|by|for|from|em|n[ao]|d[ao]|para|por)$")
_CHAPTER = re.compile(
    r"(?:(?i:chapter|part|book|volume|act|scene|canto|cap[ií]tulo|parte|livro|ato|acto|cena)"
    r" (?:\d+|[IVXLC]+|[^\W\d_]{3,9}(?:-\w+)?(?=$|[.:]))\b|[IVXL]+\.?$)"
)
_LONGEST_TITLE = 80
# Longer words have a capital in Title Case.
_LONGEST_SMALL_WORD = 3


def ends_sentence(text: str) -> bool:
    return bool(_STOP_AT_END.search(text[-6:]))


def ends_mid_phrase(text: str) -> bool:
    return bool(_MID_PHRASE.search(text[-6:]))


def ends_in_preposition(text: str) -> bool:
    """A headline may end so, but in wrapped prose it is more likely a sentence that goes on."""
    return bool(_PREPOSITION_AT_END.search(text[-6:]))


def is_unfinished(text: str) -> bool:
    return text.endswith((",", ";")) or ends_mid_phrase(text)


def starts_in_lower_case(text: str) -> bool:
    first = _FIRST_WORD.match(text)
    return bool(first and first[1].islower())


def starts_with_connective(text: str) -> bool:
    return bool(_CONNECTIVE.match(text))


def is_chapter(text: str) -> bool:
    """
    >>> is_chapter("CHAPTER IV. The Market"), is_chapter("Part two"), is_chapter("Part of it was wet.")
    (True, True, False)
    """
    return len(text) <= _LONGEST_TITLE and bool(_CHAPTER.match(text))


def may_be_title(text: str) -> bool:
    """Short, and neither a whole sentence nor visibly a part of one."""
    if len(text) > _LONGEST_TITLE or starts_in_lower_case(text):
        return False
    return not (ends_sentence(text) or is_unfinished(text) or text.endswith((":", "-", "—")))


def looks_like_title(text: str) -> bool:
    """In capitals or in Title Case."""
    if not may_be_title(text) or text.rpartition(" ")[2].islower():
        return False
    return not any(word.islower() and len(word) > _LONGEST_SMALL_WORD for word in text.split())
