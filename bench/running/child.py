"""The fresh process in which a user's code runs. It is started by its path, from `own_code.py`."""

import faulthandler
import hashlib
import os
import pickle
import random
import sys
import sysconfig
import threading
import time
from functools import partial
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

_SEEDERS = {"numpy.random": "seed", "torch": "manual_seed"}
_HOME = Path(__file__).parents[2]
_NOT_THE_USERS = [
    Path(sysconfig.get_path("stdlib")),
    *(_HOME / package for package in ("bench", "corpora", "locators", "punbench")),
]


def is_installed(path: Path) -> bool:
    """Whether a file is Python's, a library's or ours, and so not one that the user edits."""
    in_site = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return in_site or any(map(path.is_relative_to, _NOT_THE_USERS))


def is_the_users(module: object) -> bool:
    file = getattr(module, "__dict__", {}).get("__file__") or ""
    return bool(file) and not is_installed(Path(file))


def _record_imports(ran: dict[str, str]) -> None:
    """Hash the very bytes that are compiled, however the file was found. Bytecode on disk may be stale."""
    usual = SourceFileLoader.get_code

    def get_code(self: SourceFileLoader, fullname: str) -> CodeType | None:
        path = Path(self.path).absolute()
        if is_installed(path):
            return usual(self, fullname)
        source = path.read_bytes()
        ran[os.path.normpath(path)] = hashlib.sha256(source).hexdigest()
        return compile(source, path, "exec", dont_inherit=True)

    SourceFileLoader.get_code = get_code  # type: ignore[assignment]


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


def _seed(seed: int) -> None:
    """Before the user's module is imported, which may draw weights. Libraries are seeded as they load."""
    usual = SourceFileLoader.exec_module

    def exec_module(self: SourceFileLoader, module: ModuleType) -> None:
        usual(self, module)
        if seeder := _SEEDERS.get(module.__name__):
            getattr(module, seeder)(seed)

    random.seed(seed)
    SourceFileLoader.exec_module = exec_module  # type: ignore[assignment]


def _note_progress(folder: Path, done: float) -> None:
    (folder / "progress").write_bytes(b"%f" % done)


def _serve(folder: Path) -> None:
    with (folder / "request").open("rb") as request:
        parent, sys.path[:], seed, locator = pickle.load(request)
        threading.Thread(target=_end_with, args=[parent], daemon=True).start()
        from bench.running import given, own_code
        from bench.running.outcomes import Unfinished
        from locators import LocatorError, progress

        faulthandler.enable()  # so that a crash in a library shows the user's line
        _seed(seed)
        ran: dict[str, str] = {}
        _record_imports(ran)
        reply: Any
        try:
            given.install(locator)
            function, arguments = pickle.load(request)
            with progress.listening(partial(_note_progress, folder)):
                reply = function(*arguments)
        except (Exception, SystemExit) as error:
            reply = own_code.Stopped(Unfinished.because(error), isinstance(error, LocatorError))
    (folder / "partial").write_bytes(pickle.dumps((reply, ran, sys.path)))
    (folder / "partial").rename(folder / "reply")


if __name__ == "__main__":
    _folder = Path(sys.argv.pop())
    try:
        _serve(_folder)
    except KeyboardInterrupt:
        (_folder / "interrupted").touch()
