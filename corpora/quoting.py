"""A user's strings, made fit for one line of a terminal."""

_LONGEST_QUOTE = 60


def harmless(text: str) -> str:
    r"""The text with its control characters spelled out.

    >>> print(harmless("café\x1b[2J\n"))
    café\x1b[2J\n
    """
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def quoted(value: object) -> str:
    """A value in quotes for a message, cut short where it is long."""
    text = str(value)
    return f"'{harmless(text[:_LONGEST_QUOTE])}{'...' if len(text) > _LONGEST_QUOTE else ''}'"
