"""A user's locator, which this process never imports: each use of it gets a fresh process.

So no fit sees what another left in a class or a module, a crash ends only that fit, and an edit takes effect.
It is a plain subprocess, since multiprocessing and loky refuse to start one from a Dask worker.
"""

import faulthandler
import os
import pickle
import random
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NamedTuple, TypeVar

from bench.running.isolation import instances
from bench.running.outcomes import Stopped, Unfinished
from bench.running.provenance import is_the_users
from locators import LocatorError, registry
from locators.support import progress

Result = TypeVar("Result")
_TIME_TO_EXIT_S = 10
_SEEDERS = {"numpy.random": "seed", "torch": "manual_seed"}
_START = f"import sys; sys.path[:] = sys.argv[2:]; del sys.argv[2:]; import {__name__} as m; m.serve()"


def _search_path() -> tuple[str, ...]:
    return tuple(map(os.path.abspath, [*sys.path, "."]))


class SourceFile(NamedTuple):
    path: str
    content: bytes


@dataclass(frozen=True)
class UserCode:
    """`locator` is `module:Class`, an installed package's name for one, or GIVEN for the `copy` of an object.

    `sources` are the user's files that load with the class, by their places in a package. A worker that
    lacks one is given it.
    """

    locator: str
    copy: bytes = field(default=b"", repr=False)
    path: tuple[str, ...] = field(default_factory=_search_path, repr=False)
    sources: Mapping[str, SourceFile] = field(default_factory=dict, repr=False)

    def call(self, function: Callable[..., Result], *arguments: Any, seed: int = 0) -> Result:
        with tempfile.TemporaryDirectory(prefix="punbench-") as name:
            folder = Path(name)
            for place, source in self.sources.items():
                if not Path(source.path).exists():
                    (carried := folder / "sources" / place).parent.mkdir(parents=True, exist_ok=True)
                    carried.write_bytes(source.content)
            request = pickle.dumps((os.getpid(), seed, self)) + pickle.dumps((function, arguments))
            (folder / "request").write_bytes(request)
            reply = _reply(folder, list(dict.fromkeys([*_search_path(), *self.path, f"{folder}/sources"])))
        if isinstance(reply, Stopped | KeyboardInterrupt):
            raise reply
        return reply


def _reply(folder: Path, path: list[str]) -> Any:
    environment = {"PYTHONHASHSEED": "0"} | os.environ  # which fixes the order of sets
    command = [sys.executable, "-c", _START, str(folder), *path]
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
    if (folder / "reply").exists():
        return pickle.loads((folder / "reply").read_bytes())
    status = process.returncode
    how = f"exited with status {status}" if status >= 0 else f"was ended ({signal.strsignal(-status)})"
    return Stopped(Unfinished("failed", f"The locator's process {how} before it answered."))


# What follows runs in the new process.

loaded_sources: dict[str, SourceFile] = {}


def _watch_imports(seed: int) -> None:
    """Libraries are seeded as they load, since a user's module may draw weights as it is imported."""
    usual_code, usual_run = SourceFileLoader.get_code, SourceFileLoader.exec_module

    def get_code(self: SourceFileLoader, fullname: str) -> CodeType | None:
        if not is_the_users(path := Path(self.path).absolute()):
            return usual_code(self, fullname)
        # Not from bytecode, which hides an edit that keeps the file's size and falls in the same second.
        source = path.read_bytes()
        ending = "/__init__.py" if path.stem == "__init__" else ".py"
        loaded_sources[fullname.replace(".", "/").lstrip("/") + ending] = SourceFile(str(path), source)
        return compile(source, path, "exec", dont_inherit=True)

    def exec_module(self: SourceFileLoader, module: ModuleType) -> None:
        usual_run(self, module)
        if seeder := _SEEDERS.get(module.__name__):
            getattr(module, seeder)(seed)

    random.seed(seed)
    SourceFileLoader.get_code, SourceFileLoader.exec_module = get_code, exec_module  # type: ignore[assignment]


def _load(code: UserCode) -> None:
    if code.copy:
        instances.install(code.copy)
    registry.locator_class(code.locator)
    for place, source in loaded_sources.items():
        if code.sources.get(place, source).content != source.content:
            raise LocatorError(f"{place} was edited during the run. Run it again.")


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


def serve() -> None:
    folder = Path(sys.argv.pop())

    def note_progress(done: float) -> None:
        (folder / "progress").write_bytes(b"%f" % done)

    faulthandler.enable()  # so that a crash in a library shows the user's line
    try:
        with (folder / "request").open("rb") as request, progress.listening(note_progress):
            parent, seed, code = pickle.load(request)
            threading.Thread(target=_end_with, args=[parent], daemon=True).start()
            _watch_imports(seed)
            function, arguments = pickle.load(request)
            _load(code)
            reply = function(*arguments)
    except KeyboardInterrupt:
        reply = KeyboardInterrupt()
    except (Exception, SystemExit) as error:
        reply = Stopped(Unfinished.because(error), isinstance(error, LocatorError))
    (folder / "partial").write_bytes(pickle.dumps(reply))
    (folder / "partial").rename(folder / "reply")
