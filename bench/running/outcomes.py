"""How a job ends."""

import traceback
from dataclasses import dataclass, field
from pathlib import Path

from bench.results.predictions import Prediction
from bench.running.child import is_installed
from locators import UnsupportedLanguage
from locators.external import describe_error

_FRAMES_SHOWN = 12


@dataclass(frozen=True)
class Finished:
    """The first three dictionaries have an entry for each variant that shares the fit.

    `locate_s` is 0 where a remote locator sent nothing, and so was not timed.
    `dev_scores` follow the fold's dev texts, and are kept where the locator's entry has `marking`.
    `sources` has a hash for each file of the user's that ran, by its path. If some were imported only
    during the job, `python_path` is the PYTHONPATH that may have found them.
    """

    predictions: dict[str, list[Prediction]]
    locate_s: dict[str, float]
    fit_s: float
    device_name: str
    dev_scores: dict[str, list[list[float]]] = field(default_factory=dict)
    sources: dict[str, str] = field(default_factory=dict)
    python_path: str | None = None


def _own_frames(error: BaseException) -> list[str]:
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not (frame.filename.startswith("<frozen") or is_installed(Path(frame.filename)))
    ]
    earlier = _own_frames(error.__cause__) if error.__cause__ and not frames else []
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
        if isinstance(told := getattr(error, "outcome", None), Unfinished):
            return told
        if isinstance(error, UnsupportedLanguage):
            return cls("skipped", describe_error(error))
        return cls("failed", describe_error(error), tuple(_own_frames(error)))


Outcome = Finished | Unfinished
