"""Which jobs a run needs, and which rows they make."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from bench import __version__
from bench.results.files import digest
from bench.results.gold import Gold
from bench.running.jobs import Job, Unfinished, fingerprint
from bench.running.recipes import Recipe
from bench.scoring.answer_key import fold_digest
from corpora.corpus import Corpus
from locators import external, registry

Fingerprinter = Callable[[str, Mapping[str, Any], str], dict[str, Any]]


@dataclass
class PlannedRow:
    """`jobs` holds a list of folds for each seed. It is empty if the row is `refused` before any job."""

    recipe: Recipe
    gold: Gold
    seeds: int
    jobs: list[list[Job]] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)
    refused: Unfinished | None = None

    @property
    def all_jobs(self) -> list[Job]:
        return [job for folds in self.jobs for job in folds]

    @property
    def signature(self) -> str:
        recipe = self.recipe
        parts = [
            ("punbench", __version__),
            ("locator", recipe.locator),
            ("corpus", self.gold.source.name),
            *((flag[2:], value) for flag, value in zip(*[iter(self.gold.source.flags)] * 2, strict=True)),
            ("data", self.gold.digest[:8]),
            ("preset", recipe.preset.name),
            *(("set", assignment) for assignment in recipe.assignments),
            ("seeds", self.seeds),
            *self.facts.items(),
        ]
        return "|".join(f"{name}:{value}" for name, value in parts)

    @property
    def flags(self) -> str:
        """What `run` needs for this row, besides `--locators` and `--corpora`."""
        recipe = self.recipe
        flags = ["--preset", recipe.preset.name, *self.gold.source.flags]
        for assignment in recipe.assignments:
            flags += ["--set", f"{recipe.locator}.{assignment}"]
        flags += ["--tag", recipe.tag] if recipe.tag else []
        flags += ["--seeds", str(self.seeds)] if self.seeds > 1 else []
        flags += ["--device", recipe.device] if recipe.device != "auto" else []
        return shlex.join(flags)


def _add_jobs(
    row: PlannedRow, corpus: Corpus, digests: Mapping[str, Sequence[str]], fingerprinter: Fingerprinter
) -> None:
    data = digests[corpus.name]
    trained_together = " and ".join(name for name, other in digests.items() if other == data)
    base, language = registry.fitted_as(row.recipe.locator), corpus.language
    target = registry.entry(base).target
    found = fingerprinter(base, row.recipe.fit_settings(language), language)
    row.facts = found if base in registry.LOCATORS else found | {"source": external.source_digest(target)}
    variants = {name: dict(registry.entry(name).settings) for name in registry.variants(base)}
    for repeat in range(row.seeds):
        settings = row.recipe.fit_settings(language, repeat)
        # "auto" and "cpu" may be one device: the fingerprint has the kind that it came to.
        decisive = {
            name: value for name, value in settings.items() if not (name == "device" and name in found)
        }
        row.jobs.append([])
        for fold, fold_data in zip(corpus.folds, data, strict=True):
            key = digest([target, variants, decisive, row.facts, repeat, fold_data])
            label = base + f"@{row.recipe.tag}" * bool(row.recipe.tag) + f" on {trained_together}"
            label += f", fold {fold.index + 1}" * (len(data) > 1) + f", seed {repeat}" * (row.seeds > 1)
            row.jobs[-1].append(Job(key, label, base, settings, found, language, repeat, fold))


def plan(
    recipes: Sequence[Recipe],
    corpora: Sequence[tuple[Corpus, Gold]],
    seeds: int = 1,
    fingerprinter: Fingerprinter = fingerprint,
) -> list[PlannedRow]:
    data = {corpus.name: [fold_digest(fold) for fold in corpus.folds] for corpus, _ in corpora}
    rows = []
    for recipe in recipes:
        for corpus, gold in corpora:
            rows.append(row := PlannedRow(recipe, gold, seeds))
            try:
                _add_jobs(row, corpus, data, fingerprinter)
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
