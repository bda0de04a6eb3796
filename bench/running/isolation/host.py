"""The process that imports a user's locator. It runs each order in a fork of itself, and stays as it was.

Where a fork is not safe, it runs one order itself and ends, and the next order starts a new host.
"""

import atexit
import faulthandler
import gc
import multiprocessing.util
import os
import pickle
import random
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

from bench.results.files import write_atomically
from bench.running.isolation import instances
from bench.running.outcomes import Unfinished
from bench.running.provenance import imported_by, is_the_users
from locators import LocatorError, registry
from locators.support import progress

# The first fixes the order of sets. The second spares a thread that pandas would start through pyarrow.
ENVIRONMENT = {"PYTHONHASHSEED": "0", "JE_ARROW_MALLOC_CONF": "background_thread:false"}
_SEEDERS = {"random": "seed", "numpy.random": "seed", "torch": "manual_seed"}
# These are slow to import, and known to be safe to import early.
_IMPORTED_AHEAD = ("numpy", "pandas", "scipy", "sklearn", "torch")
_TIME_TO_EXIT_S = 10


class SourceFile(NamedTuple):
    """`place` is its path within its package."""

    place: str
    path: str
    content: bytes


class Order(NamedTuple):
    """A function to call once the locator is loaded. The first three fields are those of its `UserCode`."""

    locator: str
    copy: bytes
    sources: dict[str, SourceFile]
    seed: int
    function: Callable[..., Any]
    arguments: tuple[Any, ...]


class _Importer:
    """Notes the user's files, and seeds libraries as they load, since a module may draw as it is imported."""

    def __init__(self) -> None:
        self.seed: int | None = None
        self.sources: dict[str, SourceFile] = {}
        usual_code, usual_run = SourceFileLoader.get_code, SourceFileLoader.exec_module

        def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
            if not is_the_users(path := os.path.abspath(loader.path)):  # noqa: PTH100 (links stay)
                return usual_code(loader, name)
            # Not from bytecode, which hides an edit that keeps the file's size and falls in the same second.
            ending = "/__init__.py" if loader.is_package(name) else ".py"
            place = name.replace(".", "/").lstrip("/") + ending
            self.sources[name] = SourceFile(place, path, Path(path).read_bytes())
            return compile(self.sources[name].content, path, "exec", dont_inherit=True)

        def exec_module(loader: SourceFileLoader, module: ModuleType) -> None:
            usual_run(loader, module)
            if seeder := _SEEDERS.get(module.__name__):
                getattr(module, seeder)(self.seed)

        SourceFileLoader.get_code, SourceFileLoader.exec_module = get_code, exec_module  # type: ignore[assignment]

    def load(self, order: Order) -> None:
        """For another seed, the user's modules are imported again, and their libraries are not."""
        if order.seed == self.seed:
            return
        self.seed = order.seed
        for name in [*self.sources, registry.entry(order.locator).target.partition(":")[0]]:
            sys.modules.pop(name, None)
        for name in _SEEDERS.keys() & sys.modules.keys():
            getattr(sys.modules[name], _SEEDERS[name])(self.seed)
        if order.copy:
            instances.install(order.copy)
        registry.locator_class(order.locator)
        for name, source in self.sources.items():
            if order.sources.get(name, source).content != source.content:
                raise LocatorError(f"{source.place} was edited during the run. Run it again.")


def _import_ahead() -> None:
    """What every fork would import for itself: inside the user's functions, and inside torch's optimisers."""
    codes = [found.__code__ for found in gc.get_objects() if type(found) is FunctionType]
    names = {name for code in codes if is_the_users(code.co_filename) for name in imported_by(code, "")}
    wanted = sorted(name for name in names if name.partition(".")[0] in _IMPORTED_AHEAD)
    uses_torch = any(name.partition(".")[0] == "torch" for name in [*wanted, *sys.modules])
    for name in [*wanted, *(["torch._dynamo"] if uses_torch else []), "joblib"]:
        with suppress(Exception):  # it may be no module, and any other fault is for the fit to meet
            import_module(name)


def _count(what: str) -> int:
    return len(list(Path("/proc/self", what).glob("*")))


def _can_fork(open_files: int) -> bool:
    """Forks would share their place in an open file, and hang on a thread of OpenMP's or of a GPU."""
    if sys.platform != "linux":
        return False
    _import_ahead()
    _in_a_fork(lambda: None)  # numpy's threads stop by themselves at a fork
    return _count("task") == 1 and _count("fd") <= open_files


@contextmanager
def _replying_on_error(folder: Path) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit, KeyboardInterrupt) as error:
        reply = KeyboardInterrupt() if isinstance(error, KeyboardInterrupt) else Unfinished.because(error)
        write_atomically(folder / "reply", pickle.dumps((reply, {})))
    signal.alarm(_TIME_TO_EXIT_S)  # a thread that the code left running must not hold the run


def _end_with_the_run(signals: int) -> None:
    os.read(signals, 1)  # no order comes during another, so this returns only when the run has let go
    os._exit(1)


def _in_a_fork(work: Callable[[], None]) -> int:
    """Returns its exit status. It ends as Python does, but cleans up only what it made itself."""
    sys.stdout.flush()
    random_state = random.getstate()
    if fork := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(fork, 0)[1])
    try:
        random.setstate(random_state)  # which a fork changes
        atexit._clear()
        atexit.register(multiprocessing.util._exit_function)  # type: ignore[attr-defined]
        work()
        threading._shutdown()  # type: ignore[attr-defined]
        atexit._run_exitfuncs()
        sys.stdout.flush()
    finally:
        os._exit(0)


def _answer(folder: Path, signals: int, importer: _Importer, order: Order) -> None:
    def note_progress(done: float) -> None:
        (folder / "progress").write_bytes(b"%f" % done)

    threading.Thread(target=_end_with_the_run, args=[signals], daemon=True).start()
    with _replying_on_error(folder), progress.listening(note_progress):
        importer.load(order)
        sources = dict(importer.sources)
        write_atomically(folder / "reply", pickle.dumps((order.function(*order.arguments), sources)))


def serve() -> None:
    folder, importer = Path(sys.argv.pop()), _Importer()
    signals = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    open_files = _count("fd")
    faulthandler.enable()  # so that a crash in a library shows the user's line
    with _replying_on_error(folder):
        importer.load(order := pickle.loads((folder / "order").read_bytes()))
        if not _can_fork(open_files):
            _answer(folder, signals, importer, order)
            return
        gc.freeze()  # or each fork's collector would walk, and so copy, all that was imported
        while True:
            status = _in_a_fork(partial(_answer, folder, signals, importer, order))
            write_atomically(folder / "status", b"%d" % status)
            if not os.read(signals, 1):
                return
            order = pickle.loads((folder / "order").read_bytes())
