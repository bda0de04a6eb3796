"""Which column, or key, of a file holds what."""

import re
from collections.abc import Collection, Mapping
from functools import lru_cache

from corpora.corpus import CorpusError
from corpora.quoting import quoted

OPTIONAL_FIELDS = ("id", "split", "group", "language", "sounds_like")
OFFSETS = (
    *(("start", "end"), ("pun_start", "pun_end"), ("start_offset", "end_offset"), ("start_char", "end_char")),
    *(("start_index", "end_index"), ("start_idx", "end_idx"), ("begin", "end"), ("token_start", "token_end")),
)
# Optional fields have one name each: to read another would change the ids or the split of files that have it.
NAMES = {
    "text": ("text", "sentence", "joke", "tweet", "headline", "utterance", "content", "wordplay", "data"),
    "pun": (
        "pun",
        "pun_word",
        "punword",
        "pun_words",
        "location",
        "pun_location",
        "w_p",
        "target_word",
        "gold",
    ),
    "tokens": ("tokens", "words"),
    "labels": ("labels", "ner_tags", "pun_tags", "tags", "ner", "bio", "label"),
    "start": tuple(start for start, _ in OFFSETS),
    "end": tuple(end for _, end in OFFSETS),
    **{name: (name,) for name in OPTIONAL_FIELDS},
}
SPAN_NAMES = ("spans", "entities", "ents", "annotations", "span", "pun_span", "pun_spans")
TOKEN_NAMES = ("token", "tokens", "word", "words", "form")
# The last three name no column, and say how to read one.
_ROLES = (*NAMES, "has_pun", "unit", "types", "sheet")
_OF_A_PUN = re.compile(
    r"(?<![a-z])((pun|label|tag|span|location|annotation)s?|annotator_?[0-9ab]|gold)(?![a-z])"
)
_OF_A_SYSTEM = re.compile(r"(?<![a-z])(preds?|predicted|predictions?|hyp|hypothesis)(?![a-z])")
_UNITS = ("characters", "utf-16", "spaced", "tokens", "subwords")

Columns = str | Mapping[str, str]


def parse(columns: Columns) -> dict[str, str]:
    """`answer`, and `answer_` before any role, are for a file of answers.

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
        if role.removeprefix("answer_") not in (*_ROLES, "answer") or not name or role in chosen:
            raise CorpusError(
                f"Cannot read --columns {quoted(part)}. Write it as text=A,pun=B, "
                f"naming each of these at most once: {', '.join(_ROLES)}, answer."
            )
        if role.endswith("unit") and name not in _UNITS:
            raise CorpusError(
                f"Cannot read --columns {quoted(part)}. The unit is one of: {', '.join(_UNITS)}."
            )
        chosen[role] = name
    return chosen


def as_flag(columns: Columns) -> str:
    return ",".join(f"{role}={name}" for role, name in sorted(parse(columns).items()))


def for_each_file(columns: Columns) -> tuple[dict[str, str], dict[str, str]]:
    """What `score` is told of the corpus, and of the answers."""
    chosen = parse(columns)
    of_corpus = {role: name for role, name in chosen.items() if not role.startswith("answer")}
    return of_corpus, {role[len("answer_") :] or "pun": chosen[role] for role in chosen.keys() - of_corpus}


def named_columns(chosen: Mapping[str, str]) -> dict[str, str]:
    """The choices that name a column. `split` and `has_pun` may be `none`."""
    return {
        role: name
        for role, name in chosen.items()
        if role in (*NAMES, "has_pun") and not (role in ("split", "has_pun") and name == "none")
    }


def chosen_text(chosen: Mapping[str, str]) -> str:
    return chosen.get("text") or chosen.get("tokens", "")


def chosen_pun(chosen: Mapping[str, str]) -> str:
    """The column that the user says tells the pun, in whichever form."""
    return chosen.get("pun") or chosen.get("labels") or chosen.get("start", "")


@lru_cache(maxsize=1024)
def plain(name: str) -> str:
    return name.replace(" ", "_").replace("-", "_")


def roles(names: Collection[str], chosen: Mapping[str, str]) -> dict[str, str]:
    """The first column of each role that the file has. One that the user chose has no other role."""
    found = {role: name for role, name in named_columns(chosen).items() if name in names}
    free = {plain(name): name for name in names if name not in found.values()}
    for role, usual in NAMES.items():
        if role not in chosen and (name := next((free[name] for name in usual if name in free), None)):
            found[role] = name
    return found


def names_text(name: str, chosen: Mapping[str, str]) -> bool:
    """Whether a text, or its tokens, may stand under this name."""
    return plain(name) in (*NAMES["text"], *TOKEN_NAMES) or name in (chosen.get("text"), chosen.get("tokens"))


def is_prediction(name: str) -> bool:
    return bool(_OF_A_SYSTEM.search(name))


def is_usual(name: str) -> bool:
    """Whether corpora tell their pun under this name."""
    return plain(name) in (*NAMES["pun"], *NAMES["labels"], *SPAN_NAMES)


def may_tell_pun(name: str) -> bool:
    """Also such as `pun_2`, or CoNLL's numbers. `check --out` sets a column aside as `given_NAME`."""
    return (
        is_usual(name) or name.isdecimal() or (bool(_OF_A_PUN.search(name)) and not name.startswith("given_"))
    )
