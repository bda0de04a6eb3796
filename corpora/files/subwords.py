"""Tokens that were cut otherwise than ours, subwords among them, placed in a text."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import accumulate

from corpora.files.file import BadRow, most
from corpora.quoting import quoted

_SPECIAL = {"[CLS]", "[SEP]", "[PAD]", "<s>", "</s>", "<pad>", "<bos>", "<eos>", "<|endoftext|>"}
_UNKNOWN = {"[UNK]", "<unk>"}
_CONTINUES = re.compile(r"##[^#]")
_IS_CONTINUED = re.compile(r"[^@]@@$")
# difflib takes time with the square of the length.
_LONGEST_COMPARED = 2_000

Piece = tuple[str, int, int]


def subword_sign(texts: Sequence[Sequence[str]]) -> str:
    """What shows where words are cut, or nothing for whole words.

    `##` starts a word's later pieces, and `▁` or `Ġ` its first.
    `@@` ends its earlier pieces, and `</w>` its last.
    """
    for sign in ("▁", "Ġ", "</w>"):
        if most(any(sign in (token[:1], token[-4:]) for token in tokens[1:]) for tokens in texts):
            return sign
    cuts = {
        "##": sum(tokens[0] == "[CLS]" or any(map(_CONTINUES.match, tokens[1:])) for tokens in texts),
        "@@": sum(any(map(_IS_CONTINUED.search, tokens[:-1])) for tokens in texts),
    }
    return next((sign for sign, count in cuts.items() if 10 * count > len(texts)), "")


def may_be_cut(tokens: Sequence[str], ignored: Sequence[bool]) -> bool:
    """Whether a token with -100 could be the rest of the word before it."""
    return any(
        ignored[at] and (tokens[at - 1][-1:] + tokens[at][:1]).isalnum() for at in range(1, len(tokens))
    )


def as_text(tokens: Sequence[str], sign: str, ignored: Sequence[bool]) -> tuple[str, list[int]]:
    """The text that subwords spell, and for each of its characters the subword that it is from.

    >>> as_text(["[CLS]", "a", "be", "##e"], "##", [True, False, False, True])
    (' a bee', [1, 1, 2, 2, 2, 3])
    """
    parts = []
    for token, is_ignored in zip(tokens, ignored, strict=True):
        if token in _SPECIAL or token in _UNKNOWN:
            parts.append((" \ufffd " if sign in ("@@", "</w>") else " \ufffd") if token in _UNKNOWN else "")
        elif sign == "##":
            parts.append(token[2:] if _CONTINUES.match(token) else token if is_ignored else f" {token}")
        elif sign == "@@":
            parts.append(token[:-2] if token.endswith(sign) else f"{token} ")
        else:
            parts.append(token.replace("▁", " ").replace("</w>", " "))
    if sign == "Ġ":
        from tokenizers.decoders import ByteLevel

        # A character's bytes may be in two subwords. It then goes with the later.
        decode, waiting = ByteLevel().decode, ""
        for index, part in enumerate(parts):
            parts[index] = decode([(waiting + part).encode(errors="replace").decode()])
            is_cut = parts[index].endswith("\ufffd") and tokens[index] not in _UNKNOWN and len(waiting) < 20
            parts[index], waiting = ("", waiting + part) if is_cut else (parts[index], "")
    return "".join(parts), [index for index, part in enumerate(parts) for _ in part]


@lru_cache(maxsize=10_000)
def _folded(char: str) -> str:
    parts = unicodedata.normalize("NFKD", char).casefold().replace("ı", "i")
    return "".join(part for part in parts if unicodedata.category(part)[0] not in "MZC")


def spelling(text: Iterable[str]) -> str:
    """What tokenizers keep of a text or its tokens: no case, accents or blanks."""
    return "".join(map(_folded, "".join(text)))


def letters(text: Iterable[str]) -> str:
    return "".join(filter(str.isalnum, spelling(text)))


def placed(tokens: Sequence[str], text: str) -> list[Piece]:
    """Each token with its offsets in another copy of its text. One that the copy lacks has no length.

    >>> placed(["Café", "do", "n't"], "cafe don't")
    [('Café', 0, 4), ('do', 5, 7), ("n't", 7, 10)]
    """
    spelt = list(map(spelling, tokens))
    ours, theirs = "".join(spelt), spelling(text)
    offsets = [at for at, char in enumerate(text) for _ in _folded(char)] + [len(text)]
    bounds = list(accumulate(map(len, spelt), initial=0))
    # A model may have seen only the start of a long text.
    if not (theirs and ours.startswith(theirs)):
        matcher = SequenceMatcher(None, ours, theirs, autojunk=False)
        if max(len(ours), len(theirs)) > _LONGEST_COMPARED or matcher.ratio() < 0.8:
            raise BadRow(
                f"its text {quoted(text.strip())} is not the corpus's {quoted(' '.join(tokens))}. "
                "Check the ids, and that --corpus is the one that was answered."
            )
        moved = [
            min(start + step, end) for _, a, b, start, end in matcher.get_opcodes() for step in range(b - a)
        ] + [len(theirs)]
        bounds = [moved[bound] for bound in bounds]
    bounds = [min(bound, len(theirs)) for bound in bounds]
    return [
        (token, offsets[start], offsets[end - 1] + 1 if end > start else offsets[start])
        for token, start, end in zip(tokens, bounds, bounds[1:], strict=False)
    ]
