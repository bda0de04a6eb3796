"""analysis/analysis.md: where each row of a run goes wrong, from its stored predictions."""

import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

from bench import UsageError
from bench.escaping import markdown
from bench.report import notes
from bench.results import edits, presets
from bench.results.files import require_ours
from bench.results.row import Row
from bench.results.store import Run, file_name
from bench.running.recipes import recipes, split_names
from bench.scoring import measures
from bench.scoring.answer_key import scored_corpus
from bench.studies.analysis import ensemble, errors, experts
from bench.studies.analysis.aspects import Aspects, aspects_of
from bench.studies.analysis.subject import Subject
from corpora.corpus import CorpusError, CorpusWarning
from locators.registry import LOCATORS, variants

PAGE = Path("analysis/analysis.md")
_OPENING = (
    "# Error analysis\n\nA token counts as marked if the table's F1 takes it as claimed. A row with several "
    "seeds shows the first. Table and figure numbers are those of the MoE paper."
)


def _chosen(listed: str, present: Sequence[str], kind: str, where: str) -> list[str]:
    names = list(present) if listed == "all" else [listed] if listed in present else split_names(listed)
    if unknown := [name for name in names if name not in present]:
        raise UsageError(
            f"This folder has no scored {kind} '{unknown[0]}'{where}. It has: {', '.join(present)}."
        )
    return names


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
            found = Subject(subject.gold, subject.corpus, run.predictions(other)[0])
            if not _stores(found, "gate"):
                return found
    return None


def _of_the_ensemble(run: Run, row: Row, subject: Subject) -> Iterator[tuple[str, str]]:
    assignments = [f"{row['runs']}.{given}" for given in row.get("assignments", ())]
    (recipe,) = recipes(row["runs"], presets.load(run.results["preset"]), assignments)
    fixed, ungated = recipe.settings(subject.gold.language)["threshold"], None
    thresholds = row.get("thresholds") or [fixed] * len(subject.corpus.folds)
    if _stores(subject, "gate"):
        yield "The gate (Table 5)", ensemble.gate_matrix(subject)
        ungated = _without_gate(run, row, subject)
    if not (members := ensemble.members_of(subject, thresholds)):
        return
    yield "Each member (Table 6)", ensemble.member_scores(subject, ungated, thresholds)
    yield "The ensemble's gain (Table 10)", ensemble.net_gain(subject, members)
    found = experts.experts_of(subject, members)
    picture = f"{file_name(row['corpus'])}.{file_name(row['locator'])}.png"
    edits.write(run.folder, {PAGE.with_name(picture).as_posix(): experts.figure(found)})
    yield "The experts (Figure 1)", f"{experts.table(found)}\n\n![The table as bars]({quote(picture)})"


def _tables(run: Run, row: Row, subject: Subject, aspects: Aspects) -> Iterator[tuple[str, str]]:
    yield "Tokens (Tables 8 and 9)", errors.token_counts(subject)
    yield "Errors (Tables 11 to 13)", errors.profile(subject, aspects)
    if subject.gold.metric == "token":
        yield "LW and LS on top", errors.postprocessed(subject)
    if row.get("runs") in LOCATORS and (_stores(subject, "gate") or _stores(subject, "experts")):
        yield from _of_the_ensemble(run, row, subject)


def _headline(subject: Subject) -> str:
    gold = subject.gold
    f1 = measures.summary(gold, subject.predictions)["f1"]
    said = f"Its {measures.f1_name(gold)}, the leaderboard's measure, is {f1:.3f}."
    if gold.metric == "token":
        return said
    return f"{said} Token F1, below, also counts the tokens of a pun that a right answer leaves out."


def _section(run: Run, rows: Sequence[Row]) -> list[str]:
    gold = run.gold(rows[0]["corpus"])
    corpus = scored_corpus(gold, run.results["preset"])
    subjects = [Subject(gold, corpus, run.predictions(row)[0]) for row in rows]
    aspects = aspects_of(subjects[0].items, gold.language)
    parts = [markdown(" ".join([f"{notes.scope(gold)}.", *notes.limits(gold), *aspects.notes]))]
    for row, subject in zip(rows, subjects, strict=True):
        parts.append(f"### {markdown(row['locator'])}")
        parts.append(_headline(subject))
        parts += [f"**{title}**\n\n{body}" for title, body in _tables(run, row, subject, aspects)]
    return parts


def write(run: Run, locators: str = "all", corpora: str = "all") -> str:
    """Returns the page. A corpus that is missing or has changed is left out with a warning."""
    require_ours(run.folder / PAGE, _OPENING.partition("\n")[0].encode())
    rows = [row for row in run.rows if row["status"] == "ok"]
    on_those = "" if corpora == "all" else f" on {corpora}"
    names = _chosen(corpora, list(dict.fromkeys(row["corpus"] for row in rows)), "corpus", "")
    rows = [row for row in rows if row["corpus"] in names]
    names = _chosen(locators, list(dict.fromkeys(row["locator"] for row in rows)), "locator", on_those)
    rows = [row for row in rows if row["locator"] in names]
    if not rows:
        raise UsageError(f"{run.folder} has no scored row. Run a locator first.")
    parts, problems, tables = [_OPENING], [], list(dict.fromkeys(row["corpus"] for row in rows))
    for name in tables:
        parts.append(f"## {markdown(notes.title(run.gold(name)))}")
        try:
            parts += _section(run, [row for row in rows if row["corpus"] == name])
        except CorpusError as error:
            problems.append(error)
            parts.append(markdown(f"Left out: {error}"))
    if len(problems) == len(tables):
        raise problems[0]
    for problem in problems:
        warnings.warn(f"A table is left out: {problem}", CorpusWarning, stacklevel=2)
    text = "\n\n".join(parts) + "\n"
    edits.write(run.folder, {PAGE.as_posix(): text.encode()})
    return text
