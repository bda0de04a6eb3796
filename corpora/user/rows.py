"""What every reader yields, and the rules for fields that the formats share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import regex

from corpora.alignment import align
from corpora.limits import MAX_TOKENS
from corpora.quoting import quoted
from corpora.tokens import composed, tokenize
from corpora.user.source import Source

OPTIONAL_FIELDS = ("id", "split", "group", "language")
_PLAIN_LABELS = {"0", "0.0", "false", "o"}
_PUN_LABELS = {"1", "1.0", "true", "b", "i", "p", "pun", "b-pun", "i-pun"}


@dataclass(frozen=True, slots=True)
class Row:
    """One text as its file gives it. `repeated` says that its pun was the last of several matches."""

    line: int
    tokens: tuple[str, ...]
    gold: tuple[int, ...]
    repeated: bool = False
    id: str = ""
    split: str = ""
    group: str = ""
    language: str = ""


def is_label(value: object) -> bool:
    return str(value).strip().lower() in _PLAIN_LABELS | _PUN_LABELS


def marks_pun(source: Source, line: int, label: object) -> bool:
    if not is_label(label):
        raise source.error(f"{quoted(label)} is not a label. Use 0 and 1, or O, B-PUN and I-PUN.", line)
    return str(label).strip().lower() in _PUN_LABELS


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
) -> Row:
    check_length(source, line, len(tokens))
    if not "".join(tokens).strip():
        raise source.error("the text is empty. Fill it in or remove it.", line)
    optional = {
        name: composed(str(fields[name])).strip() for name in OPTIONAL_FIELDS if fields.get(name) is not None
    }
    if regex.search(r"\p{Cs}", "".join([*tokens, *optional.values()])):
        raise source.error("half of a \\u surrogate pair is not a character. Complete or remove it.", line)
    return Row(line, tuple(map(composed, tokens)), tuple(gold), repeated, **optional)


def row_from_text(source: Source, line: int, text: str, pun: str, fields: Mapping[str, object]) -> Row:
    tokens = [token for token, _, _ in tokenize(text)]
    check_length(source, line, len(tokens))
    if not tokens or not pun.strip():
        return row_from_tokens(source, line, tokens, (), fields)
    matches = align(tokens, pun)
    if not matches:
        raise source.error(
            f"the pun {quoted(pun.strip())} is not in its text. "
            "Spell it as the text does, in whole words, or leave it empty for a text with no pun.",
            line,
        )
    return row_from_tokens(source, line, tokens, matches[-1], fields, repeated=len(matches) > 1)
