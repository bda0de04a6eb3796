"""Which seed each fit gets."""

MOST_REPEATS = 100


def of_fit(repeat: int, fold: int) -> int:
    """No two fits of a row share a seed, since they would share its luck.

    >>> of_fit(0, 0), of_fit(1, 0), of_fit(0, 1), of_fit(2, 4)
    (0, 1, 100, 402)
    """
    return repeat + MOST_REPEATS * fold
