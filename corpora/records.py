"""The two records that a locator sees."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Text:
    """What `Locator.locate` gets: a text's `tokens`, and the code of its `language`.

    It has no id and no raw string, since both give PUNTUGUESE's labels away.

    >>> Text(["A", "little", "whine"], "en").tokens
    ('A', 'little', 'whine')
    """

    tokens: Sequence[str]
    language: str

    def __post_init__(self) -> None:
        if isinstance(self.tokens, str):
            raise TypeError("tokens must be a sequence of strings, not one string")
        object.__setattr__(self, "tokens", tuple(self.tokens))


@dataclass(frozen=True)
class Example(Text):
    """A text with its answer. Only `Locator.fit` sees these.

    - `gold` has the indices of the pun's tokens, and is empty where there is no pun.
    - `group` is a name that a joke shares with its retellings and edited copies. It has no other meaning.
    - `alternatives` are the words that the pun sounds like, where the corpus gives them.
    """

    gold: Sequence[int] = ()
    group: str = ""
    alternatives: Sequence[str] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "gold", tuple(sorted(set(self.gold))))
        object.__setattr__(self, "alternatives", tuple(self.alternatives))
        if any(not 0 <= index < len(self.tokens) for index in self.gold):
            raise ValueError(f"gold indices {self.gold} do not fit a text of {len(self.tokens)} tokens")

    @property
    def text(self) -> Text:
        """The text alone, as `Locator.locate` gets it."""
        return Text(self.tokens, self.language)
