"""A user's locator, which this process never imports: each use of it gets a fresh process.

So no fit sees what another left in a class or a module, a crash ends only that fit, and an edit takes effect.
"""

import hashlib
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from bench.running import child
from bench.running.outcomes import Unfinished
from locators import LocatorError, progress

_TIME_TO_EXIT_S = 10
Result = TypeVar("Result")


class Stopped(LocatorError):
    """The user's code gave no result. `is_usage` is whether it ended on one of our own messages."""

    def __init__(self, outcome: Unfinished, is_usage: bool = False) -> None:
        super().__init__(outcome, is_usage)
        self.outcome, self.is_usage = outcome, is_usage

    def __str__(self) -> str:
        return self.outcome.reason


def python_path() -> str:
    return os.environ.get("PYTHONPATH", "")


def file_hash(path: str | Path) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest() if Path(path).is_file() else ""


@dataclass(frozen=True)
class OwnCode:
    """`locator` is `module:Class`, an installed package's name for one, or GIVEN.

    `path` is the caller's `sys.path`. `files` are the hashes, by path, of the source that is known before a
    fit, and `source_path` the folders that it is imported from. `carried` holds those files themselves, for
    a worker on another machine.
    """

    locator: str
    given: bytes = field(default=b"", repr=False)
    path: tuple[str, ...] = field(default_factory=lambda: tuple(map(os.path.abspath, sys.path)), repr=False)
    python_path: str = field(default_factory=python_path, repr=False)
    files: Mapping[str, str] = field(default_factory=dict, repr=False)
    source_path: tuple[str, ...] = field(default=(), repr=False)
    carried: Mapping[str, bytes] | None = field(default=None, repr=False)

    def for_travel(self) -> "OwnCode":
        own = [name for name in self.files if not child.is_installed(Path(name))]
        return replace(self, carried={name: Path(name).read_bytes() for name in own})

    def call(
        self, function: Callable[..., Result], *arguments: Any, seed: int = 0
    ) -> tuple[Result, dict[str, str], list[str]]:
        """The function's result, the hash of each file of the user's that ran, and `sys.path` at the end."""
        with tempfile.TemporaryDirectory(prefix="punbench-") as name:
            folder = Path(name)
            copies = folder / "source"
            setup = os.getpid(), self._unpack(copies), seed, self.given
            (folder / "request").write_bytes(pickle.dumps(setup) + pickle.dumps((function, arguments)))
            _run_child(folder)
            result, loaded, path = pickle.loads((folder / "reply").read_bytes())
            # A file that is gone was a library's generated one.
            ran = {p.removeprefix(str(copies)): own for p, own in loaded.items() if Path(p).exists()}
        if isinstance(result, Stopped):
            raise result
        if edited := [path for path, own in ran.items() if self.files.get(path, own) != own]:
            raise Stopped(edited_meanwhile(edited[0]))
        return result, ran, path

    def _unpack(self, copies: Path) -> list[str]:
        """Returns the process's `sys.path`. Carried files keep their whole paths, below `copies`."""
        if self.carried is None:
            return list(self.path)
        for name, content in self.carried.items():
            copy = Path(f"{copies}{name}")
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(content)
        return [*(f"{copies}{place}" for place in self.source_path), *sys.path]


def edited_meanwhile(path: str) -> Unfinished:
    return Unfinished("failed", f"{Path(path).name} was edited during the run. Run it again.")


def _run_child(folder: Path) -> None:
    # -P keeps the script's own folder off the path. A fixed hash seed fixes the order of sets.
    command, environment = (
        [sys.executable, "-P", child.__file__, str(folder)],
        {"PYTHONHASHSEED": "0"} | os.environ,
    )
    with subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL) as process:
        try:
            deadline = float("inf")
            while process.returncode is None and time.monotonic() < deadline:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(0.2)
                with suppress(FileNotFoundError, ValueError):
                    progress.report(float((folder / "progress").read_bytes()))
                if (folder / "reply").exists():  # a thread that the code left running must not hold the run
                    deadline = min(deadline, time.monotonic() + _TIME_TO_EXIT_S)
        finally:
            process.kill()
    if (folder / "interrupted").exists():
        raise KeyboardInterrupt
    if not (folder / "reply").exists():
        status = process.returncode
        how = f"exited with status {status}" if status >= 0 else f"was ended ({signal.strsignal(-status)})"
        raise Stopped(Unfinished("failed", f"The locator's process {how} before it answered."))
