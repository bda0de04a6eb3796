"""A user's locator, which this process never imports. A host process does, and forks for each use of it.

So no fit sees what another left in a class or a module, a crash ends only that fit, and libraries load once.
The host is a plain subprocess, since multiprocessing refuses to start one from a Dask worker, and a worker of
loky's either keeps its state or imports everything again.
"""

import atexit
import os
import pickle
import secrets
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from bench.results.files import checksum, digest
from bench.running.isolation import host
from bench.running.isolation.host import Order, SourceFile
from bench.running.outcomes import Unfinished
from locators.support import progress

Result = TypeVar("Result")
_POLL_S = 0.02
_HOSTS_KEPT = 3  # each holds its libraries in memory
_START = f"import sys; sys.path[:] = sys.argv[2:]; del sys.argv[2:]; import {host.__name__} as m; m.serve()"


def _search_path() -> list[str]:
    return list(map(os.path.abspath, [*sys.path, "."]))


@dataclass
class UserCode:
    """`locator` is `module:Class`, an installed package's name for one, or GIVEN for the `copy` of an object.

    `sources` are the user's files that load with the class, by their modules' names. The first call finds
    them, and a worker that lacks one is given it. No other request has the same `token`, or shares its host.
    """

    locator: str
    copy: bytes = field(default=b"", repr=False)
    path: list[str] = field(default_factory=_search_path, repr=False)
    sources: dict[str, SourceFile] = field(default_factory=dict, repr=False)
    token: str = field(default_factory=secrets.token_hex)

    @property
    def digest(self) -> str:
        """Of the code as it loads. It only tells rows apart."""
        files = {file.place: checksum(file.content) for file in self.sources.values()}
        return digest([checksum(self.copy), files])[:16]

    def call(self, function: Callable[..., Result], *arguments: Any, seed: int = 0) -> Result:
        order = Order(self.locator, self.copy, self.sources, seed, function, arguments)
        reply, sources = _host(self.token).ask(order, self.path)
        self.sources = self.sources or sources
        if isinstance(reply, Unfinished | KeyboardInterrupt):
            raise reply
        return reply


class _Host:
    """Our end of it. A byte on its standard input says that an order is in the folder."""

    def __init__(self) -> None:
        self._temporary = TemporaryDirectory(prefix="punbench-")
        self._folder = Path(self._temporary.name)
        self._process: Any = None

    def _start(self, order: Order, path: list[str]) -> None:
        for source in order.sources.values():
            if not Path(source.path).exists():
                (carried := self._folder / "sources" / source.place).parent.mkdir(parents=True, exist_ok=True)
                carried.write_bytes(source.content)
        path = list(dict.fromkeys([*_search_path(), *path, str(self._folder / "sources")]))
        command = [sys.executable, "-c", _START, str(self._folder), *path]
        environment = host.ENVIRONMENT | os.environ
        self._process = subprocess.Popen(command, bufsize=0, stdin=subprocess.PIPE, env=environment)

    def _stop(self) -> None:
        if self._process:
            with self._process:  # closes its standard input, which ends a fork too
                self._process.kill()

    def __del__(self) -> None:
        self._stop()
        self._temporary.cleanup()

    def ask(self, order: Order, path: list[str]) -> tuple[Any, dict[str, SourceFile]]:
        reply, status, share_done = (self._folder / name for name in ("reply", "status", "progress"))
        for file in (reply, status, share_done):
            file.unlink(missing_ok=True)
        (self._folder / "order").write_bytes(pickle.dumps(order))
        if self._process and self._process.poll() is None:
            self._process.stdin.write(b"\n")
        else:
            self._stop()
            self._start(order, path)
        try:
            while self._process.poll() is None and not status.exists():
                time.sleep(_POLL_S)
                with suppress(FileNotFoundError, ValueError):
                    progress.report(float(share_done.read_bytes()))
        except BaseException:
            self._stop()
            raise
        if reply.exists():
            return pickle.loads(reply.read_bytes())
        code = int(status.read_bytes()) if status.exists() else self._process.returncode
        how = f"exited with status {code}" if code >= 0 else f"was ended ({signal.strsignal(-code)})"
        raise Unfinished("failed", f"The locator's process {how} before it answered.")


@lru_cache(_HOSTS_KEPT)
def _host(token: str) -> _Host:
    return _Host()


end_hosts = atexit.register(_host.cache_clear)
