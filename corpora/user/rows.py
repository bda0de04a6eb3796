"""What every reader yields, and the rules for fields that the formats share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import regex

from corpora.alignment import align
from corpora.limits import MAX_LINE_BYTES, MAX_TOKENS
from corpora.quoting import quoted
from corpora.tokens import composed, tokenize
from corpora.user.source import Source

OPTIONAL_FIELDS = ("id", "split", "group", "language")
REPEATED = "the pun occurs more than once, so the last is taken. To choose another, give a span or labels."
# -100 is what Hugging Face's recipes give a token that no loss counts.
_PLAIN_LABELS = {"0", "0.0", "false", "o", "-100", "-100.0"}
_PUN_LABELS = {"1", "1.0", "true", "p", *"bieslu"}
_SURROGATE = regex.compile(r"\p{Cs}")
_KIND = "(?:homographic|heterographic|homophonic)"
_PUN_NAME = regex.compile(
    rf"(?:[bieslu][-_])?(?:{_KIND}|(?:{_KIND}[-_ ])?(?:puns?|word[-_ ]?play)"
    rf"(?:[-_ ]?(?:word|location|{_KIND}))?)"
)


@dataclass(frozen=True, slots=True)
class Row:
    """One text as its file gives it. `repeated` says that its pun was the last of several matches.

    `text` is the raw text, where the tokens were cut from it, and `others` are the fields that were not read.
    """

    line: int
    tokens: tuple[str, ...]
    gold: tuple[int, ...]
    repeated: bool = False
    id: str = ""
    split: str = ""
    group: str = ""
    language: str = ""
    text: str = field(default="", compare=False)
    others: Mapping[str, object] = field(default_factory=dict, compare=False)


def names_pun(label: object) -> bool:
    """Such as PUN, B-PUN or pun_word."""
    return bool(_PUN_NAME.fullmatch(str(label).strip().lower()))


def is_label(value: object) -> bool:
    label = str(value).strip().lower()
    return label in _PLAIN_LABELS or label in _PUN_LABELS or names_pun(label)


def marks_pun(source: Source, line: int, label: object) -> bool:
    if not is_label(label):
        raise source.error(
            f"{quoted(label)} is not a label. Use 0 and 1, or names for the classes: O, B-PUN and I-PUN.",
            line,
        )
    return str(label).strip().lower() not in _PLAIN_LABELS


def labelled(source: Source, line: int, labels: Sequence[object]) -> list[int]:
    """The indices of the pun. Class numbers come without names, so 2 is I-PUN only where it can be."""
    gold: list[int] = []
    is_inside = False
    for index, label in enumerate(labels):
        if (is_inside and str(label) in ("2", "2.0")) or marks_pun(source, line, label):
            gold.append(index)
        is_inside = gold[-1:] == [index] or (is_inside and str(label).startswith("-100"))
    return gold


def check_size(source: Source, line: int, text: str) -> None:
    if len(text.encode(errors="replace")) > MAX_LINE_BYTES:
        raise source.error(f"the text is over the limit of {MAX_LINE_BYTES:,} bytes. Split it up.", line)


def check_length(source: Source, line: int, tokens: int) -> None:
    if tokens > MAX_TOKENS:
        raise source.error(f"the text is over the limit of {MAX_TOKENS:,} tokens. Split it up.", line)


def row_from_tokens(
    source: Source,
    line: int,
    tokens: Sequence[str],
    gold: Sequence[int],
    fields: Mapping[str, object],
    repeated: bool = False,
    text: str = "",
) -> Row:
    check_length(source, line, len(tokens))
    check_size(source, line, "".join(tokens))
    if not "".join(tokens).strip():
        raise source.error("the text is empty. Fill it in or remove it.", line)
    optional = {
        name: composed(str(fields[name])).strip() for name in OPTIONAL_FIELDS if fields.get(name) is not None
    }
    if optional.get("group") == "NA":
        del optional["group"]
    if _SURROGATE.search("".join([*tokens, *optional.values()])):
        raise source.error("half of a \\u surrogate pair is not a character. Complete or remove it.", line)
    others = {name: value for name, value in fields.items() if name not in OPTIONAL_FIELDS}
    return Row(
        line, tuple(map(composed, tokens)), tuple(gold), repeated, **optional, text=text, others=others
    )


def place_of(source: Source, line: int, tokens: Sequence[str], pun: str, language: str) -> tuple[int, ...]:
    """The tokens of a pun that is given as words."""
    check_size(source, line, pun)
    places = align(tokens, pun)
    if not places and (places := align(tokens, pun, lemmas=language)):
        source.doubt(line, "the pun is not spelt as in its text, so it is matched by its lemma.")
    if not places:
        raise source.error(
            f"the pun {quoted(pun.strip())} is not in its text. "
            "Spell it as the text does, in whole words, or leave it empty for a text with no pun.",
            line,
        )
    if len(places) > 1:
        source.doubt(line, REPEATED)
    return places[-1]


def row_from_text(source: Source, line: int, text: str, pun: str, fields: Mapping[str, object]) -> Row:
    """One text by itself. `records.rows` also goes by the rest of a file."""
    tokens = [token for token, _, _ in tokenize(text)]
    check_length(source, line, len(tokens))
    gold = place_of(source, line, tokens, pun, source.language or "en") if tokens and pun.strip() else ()
    return row_from_tokens(source, line, tokens, gold, fields, was_repeated(source, line), text)


def was_repeated(source: Source, line: int) -> bool:
    return source.found.doubts.get(REPEATED, [])[-1:] == [line]


def language_code(tag: str) -> str:
    """`pt` for `pt-BR`, since lexicons and encoders are chosen by the language alone."""
    return regex.split("[-_]", tag.strip().lower())[0]
