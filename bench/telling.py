"""Progress and errors, on standard error."""

import sys

from bench.escaping import terminal


def tell(message: str) -> None:
    print(terminal(message), file=sys.stderr, flush=True)
