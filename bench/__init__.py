"""What runs and compares: plan, run, store, score, render."""

import time

__version__ = "0.1.0"
IMPORTED_AT = time.time()


class UsageError(ValueError):
    """Bad usage or input. The message names the cause and the remedy."""


class UsageWarning(UserWarning):
    """The request was carried out, but may not be what was meant."""
