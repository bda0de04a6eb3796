"""How a job ends."""

import traceback
from dataclasses import dataclass, field

from bench.results.predictions import Prediction
from bench.running.provenance import is_the_users
from locators import LocatorError, UnsupportedLanguage
from locators.external import describe_error

_FRAMES_SHOWN = 12


@dataclass(frozen=True)
class Finished:
    """The first three dictionaries have an entry for each variant that shares the fit.

    `locate_s` is 0 where a remote locator sent nothing, and so was not timed.
    `dev_scores` follow the fold's dev texts, and are kept where the locator's entry has `marking`.
    Only one that is `reusable` goes to the cache.
    """

    predictions: dict[str, list[Prediction]]
    locate_s: dict[str, float]
    fit_s: float
    device_name: str
    dev_scores: dict[str, list[list[float]]] = field(default_factory=dict)
    reusable: bool = True


def _users_frames(error: BaseException) -> list[str]:
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if is_the_users(frame.filename) and not frame.filename.startswith(("<frozen", "<string"))
    ]
    earlier = _users_frames(error.__cause__) if error.__cause__ and not frames else []
    return earlier or "".join(traceback.format_list(frames[-_FRAMES_SHOWN:])).splitlines()


@dataclass(frozen=True)
class Unfinished:
    """`trace` has the lines of the traceback that lie in the user's own code. It is shown, and not stored."""

    status: str
    reason: str
    trace: tuple[str, ...] = ()

    @property
    def explanation(self) -> list[str]:
        return ["In your code, most recent call last:", *self.trace, self.reason] if self.trace else []

    @classmethod
    def because(cls, error: BaseException) -> "Unfinished":
        if isinstance(error, Stopped):
            return error.outcome
        if isinstance(error, UnsupportedLanguage):
            return cls("skipped", describe_error(error))
        return cls("failed", describe_error(error), tuple(_users_frames(error)))


class Stopped(LocatorError):
    """The user's code gave no result. `is_usage` is whether it ended on one of our own messages."""

    def __init__(self, outcome: Unfinished, is_usage: bool = False) -> None:
        super().__init__(outcome, is_usage)
        self.outcome, self.is_usage = outcome, is_usage

    def __str__(self) -> str:
        return self.outcome.reason


Outcome = Finished | Unfinished
