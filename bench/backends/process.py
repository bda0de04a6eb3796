"""A new Python that calls the functions that it is sent.

It is a plain subprocess. multiprocessing would run an unguarded script again, and refuses to start a process
from a Dask worker. Calls and replies go through files, which nothing that the process prints can spoil.
"""

import faulthandler
import io
import math
import os
import pickle
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self, TypeVar

from bench.backends.lifetime import ended_together
from bench.backends.outcomes import Unfinished
from locators.support import progress

Result = TypeVar("Result")
_START = f"import sys; sys.path[:] = sys.argv[2:]; __import__('{__name__}').backends.process.serve()"
_SHORTEST_POLL_S = 0.0005
_LONGEST_POLL_S = 0.02
# A thread that the code left running must not hold the run.
_TIME_TO_EXIT_S = 10
_TIME_TO_STOP_S = 2


def search_path() -> list[str]:
    return [os.path.abspath(folder) for folder in sys.path]  # noqa: PTH100 (links stay)


class Process:
    """Its standard input is empty. It ends with all that it started: at `close`, or if we are killed.

    It imports from our folders, and then from the `further` ones. `variables` are added to its environment.
    Unless it `keeps_stdout`, it prints to standard error.
    """

    def __init__(
        self,
        further: Sequence[str] = (),
        variables: Mapping[str, str] | None = None,
        keeps_stdout: bool = False,
    ) -> None:
        with ExitStack() as stack:
            temporary = TemporaryDirectory(prefix="punbench-", ignore_cleanup_errors=True)
            self.folder = Path(stack.enter_context(temporary))
            (self.folder / "answered").touch()
            path = dict.fromkeys([*search_path(), *further])
            started = subprocess.Popen(
                [sys.executable, "-c", _START, str(self.folder), *path],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=None if keeps_stdout else 2,
                env={**os.environ, **(variables or {})},
                start_new_session=True,
            )
            self._process: Any = stack.enter_context(started)
            stack.enter_context(ended_together(started))
            self._cleanup = stack.pop_all()
        self._time_to_exit_s = _TIME_TO_EXIT_S
        self._calls = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """It ends as Python does, with its exit handlers, if that is soon enough."""
        with self._cleanup, suppress(subprocess.TimeoutExpired):
            self._process.stdin.close()
            self._process.wait(self._time_to_exit_s)

    def _has_answered(self) -> bool:
        """Each whole reply adds a byte to a file. Windows may refuse to open a file just renamed."""
        return (self.folder / "answered").stat().st_size == self._calls

    def _interrupt(self) -> None:
        """As Ctrl-C does. On Windows, the console has already passed that on."""
        self._time_to_exit_s = _TIME_TO_STOP_S
        if sys.platform != "win32":
            self._process.send_signal(signal.SIGINT)
        self._wait(until=time.monotonic() + _TIME_TO_STOP_S)
        if not self._has_answered():
            self._process.kill()
            self._process.wait()

    def _wait(self, until: float = math.inf) -> None:
        pause_s = _SHORTEST_POLL_S
        while self._process.poll() is None and not self._has_answered() and time.monotonic() < until:
            time.sleep(pause_s)
            pause_s = min(1.5 * pause_s, _LONGEST_POLL_S)
            with suppress(OSError, ValueError):  # there is none yet, or it is being written
                progress.report(float((self.folder / "progress").read_bytes()))

    def call(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """Whatever the function raises, or an end of the process, is raised here as `Unfinished`."""
        self._calls += 1
        if self._process.poll() is None:
            (self.folder / "call").write_bytes(pickle.dumps((function, arguments)))
            try:
                with suppress(OSError):  # it has just ended, which is told below
                    self._process.stdin.write(b"\n")
                self._wait()
            except BaseException:
                self._interrupt()
                raise
        if not self._has_answered():
            raise Unfinished("failed", f"The locator's process {self._how_it_ended()} before it answered.")
        result = pickle.loads((self.folder / "reply").read_bytes())
        if isinstance(result, Unfinished | KeyboardInterrupt):
            raise result
        return result

    def _how_it_ended(self) -> str:
        status = self._process.returncode
        return f"exited with status {status}" if status >= 0 else f"was ended ({signal.strsignal(-status)})"


# What follows runs in the new process.


def _reply(call: bytes) -> bytes:
    try:
        function, arguments = pickle.loads(call)
        return pickle.dumps(function(*arguments))
    except KeyboardInterrupt:
        return pickle.dumps(KeyboardInterrupt())
    except BaseException as error:
        return pickle.dumps(Unfinished.because(error))


def serve() -> None:
    """A byte on standard input says that a call is in the folder."""
    folder = Path(sys.argv[1])
    del sys.argv[1:]
    bell = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # as the command's own, and so that a crash loses no line
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)
    if sys.stderr:
        faulthandler.enable()  # so that a crash in a library shows the user's line
    this_process = os.getpid()

    def note_progress(share_done: float) -> None:
        (folder / "progress").write_bytes(b"%f" % share_done)

    with suppress(KeyboardInterrupt), progress.listening(note_progress):
        while os.read(bell, 1):
            reply = _reply((folder / "call").read_bytes())
            if os.getpid() != this_process:  # a fork that the code made, and left with sys.exit
                return
            (folder / "reply").write_bytes(reply)
            with (folder / "answered").open("ab") as answered:
                answered.write(b".")
