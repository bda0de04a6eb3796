"""Work on a text that several fits of one process would repeat.

    with memo.sharing():
        locator.fit(train, dev)

Outside `sharing`, nothing is read from the memo or kept in it, so a timing is that of the whole work. Inside,
the time that earlier fits spent on what this one reuses is counted, so that it can be added to this one's.
"""

import time
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from threading import Lock
from typing import Any, TypeVar

Item = TypeVar("Item", bound=Hashable)
Value = TypeVar("Value")
LIMIT_BYTES = 2**29


@dataclass
class Use:
    """One stay inside `sharing`."""

    saved_s: float = 0.0


@dataclass(slots=True)
class _Held:
    value: Any
    size: int
    seconds: float
    last_use: Use


class Memo:
    """Past its `limit` in bytes, it forgets what was used longest ago."""

    def __init__(self, limit: int = LIMIT_BYTES) -> None:
        self.limit = limit
        self.size = 0
        self._held: OrderedDict[Hashable, _Held] = OrderedDict()
        self.use = Use()
        self._lock = Lock()

    def recall(
        self,
        kind: Hashable,
        items: Sequence[Item],
        compute: Callable[[list[Item]], Iterable[Value]],
        size_of: Callable[[Value], int],
    ) -> list[Value]:
        """Each item's value. `compute` gets those that are not held, and no value may depend on the others.

        `kind` says what else decides a value.
        """
        with self._lock:
            found = {item: self._used((kind, item)) for item in items if (kind, item) in self._held}
            if missing := [item for item in dict.fromkeys(items) if item not in found]:
                start = time.perf_counter()
                values = list(compute(missing))
                each_s = (time.perf_counter() - start) / len(missing)
                for item, value in zip(missing, values, strict=True):
                    found[item] = value
                    self._keep((kind, item), _Held(value, size_of(value), each_s, self.use))
        return [found[item] for item in items]

    def _used(self, key: Hashable) -> Any:
        self._held.move_to_end(key)
        if (held := self._held[key]).last_use is not self.use:
            held.last_use = self.use
            self.use.saved_s += held.seconds
        return held.value

    def _keep(self, key: Hashable, held: _Held) -> None:
        self._held[key] = held
        self.size += held.size
        while self.size > self.limit:
            self.size -= self._held.popitem(last=False)[1].size

    def clear(self) -> None:
        with self._lock:
            self._held.clear()
            self.size = 0


SHARED = Memo()
_active: ContextVar[Memo | None] = ContextVar("memo", default=None)


def active() -> Memo | None:
    return _active.get()


@contextmanager
def sharing(memo: Memo = SHARED) -> Iterator[Use]:
    """What is kept inside is still there the next time, until `clear`."""
    token = _active.set(memo)
    memo.use = Use()
    try:
        yield memo.use
    finally:
        _active.reset(token)
