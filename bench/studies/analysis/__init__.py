"""analysis/analysis.md: where each row of a run goes wrong, from its stored predictions."""

import statistics
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

from bench import UsageError
from bench.report.paper import require_format
from bench.report.selection import named
from bench.results import edits, presets
from bench.results.files import require_ours
from bench.results.layout import file_name, portable
from bench.results.row import Row
from bench.results.store import Run
from bench.running.recipes import recipes
from bench.scoring import measures
from bench.scoring.answer_key import scored_corpus
from bench.scoring.repeats import fits_of
from bench.studies.analysis import ensemble, errors, experts
from bench.studies.analysis.aspects import Aspect, aspects_of
from bench.studies.analysis.page import HEADING, RENDERERS, Finding, Section
from bench.studies.analysis.subject import Subject
from corpora.corpus import CorpusError, CorpusWarning
from locators.registry import LOCATORS, variants

PAGE = Path("analysis/analysis.md")


def _stores(subject: Subject, detail: str) -> bool:
    return any(detail in (found.details or {}) for found in subject.predictions)


def _fit(row: Row) -> tuple[object, ...]:
    return row["corpus"], row.get("trained_on"), row.get("assignments", []), row.get("facts", {})


def _without_gate(run: Run, row: Row, subject: Subject) -> Subject | None:
    """The row of the same fit that has no gate, if the folder holds it."""
    for other in run.rows:
        if (
            other["status"] == "ok"
            and other.get("runs") in variants(row["runs"])
            and _fit(other) == _fit(row)
        ):
            found = Subject(subject.gold, subject.corpus, fits_of(other, run.predictions(other)))
            if not _stores(found, "gate"):
                return found
    return None


def _of_the_ensemble(run: Run, row: Row, subject: Subject) -> Iterator[Finding]:
    assignments = [f"{row['runs']}.{given}" for given in row.get("assignments", ())]
    (recipe,) = recipes(row["runs"], presets.load(run.results["preset"]), assignments)
    fixed, ungated = recipe.settings(subject.gold.language)["threshold"], None
    thresholds = row.get("thresholds") or [fixed] * len(subject.corpus.folds)
    if _stores(subject, "gate"):
        yield Finding("The gate (Table 5)", ensemble.gate_matrix(subject))
        ungated = _without_gate(run, row, subject)
    if not (members := ensemble.members_of(subject, thresholds)):
        return
    yield Finding("Each member (Table 6)", ensemble.member_scores(subject, ungated, thresholds))
    yield Finding("The ensemble's gain (Table 10)", ensemble.net_gain(subject, members))
    found = experts.experts_of(subject, members)
    picture = portable(f"{file_name(row['corpus'])}.{file_name(row['locator'])}.png")
    edits.write(run.folder, {PAGE.with_name(picture).as_posix(): experts.figure(found)})
    yield Finding("The experts (Figure 1)", experts.table(found), picture)


def _headline(subject: Subject) -> str:
    gold = subject.gold
    f1s = [measures.value("f1", gold, seed) for seed in subject.fits.by_seed]
    spread = f" ± {statistics.stdev(f1s):.3f} over {len(f1s)} seeds" if subject.fits.repeats.has_seeds else ""
    said = f"Its {measures.f1_name(gold)}, the leaderboard's measure, is {statistics.fmean(f1s):.3f}{spread}."
    if gold.metric == "token":
        return said
    return f"{said} Token F1 also counts the tokens of a pun that a right answer leaves out."


def _findings(run: Run, row: Row, subject: Subject, aspects: list[Aspect]) -> Iterator[Finding]:
    yield Finding(
        "Tokens (Tables 8 and 9)", errors.token_counts(subject)._replace(notes=[_headline(subject)])
    )
    yield Finding("Errors (Tables 11 to 13)", errors.profile(subject, aspects))
    yield Finding("Length in characters", errors.lengths(subject))
    if subject.gold.metric == "token":
        yield Finding("LW and LS on top", errors.postprocessed(subject))
    if row.get("runs") in LOCATORS and (_stores(subject, "gate") or _stores(subject, "experts")):
        yield from _of_the_ensemble(run, row, subject)


def _section(run: Run, rows: Sequence[Row]) -> Section:
    gold = run.gold(rows[0]["corpus"])
    corpus = scored_corpus(gold, run.results["preset"])
    subjects = [Subject(gold, corpus, fits_of(row, run.predictions(row))) for row in rows]
    aspects, missing = aspects_of(subjects[0].items, gold.language)
    each = zip(rows, subjects, strict=True)
    found = {row["locator"]: list(_findings(run, row, subject, aspects)) for row, subject in each}
    return Section(gold, missing, found)


def _chosen(run: Run, locators: str, corpora: str) -> list[Row]:
    rows = [row for row in run.rows if row["f1"] is not None]
    if corpora != "all":
        names = named(corpora, [row["corpus"] for row in rows], "scored corpus")
        rows = [row for row in rows if row["corpus"] in names]
    if locators != "all":
        names = named(locators, [row["locator"] for row in rows], "scored locator")
        rows = [row for row in rows if row["locator"] in names]
    if not rows:
        raise UsageError(f"{run.folder} has no scored row. Run a locator first.")
    return rows


def write(run: Run, locators: str = "all", corpora: str = "all", format: str = "markdown") -> str:
    """Saves the page, and returns it in `format`. A missing or changed corpus is left out with a warning."""
    require_format(format)
    require_ours(run.folder / PAGE, HEADING.encode())
    rows, sections, problems = _chosen(run, locators, corpora), [], []
    names = list(dict.fromkeys(row["corpus"] for row in rows))
    for name in names:
        try:
            sections.append(_section(run, [row for row in rows if row["corpus"] == name]))
        except CorpusError as error:
            problems.append(error)
            sections.append(Section(run.gold(name), [f"Left out: {error}"], {}))
    if len(problems) == len(names):
        raise problems[0]
    for problem in problems:
        warnings.warn(f"A table is left out: {problem}", CorpusWarning, stacklevel=2)
    edits.write(run.folder, {PAGE.as_posix(): RENDERERS["markdown"](sections).encode()})
    return RENDERERS[format](sections)
