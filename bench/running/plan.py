"""Which jobs a run needs, and which rows they make."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from bench import __version__
from bench.backends.outcomes import Unfinished
from bench.results.files import digest
from bench.results.gold import Gold
from bench.results.row import Row, unscored
from bench.running import seeds
from bench.running.jobs import Job
from bench.running.recipes import Recipe
from bench.running.workers import Workers
from bench.scoring.answer_key import fold_digest
from bench.wording import counted
from corpora.corpus import Corpus
from locators import registry


@dataclass(eq=False)
class PlannedRow:
    """`jobs` holds a list of folds for each seed. It is empty if the row is `refused` before any job.

    `data` is the digest of the folds, which is the answer key's unless the row learns from other corpora.
    """

    recipe: Recipe
    gold: Gold
    seeds: int
    data: str
    jobs: list[list[Job]] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)
    refused: Unfinished | None = None

    @property
    def all_jobs(self) -> list[Job]:
        return [job for folds in self.jobs for job in folds]

    def _flags(self) -> str:
        """What `run` needs for this row, besides `--locators` and `--corpora`."""
        recipe = self.recipe
        flags = ["--preset", recipe.preset.name, *self.gold.source.flags]
        if recipe.train_sources:
            flags += ["--train", ",".join(source.name for source in recipe.train_sources)]
        for source in recipe.train_sources:
            flags += [] if set(source.flags) <= set(flags) else source.flags
        for assignment in recipe.assignments:
            flags += ["--set", f"{recipe.locator}.{assignment}"]
        flags += ["--tag", recipe.tag] if recipe.tag not in ("", recipe.spelled_tag) else []
        flags += ["--seeds", str(self.seeds)] if self.seeds > 1 else []
        flags += ["--device", recipe.device] if recipe.device != "auto" else []
        return shlex.join(flags)

    def unscored(self) -> Row:
        """The row as far as the plan knows it."""
        recipe = self.recipe
        facts = {"train": f"{recipe.trained_on}#{self.data[:8]}"} if recipe.trained_on else {}
        facts |= {name: str(value) for name, value in self.facts.items()}
        signature = [
            ("punbench", __version__),
            ("locator", recipe.runs),
            ("corpus", self.gold.source.name),
            *self.gold.source.options.items(),
            ("data", self.gold.digest[:8]),
            ("preset", recipe.preset.name),
            *(("set", assignment) for assignment in recipe.assignments),
            ("seeds", self.seeds),
            *facts.items(),
        ]
        row = unscored(recipe.name, self.gold.name, "|".join(f"{name}:{value}" for name, value in signature))
        row |= {"runs": recipe.runs, "assignments": recipe.assignments, "facts": facts}
        if not recipe.label:  # no command makes a row of something that was given from Python
            row["flags"] = self._flags()
        if recipe.trained_on:
            row["trained_on"] = recipe.trained_on
        return row


class _Inquiries:
    """Asks where the jobs will run, since a worker may have a GPU that this machine lacks, and asks once."""

    def __init__(self, pool: Workers) -> None:
        self._pool = pool
        self._fingerprints: dict[tuple[int, str], dict[str, Any]] = {}
        self._code_digests: dict[str, str] = {}

    def fingerprint(self, recipe: Recipe, language: str) -> dict[str, Any]:
        key = (id(recipe), language)
        if key not in self._fingerprints:
            pool = self._pool.of(recipe.backend)
            self._fingerprints[key] = pool.call(recipe.backend.fingerprint, recipe.chosen(language), language)
        return self._fingerprints[key]

    def code_digest(self, recipe: Recipe) -> str:
        key = registry.fitted_as(recipe.locator)
        if key not in self._code_digests:
            self._code_digests[key] = self._pool.of(recipe.backend).call(recipe.backend.code_digest)
        return self._code_digests[key]


def _add_jobs(
    row: PlannedRow, corpus: Corpus, digests: Mapping[str, Sequence[str]], inquiries: _Inquiries
) -> None:
    """`digests` are those of each corpus's folds."""
    recipe = row.recipe
    backend = recipe.backend
    language = corpus.language
    entry = registry.entry(backend.fitted_as)
    folds = backend.folds(corpus)
    if folds is corpus.folds:
        data = digests[corpus.name]
        trained_together = [name for name, other in digests.items() if other == data]
    else:
        data = [fold_digest(fold) for fold in folds]
        trained_together = [corpus.name]
    fingerprint = inquiries.fingerprint(recipe, language)
    code_digest = inquiries.code_digest(recipe)
    row.facts = fingerprint | backend.source_facts()
    series = digest([recipe.name, data]) if backend.stops_at_failure else ""
    variants = {name: dict(registry.entry(name).settings) for name in registry.variants(backend.name)}
    system = recipe.name_as(recipe.label or backend.fitted_as)
    for repeat in range(row.seeds):
        row.jobs.append([])
        for fold, fold_data in zip(folds, data, strict=True):
            seed = seeds.of_fit(repeat, fold.index if recipe.described.seeds_each_fold else 0)
            decisive = backend.decisive(recipe.fit_settings(language, seed, len(fold.train)))
            label = f"{system} on {' and '.join(trained_together)}"
            label += f", fold {fold.index + 1}" if len(data) > 1 else ""
            label += f", seed {repeat}" if row.seeds > 1 else ""
            job = Job(
                key=digest([entry.target, variants, decisive, row.facts, code_digest, seed, fold_data]),
                label=label,
                backend=backend,
                settings=recipe.chosen(language, seed, len(fold.train)) | dict(entry.marking),
                fingerprint=fingerprint,
                code_digest=code_digest,
                language=language,
                seed=seed,
                fold=fold,
                series=series,
            )
            row.jobs[-1].append(job)


def plan(
    recipes: Sequence[Recipe], corpora: Sequence[tuple[Corpus, Gold]], repeats: int, pool: Workers
) -> list[PlannedRow]:
    data = {corpus.name: [fold_digest(fold) for fold in corpus.folds] for corpus, _ in corpora}
    inquiries = _Inquiries(pool)
    rows = []
    for recipe in recipes:
        for corpus, gold in corpora:
            row = PlannedRow(recipe, gold, repeats, digest(data[corpus.name]))
            try:
                _add_jobs(row, corpus, data, inquiries)
            except Exception as error:  # one locator's fault must not end the others' run
                row.jobs = []
                row.refused = Unfinished.because(error)
            rows.append(row)
    return rows


def distinct_jobs(rows: Sequence[PlannedRow]) -> list[Job]:
    """Variants share a job, and so do corpora that are trained together."""
    jobs: dict[str, Job] = {}
    for row in rows:
        for job in row.all_jobs:
            jobs.setdefault(job.key, job)
    return list(jobs.values())


def requests_ahead(rows: Sequence[PlannedRow]) -> list[str]:
    """A sentence for each locator that asks a server, on the requests that it would send now."""
    keys: dict[str, set[str]] = {}
    for row in rows:
        for job in row.all_jobs:
            if (requests := job.backend.requests(job.fit)) is not None:
                keys.setdefault(row.recipe.name, set()).update(requests)
    return [f"{name} will make {counted(len(unsent), 'request')}." for name, unsent in keys.items()]
