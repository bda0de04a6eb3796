"""What a run asks of a backend. The defaults suit a locator that this process can import and run."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from bench import UsageError
from bench.backends import fitting
from bench.backends.fitting import Fit, as_fact, is_plain
from bench.backends.outcomes import Finished
from bench.backends.process import Process
from corpora.corpus import Corpus, Fold
from locators import registry

Result = TypeVar("Result")


@dataclass(frozen=True)
class Description:
    """What a plan needs to know of a locator. Without `seeds_each_fold`, a repeat's folds share a seed."""

    defaults: Mapping[str, Any]
    version: Any
    has_fingerprint: bool
    deterministic: bool
    citation: str
    seeds_each_fold: bool = True


class Observed(NamedTuple):
    """What only the running of a row can tell: `facts` for its name and signature, and further `fields`."""

    facts: dict[str, str]
    fields: dict[str, Any]


def describe(name: str) -> Description:
    cls = registry.locator_class(name)
    defaults = {key: value for key, value in registry.default_settings(name).items() if is_plain(value)}
    # A later setting whose default changes no answer is left out, so that digests stand.
    for setting in fields(cls.Settings) if hasattr(cls, "Settings") else ():
        if setting.metadata.get("before", ...) == setting.default == defaults.get(setting.name):
            del defaults[setting.name]
    citation = getattr(cls, "citation", "")
    return Description(
        defaults,
        as_fact(getattr(cls, "version", 0)),
        has_fingerprint=hasattr(cls, "fingerprint"),
        deterministic=getattr(cls, "deterministic", False) is True,
        citation=str(citation) if isinstance(citation, str) else "",
    )


class Backend(ABC):
    """Runs the locator that the registry knows as `name`."""

    # Whether its jobs may go to a cluster's workers.
    may_travel = True
    # Whether a row's other jobs are given up at its first failure.
    stops_at_failure = False
    # Whether its finished jobs are reused only under --resume.
    needs_resume = False
    # Why `speed` does not time it, if it does not.
    untimed_because = ""

    def __init__(self, name: str) -> None:
        self.name = name
        self.fitted_as = registry.fitted_as(name)

    @cached_property
    def description(self) -> Description:
        """Raises for a locator that cannot be imported, whose rows then fail."""
        return describe(self.fitted_as)

    def prepare(self, typed: Mapping[str, str], preset: Mapping[str, Any], repeats: int) -> dict[str, Any]:
        """Returns the values of what was `typed` after --set. Bad usage is refused here, before any job."""
        overrides = {key: registry.parse(self.name, key, text) for key, text in typed.items()}
        needs = registry.entry(self.name).needs
        if needs and not overrides.get(needs):
            remedy = f"Name it with --set {self.name}.{needs}={needs.upper()}."
            raise UsageError(f"{self.name} needs a {needs}. {remedy}")
        if overrides:
            registry.create(self.fitted_as, **{**preset, **overrides})
        return overrides

    def folds(self, corpus: Corpus) -> Sequence[Fold]:
        return corpus.folds

    def fingerprint(self, settings: Mapping[str, Any], language: str) -> dict[str, Any]:
        """What decides the answers besides settings, data and code, on the machine that is asked."""
        return fitting.fingerprint(self.fitted_as, settings, language)

    def source_facts(self) -> dict[str, str]:
        """What a row's signature says of the code, besides punbench's version."""
        return {}

    def code_digest(self) -> str:
        """Of the code that a job's key covers, besides the `source_facts`."""
        return ""

    def decisive(self, settings: Mapping[str, Any]) -> Mapping[str, Any]:
        """The settings that a job's key covers."""
        return settings

    @abstractmethod
    def execute(self, fit: Fit, code_digest: str) -> Finished:
        """Fit, and answer the test texts. `code_digest` is that in the job's key."""

    def requests(self, fit: Callable[[], Fit]) -> set[str] | None:
        """A key for each request that a job would send now. None is for a locator that asks no server."""
        return None

    def observed(self, details: Sequence[Sequence[Mapping[str, Any]]]) -> Observed:
        """`details` are those of each seed's answers."""
        return Observed({}, {})

    def call(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """Call a function that makes the locator, in a process where it may."""
        return function(*arguments)

    def own_process(self) -> AbstractContextManager[Process | None]:
        """A process that has imported the locator, if this one must not."""
        return nullcontext()

    def call_in_new_process(self, function: Callable[..., Result], *arguments: Any) -> Result:
        with Process() as process:
            return process.call(function, *arguments)
