"""How many threads a piece of work gets."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from threading import Lock
from typing import Any

_lock = Lock()
_undo = ExitStack()
_inside = 0


@lru_cache(maxsize=1)
def _libraries(modules_imported: int) -> Any:
    """The search takes milliseconds, so it is repeated only if an import may have brought another BLAS."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


@contextmanager
def one_thread() -> Iterator[None]:
    """For numpy's and scipy's small products. More threads would spin against those of other processes, and
    would round otherwise. The limit is the whole process's, so the last caller to leave puts it back."""
    global _inside
    with _lock:
        if not _inside:
            _undo.enter_context(_libraries(len(sys.modules)).limit(limits=1))
        _inside += 1
    try:
        yield
    finally:
        with _lock:
            _inside -= 1
            if not _inside:
                _undo.close()
