"""How a job ends."""

import traceback
from collections.abc import Callable
from dataclasses import dataclass

from bench import UsageError
from bench.backends.provenance import is_the_users
from locators import Location, LocatorError, UnsupportedLanguage
from locators.external import describe_error

_FRAMES_SHOWN = 12


@dataclass(frozen=True)
class Answers:
    """One pass of a fitted locator over the test texts, by their ids. It is not timed if `seconds` is 0.

    `dev_scores` follow the fold's dev texts, and are there where another threshold may need them.
    """

    found: dict[str, Location]
    seconds: float
    dev_scores: list[list[float]]


@dataclass(frozen=True)
class Finished:
    """`answers` are those of each variant that shares the fit. Only a `reusable` job goes to the cache."""

    answers: dict[str, Answers]
    fit_s: float
    device_name: str
    reusable: bool = True


def _users_frames(error: BaseException) -> list[str]:
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if is_the_users(frame.filename)]
    earlier = _users_frames(error.__cause__) if error.__cause__ and not frames else []
    return earlier or "".join(traceback.format_list(frames[-_FRAMES_SHOWN:])).splitlines()


@dataclass(unsafe_hash=True)
class Unfinished(LocatorError):
    """`trace` has the lines of the traceback that lie in the user's own code. It is shown, and not stored.

    `is_usage` is whether the reason is one of our own messages.
    """

    status: str
    reason: str
    trace: tuple[str, ...] = ()
    is_usage: bool = False

    def __str__(self) -> str:
        return self.reason

    def explain(self, tell: Callable[[str], None]) -> None:
        for line in ["In your code, most recent call last:", *self.trace, self.reason] if self.trace else []:
            tell(line)

    @classmethod
    def because(cls, error: BaseException) -> "Unfinished":
        if isinstance(error, Unfinished):
            return error
        if isinstance(error, UnsupportedLanguage):
            return cls("skipped", str(error), (), True)
        if isinstance(error, UsageError):
            return cls("failed", str(error), (), True)
        return cls("failed", describe_error(error), (*_users_frames(error),), isinstance(error, LocatorError))


Outcome = Finished | Unfinished
