"""A user's locator in a process of its own, so that it cannot spoil a command's input, output or exit status.

Called from Python, a locator stays in the caller's process, which is the user's own.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from corpora import Text
from locators import Location, UnsupportedLanguage
from locators.contract import check_locations

if TYPE_CHECKING:
    from bench.backends.process import Process

# What ends the processes, while a command runs.
_command: ContextVar[ExitStack | None] = ContextVar("command", default=None)


@contextmanager
def during_command() -> Iterator[None]:
    with ExitStack() as stack:
        token = _command.set(stack)
        stack.callback(_command.reset, token)
        yield


class _Call:
    """Calls a function in the locator's process, and raises its errors as a command tells them."""

    def __init__(self, name: str, process: "Process") -> None:
        self._name = name
        self._process = process

    def __call__(self, function: Callable[..., Any], *arguments: Any) -> Any:
        from bench.backends.outcomes import Unfinished

        try:
            return self._process.call(function, *arguments)
        except Unfinished as problem:
            if problem.status == "skipped":
                raise UnsupportedLanguage(problem.reason) from None
            if problem.is_usage:
                raise
            raise replace(problem, reason=f"{self._name} failed: {problem.reason}") from None


class _LocatorApart:
    """Has the members of the locator that the process holds for a language."""

    def __init__(self, call: _Call, language: str) -> None:
        self._call = call
        self._language = language

    def locate(self, texts: Sequence[Text]) -> list[Location]:
        return self._call(_locate, self._language, texts)

    def __getattr__(self, member: str) -> Any:
        exists, is_method, value = self._call(_member, self._language, member)
        if not exists:
            raise AttributeError(member)
        return partial(self._call, _call_method, self._language, member) if is_method else value


class _MakerApart:
    def __init__(self, call: _Call, make: Callable[[], Any]) -> None:
        self._call = call
        self.trained_on, self.had_no_examples = call(_start, make)

    def locator(self, language: str) -> _LocatorApart:
        self._call(_load, language)
        return _LocatorApart(self._call, language)


def placed(name: str, make: Callable[[], Any]) -> Any:
    """The `Maker` that `make` returns, or one that stands for it in the process of the locator `name`."""
    stack = _command.get()
    if stack is None:
        return make()
    from bench.backends.choice import backend_of

    process = stack.enter_context(backend_of(name).own_process())
    return make() if process is None else _MakerApart(_Call(name, process), make)


# What follows runs in the locator's process.

_maker: Any = None
_locators: dict[str, Any] = {}


def _start(make: Callable[[], Any]) -> tuple[str, bool]:
    global _maker
    _maker = make()
    return _maker.trained_on, _maker.had_no_examples


def _load(language: str) -> None:
    _locators[language] = _maker.locator(language)


def _member(language: str, member: str) -> tuple[bool, bool, Any]:
    if not hasattr(_locators[language], member):
        return False, False, None
    value = getattr(_locators[language], member)
    return (True, True, None) if callable(value) else (True, False, value)


def _call_method(language: str, method: str, *arguments: Any) -> None:
    getattr(_locators[language], method)(*arguments)


def _locate(language: str, texts: Sequence[Text]) -> list[Location]:
    from bench.backends.fitting import plain

    found = _locators[language].locate(list(texts))
    check_locations(texts, found, [repr(" ".join(text.tokens)[:40]) for text in texts])
    return list(map(plain, found))
