"""What follows `--set`. The backend that has the setting's type reads its value."""

from bench import UsageError


def split_assignment(assignment: str) -> tuple[str, str, str]:
    """The locator, the setting and the value's text, of what follows `--set`.

    >>> split_assignment("kit.mine:Mine.rate=0.5")
    ('kit.mine:Mine', 'rate', '0.5')
    """
    key, equals, text = assignment.partition("=")
    locator, _, setting = key.strip().rpartition(".")
    if not (equals and locator):
        raise UsageError(f"Cannot read --set {assignment}. Write --set LOCATOR.SETTING=VALUE.")
    return locator, setting, text
