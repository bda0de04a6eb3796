"""How much each text counts, so that making more twins does not make puns seem rarer."""

from collections import Counter
from collections.abc import Sequence

from corpora import Example


def text_weights(examples: Sequence[Example]) -> list[float]:
    """1, except that a group's texts without a pun together count no more than its puns.

    >>> pun, twin = Example(["a"], "en", [0], "g"), Example(["b"], "en", group="g")
    >>> text_weights([pun, twin, twin, Example(["c"], "en", group="h")])
    [1.0, 0.5, 0.5, 1.0]
    """
    puns = Counter(example.group for example in examples if example.gold and example.group)
    others = Counter(example.group for example in examples if not example.gold)
    return [
        min(puns[own.group] / others[own.group], 1.0) if puns[own.group] and not own.gold else 1.0
        for own in examples
    ]
