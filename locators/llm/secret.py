"""The key, which goes to the server and nowhere else."""

import os
import re

from locators.interface import LocatorError

_VARIABLE = "OPENAI_API_KEY"
# A shorter key is a stand-in for a server that wants none, such as "ollama", and may be a word of a text.
_SHORTEST_REAL = 12
_MASK = "[key]"


def _given() -> str:
    return os.environ.get(_VARIABLE, "").strip()


def key() -> str:
    """The client insists on one, even for a server that does not."""
    if not ((given := _given()).isascii() and given.isprintable()):
        raise LocatorError(f"{_VARIABLE} holds a character that no key has. Copy it again.")
    return given or "none"


def advice() -> str:
    return f"Check {_VARIABLE}." if _given() else f"{_VARIABLE} is not set."


def hidden(text: str) -> str:
    return text.replace(_given(), _MASK) if len(_given()) >= _SHORTEST_REAL else text


def hidden_in_error(text: str) -> str:
    """Servers quote a wrong key, of any length."""
    return re.sub(rf"(?<!\w){re.escape(_given())}(?!\w)", _MASK, hidden(text)) if _given() else text
