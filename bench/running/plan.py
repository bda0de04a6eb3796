"""Which jobs a run needs, and which rows they make."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any

from bench import __version__
from bench.results.files import digest
from bench.results.gold import Gold
from bench.results.row import Row, unscored
from bench.running import fitting, provenance, seeds
from bench.running.jobs import Job, fingerprint
from bench.running.outcomes import Unfinished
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


def _add_jobs(
    row: PlannedRow,
    corpus: Corpus,
    digests: Mapping[str, Sequence[str]],
    pool: Workers,
    code_digest: Callable[[str], str],
) -> None:
    recipe, data, language = row.recipe, digests[corpus.name], corpus.language
    trained_together = " and ".join(name for name, other in digests.items() if other == data)
    base, user_code, folds, series = registry.fitted_as(recipe.locator), recipe.user_code, corpus.folds, ""
    if registry.entry(base).remote:
        # Requests cost money: none is for a corpus that shares the fold, or for a row that has failed.
        folds = tuple(replace(fold, test=tuple(corpus.scored(fold))) for fold in folds)
        data, trained_together = list(map(fold_digest, folds)), corpus.name
        series, pool = digest([recipe.name, data]), Workers()
    facts = fitting.plain_fingerprint(recipe.described.version)
    if not user_code or recipe.described.has_fingerprint:  # a worker may have a GPU that this machine lacks
        facts = pool.call(fingerprint, base, user_code, recipe.fit_settings(language), language)
    row.facts = facts | ({"source": user_code.digest} if user_code else {})
    target = registry.entry(base).target
    code = "" if user_code or series else code_digest(target)  # only a built-in's jobs are kept by it
    variants = {name: dict(registry.entry(name).settings) for name in registry.variants(base)}
    for repeat in range(row.seeds):
        row.jobs.append([])
        for fold, fold_data in zip(folds, data, strict=True):
            # Another seed would change a remote locator's requests, and its stored replies were paid for.
            seed = seeds.of_fit(repeat, 0 if series else fold.index)
            settings = recipe.fit_settings(language, seed, len(fold.train))
            # "auto" and "cpu" may be one device: a built-in's fingerprint has the kind that it came to.
            decisive = {key: value for key, value in settings.items() if key != "device" or user_code}
            key = digest([target, variants, decisive, row.facts, code, seed, fold_data])
            label = (recipe.label or base) + recipe.name.removeprefix(recipe.runs) + f" on {trained_together}"
            label += f", fold {fold.index + 1}" if len(data) > 1 else ""
            label += f", seed {repeat}" if row.seeds > 1 else ""
            row.jobs[-1].append(
                Job(key, label, base, settings, facts, language, seed, fold, user_code, code, series)
            )


def plan(
    recipes: Sequence[Recipe], corpora: Sequence[tuple[Corpus, Gold]], repeats: int, pool: Workers
) -> list[PlannedRow]:
    data = {corpus.name: [fold_digest(fold) for fold in corpus.folds] for corpus, _ in corpora}
    code_digest = cache(partial(pool.call, provenance.code_digest))
    rows = []
    for recipe in recipes:
        for corpus, gold in corpora:
            rows.append(row := PlannedRow(recipe, gold, repeats, digest(data[corpus.name])))
            try:
                _add_jobs(row, corpus, data, pool, code_digest)
            except Exception as error:  # one locator's fault must not end the others' run
                row.jobs, row.refused = [], Unfinished.because(error)
    return rows


def distinct_jobs(rows: Sequence[PlannedRow]) -> list[Job]:
    """Variants share a job, and so do corpora that are trained together."""
    jobs: dict[str, Job] = {}
    for row in rows:
        for job in row.all_jobs:
            jobs.setdefault(job.key, job)
    return list(jobs.values())


def requests_ahead(rows: Sequence[PlannedRow]) -> list[str]:
    """A sentence for each remote locator, on the requests that it would send now."""
    keys: dict[str, set[str]] = {}
    for row in rows:
        for job in row.all_jobs if registry.entry(row.recipe.locator).remote else ():
            locator: Any = fitting.fit(job.locator, job.settings, *fitting.examples(job.fold))
            texts = [item.example.text for item in job.fold.test]
            keys.setdefault(row.recipe.name, set()).update(locator.requests(texts))
    return [f"{name} will make {counted(len(unsent), 'request')}." for name, unsent in keys.items()]
