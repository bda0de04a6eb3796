"""When two names mean one model."""

import re

# What a server adds to a model's name: a date or a revision.
_RELEASE = r"(-\d[\d-]{3,}|@\w+)?"


def _untagged(name: str) -> str:
    return name.removesuffix(":latest").casefold()


def are_same(one: str, other: str) -> bool:
    """Ollama lists a name with its default tag, and repeats it as it was asked for.

    >>> are_same("llama3.2", "llama3.2:latest"), are_same("llama3.2", "llama3.2:1b")
    (True, False)
    """
    return _untagged(one) == _untagged(other)


def is_release(model: str, of: str) -> bool:
    """
    >>> is_release("gpt-4o-2024-08-06", of="gpt-4o"), is_release("gpt-4o-mini", of="gpt-4o")
    (True, False)
    """
    return bool(re.fullmatch(re.escape(_untagged(of)) + _RELEASE, _untagged(model)))
