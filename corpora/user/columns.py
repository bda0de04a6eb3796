"""Which column, or key, of a file holds what."""

import re
from collections.abc import Collection, Iterable, Mapping

from corpora.corpus import CorpusError
from corpora.quoting import quoted
from corpora.user.rows import OPTIONAL_FIELDS

# The first name that a file has is taken. Optional fields have one name each: to read another would change
# the ids or the split of files that have it.
NAMES = {
    "text": ("text", "sentence", "joke", "tweet", "headline", "utterance", "content", "wordplay", "data"),
    "pun": (
        "pun",
        "pun_word",
        "pun word",
        "punword",
        "pun_words",
        "location",
        "pun_location",
        "w_p",
        "target_word",
    ),
    "tokens": ("tokens", "words"),
    "labels": ("labels", "ner_tags", "pun_tags", "tags", "ner", "bio", "label"),
    "start": ("start", "pun_start", "start_offset", "start_char"),
    "end": ("end", "pun_end", "end_offset", "end_char"),
    **{name: (name,) for name in OPTIONAL_FIELDS},
}
SPAN_NAMES = (
    "spans",
    "entities",
    "ents",
    "label",
    "labels",
    "annotations",
    "ner",
    "span",
    "pun_span",
    "pun_spans",
)
_MOST_LISTED = 20

Columns = str | Mapping[str, str]


def parse(columns: Columns) -> dict[str, str]:
    """
    >>> parse("text=Joke, pun = Word, if any")
    {'text': 'joke', 'pun': 'word, if any'}
    """
    if isinstance(columns, str):
        parts = [part for part in re.split(r",(?=\s*\w+\s*=)", columns) if part.strip()]
    else:
        parts = [f"{role}={name}" for role, name in columns.items()]
    chosen: dict[str, str] = {}
    for part in parts:
        role, _, name = (piece.strip().lower() for piece in part.partition("="))
        if role not in NAMES or not name or role in chosen:
            raise CorpusError(
                f"Cannot read --columns {quoted(part)}. Write it as text=A,pun=B, "
                f"naming each of these at most once: {', '.join(NAMES)}."
            )
        chosen[role] = name
    return chosen


def as_flag(columns: Columns) -> str:
    return ",".join(f"{role}={name}" for role, name in sorted(parse(columns).items()))


def roles(names: Collection[str], chosen: Mapping[str, str]) -> dict[str, str]:
    """The column of each role that the file has. One that the user chose has no other role."""
    found = {role: name for role, name in chosen.items() if name in names}
    for role, usual in NAMES.items():
        name = next((name for name in usual if name in names and name not in chosen.values()), None)
        if name and role not in chosen:
            found[role] = name
    return found


def listed(names: Iterable[str]) -> str:
    shown = [quoted(name) for name in names if name]
    return ", ".join(shown[:_MOST_LISTED]) + ", ..." * (len(shown) > _MOST_LISTED) or "none"
