"""The two records that a locator sees."""

from collections.abc import Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Text:
    """What `Locator.locate` gets: a text's `tokens`, and the code of its `language`.

    It has no id and no raw string, since both give PUNTUGUESE's labels away.

    `before` has the tokens of the passage before it, where `scan` reads running text. A locator may read them
    or not, and scores only `tokens`. In a corpus it is empty.

    >>> Text(["A", "little", "whine"], "en").tokens
    ('A', 'little', 'whine')
    """

    tokens: Sequence[str]
    language: str
    before: Sequence[str] = field(default=(), kw_only=True, repr=False)

    def __post_init__(self) -> None:
        if isinstance(self.tokens, str):
            raise TypeError("tokens must be a sequence of strings, not one string")
        object.__setattr__(self, "tokens", tuple(self.tokens))
        object.__setattr__(self, "before", tuple(self.before))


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
        return Text(self.tokens, self.language, before=self.before)
