"""What runs and compares: plan, run, store, score, render."""

import os
import time

__version__ = "0.2.0"
IMPORTED_AT = time.time()
# The hub's client goes to the network for its telemetry, even when every file is cached.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")


class UsageError(ValueError):
    """Bad usage or input. The message names the cause and the remedy."""


class UsageWarning(UserWarning):
    """The request was carried out, but may not be what was meant."""
