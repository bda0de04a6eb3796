"""So no fit sees what another left in a class, a module or a library, and a crash ends only that fit."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

from bench import UsageError
from bench.backends import fitting, hardware
from bench.backends.fitting import Fit, Unparsed, is_plain
from bench.backends.interface import Backend, Description, Observed, Result, describe
from bench.backends.outcomes import Finished, Unfinished
from bench.backends.process import Process, search_path
from bench.backends.user import importing, instances
from bench.backends.user.copies import Copy
from bench.backends.user.importing import SourceFile
from bench.backends.user.instances import GIVEN
from bench.results.files import checksum, digest
from locators import LocatorError, registry
from locators.settings import as_typed, seeded

# The locators that this process and those above it were started for, one a line.
_STARTED_FOR = "PUNBENCH_STARTED_FOR"


def _inspect(name: str, typed: Mapping[str, str], repeats: int) -> tuple[Description, dict[str, Any]]:
    """Runs in the locator's process, which has the types of its settings."""
    description = describe(name)
    values = {key: registry.parse(name, key, text) for key, text in typed.items()}
    if values:
        registry.create(name, **values)
    reseeded = seeded({**description.defaults, **values}, 1)
    if name == GIVEN and reseeded:
        try:
            registry.create(name, **values | reseeded)
        except instances.NotMadeAgain:
            if repeats > 1:
                raise
            description = replace(description, seeds_each_fold=False)
    for key, value in values.items():
        if not is_plain(value):
            values[key] = Unparsed(typed[key], as_typed(value))
    return description, values


class UsersCode(Backend):
    """`name` is `module:Class`, an installed package's name for one, or GIVEN for the `copy` of an object.

    `label` is what the user calls it.
    """

    needs_resume = True  # nobody can list all that decides its answers

    def __init__(self, name: str, label: str, copy: Copy | None) -> None:
        super().__init__(name)
        self._label = label
        self._copy = copy
        self._folder = str(Path.cwd())
        self._path = search_path()
        # The user's files that load with the class, by their modules' names. The first process finds them.
        self._sources: dict[str, SourceFile] = {}
        self._described: Description | Unfinished | None = None

    @classmethod
    def named(cls, name: str) -> Self:
        return cls(name, name, None)

    @classmethod
    def in_memory(cls, label: str, locator: object) -> Self:
        from bench.backends.user import by_value

        return cls(GIVEN, label, by_value.dumps(locator))

    def _variables(self) -> dict[str, str]:
        above = os.environ.get(_STARTED_FOR, "").splitlines()
        if self._label in above:
            raise UsageError(
                f"The script that runs {self._label} is itself imported to run it, and would never end. Put "
                "its call of punbench under `if __name__ == '__main__':`"
            )
        # A fixed hash seed gives sets of words the same order in every fit.
        hash_seed = os.environ.get("PYTHONHASHSEED", "0")
        return {_STARTED_FOR: "\n".join([*above, self._label]), "PYTHONHASHSEED": hash_seed}

    @contextmanager
    def own_process(self, seed: int = 0, keeps_stdout: bool = False) -> Iterator[Process]:
        with Process(self._path, self._variables(), keeps_stdout) as process:
            arguments = (self.name, self._copy, self._sources, self._folder, process.folder, seed)
            sources = process.call(importing.load, *arguments)
            self._sources = self._sources or sources
            yield process

    def call(self, function: Callable[..., Result], *arguments: Any) -> Result:
        with self.own_process(keeps_stdout=True) as process:
            return process.call(function, *arguments)

    def call_in_new_process(self, function: Callable[..., Result], *arguments: Any) -> Result:
        with self.own_process() as process:
            return process.call(function, *arguments)

    def prepare(self, typed: Mapping[str, str], preset: Mapping[str, Any], repeats: int) -> dict[str, Any]:
        try:
            self._described, overrides = self.call_in_new_process(_inspect, self.name, typed, repeats)
        except Unfinished as problem:
            # A crash, or a broken package among `all`, fails one row. A wrong name or value is bad usage.
            if problem.is_usage and (typed or ":" in self.name):
                problem.reason = problem.reason.replace(GIVEN, self._label)
                raise
            self._described = problem
            return dict(typed)
        return overrides

    @property
    def description(self) -> Description:
        if self._described is None:
            self.prepare({}, {}, 1)
        if isinstance(self._described, Description):
            return self._described
        raise self._described or LocatorError(f"{self._label} could not be described.")

    def fingerprint(self, settings: Mapping[str, Any], language: str) -> dict[str, Any]:
        if not self.description.has_fingerprint:
            return fitting.plain_fingerprint(self.description.version)
        return self.call_in_new_process(fitting.fingerprint, self.name, settings, language)

    def source_facts(self) -> dict[str, str]:
        """Of the code as it loads. It only tells rows apart."""
        files = {file.place: checksum(file.content) for file in self._sources.values()}
        copy = self._copy.content if self._copy else b""
        return {"source": digest([checksum(copy), files])[:16]}

    def execute(self, fit: Fit, code_digest: str) -> Finished:
        with self.own_process(fit.seed, keeps_stdout=True) as process:
            answers, fit_s = process.call(fitting.fit_and_answer, fit)
            if fit.fingerprint["device"] == "cpu":  # which this process can name without another import
                return Finished(answers, fit_s, hardware.device_name(fit.fingerprint, fit.settings))
            return Finished(answers, fit_s, process.call(hardware.device_name, fit.fingerprint, fit.settings))

    def observed(self, details: Sequence[Sequence[Mapping[str, Any]]]) -> Observed:
        return Observed({}, {"date": datetime.now(UTC).isoformat(timespec="seconds")})
