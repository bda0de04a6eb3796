"""Language codes."""


def language_code(tag: str) -> str:
    """Lexicons and encoders are chosen by the language alone.

    >>> language_code("pt-BR"), language_code("EN")
    ('pt', 'en')
    """
    return tag.strip().lower().replace("_", "-").partition("-")[0]
