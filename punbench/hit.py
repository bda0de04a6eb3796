"""What `scan` finds."""

from dataclasses import dataclass

from punbench.tiers import Tier


@dataclass(frozen=True, slots=True)
class Hit:
    """A pun in a document.

    - `file` is the file's name, or None for a string.
    - `line` is that of the marked word, from 1. In DOCX, ODT, RTF and EPUB, it is its paragraph's number.
    - `time` is when its subtitle appears, as HH:MM:SS, or None. `section` is the nearest heading, or None.
    - `text` is its sentence, or a question with its answer. `words` are the marked words, at `spans` in it.
    - `before` and `after` are the neighbouring passages, and are empty at the ends of the document.
    - `probability` is the score of the marked word. `language` is the one that the passage was read in.
    - `tier` is "likely" or "possible". With `top` or a `threshold`, it may also be "unlikely".
    - `sounds_like`, `locator` and `stands_in_for` are as in `Found`.
    """

    file: str | None
    line: int
    time: str | None
    text: str
    words: list[str]
    spans: list[tuple[int, int]]
    sounds_like: str | None
    probability: float
    locator: str
    stands_in_for: str
    before: str = ""
    after: str = ""
    section: str | None = None
    language: str = ""
    tier: Tier = "likely"
