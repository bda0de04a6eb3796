"""From the papers' scores to their marks. Stored predictions can go through these without torch."""

from collections.abc import Callable, Sequence


def mark(scores: Sequence[float], threshold: float, always_answer: bool) -> list[int]:
    """The tokens that reach the threshold (Equation 18), or else the top one if every text has a pun."""
    marked = [index for index, score in enumerate(scores) if score >= threshold]
    if always_answer and scores and not marked:
        return [max(range(len(scores)), key=lambda index: (scores[index], index))]
    return marked


def last_word(marked: list[int]) -> list[int]:
    """LW: keep only the last marked word.

    >>> last_word([1, 4, 5])
    [5]
    """
    return marked[-1:]


def last_sequence(marked: list[int]) -> list[int]:
    """LS: keep only the last unbroken run of marked words.

    >>> last_sequence([1, 4, 5])
    [4, 5]
    """
    start = max(len(marked) - 1, 0)
    while start > 0 and marked[start - 1] == marked[start] - 1:
        start -= 1
    return marked[start:]


POSTPROCESSING: dict[str, Callable[[list[int]], list[int]]] = {
    "none": list,
    "lw": last_word,
    "ls": last_sequence,
}
