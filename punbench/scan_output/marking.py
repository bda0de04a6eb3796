"""A hit's passage in pieces, for an output that sets its marked words off."""

from collections.abc import Iterator

from bench.escaping import terminal
from punbench.hit import Hit


def pieces(hit: Hit) -> Iterator[tuple[str, bool]]:
    """Each with whether it is marked. None is empty, and control characters are spelled out."""
    position = 0
    for start, end in hit.spans:
        if start > position:
            yield terminal(hit.text[position:start]), False
        yield terminal(hit.text[start:end]), True
        position = end
    if position < len(hit.text):
        yield terminal(hit.text[position:]), False
