"""What a reader must know before quoting a table. Every format of the leaderboard carries it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import starmap
from typing import Any

from bench.escaping import terminal
from bench.results.gold import Gold
from bench.results.row import Row
from bench.scoring import measures, systems
from bench.scoring.table import Line, Table
from bench.wording import counted, listed
from corpora import catalog
from locators.registry import LOCATORS, Entry, fitted_as

_FEW_GROUPS = 30
_TALLIES = {"counts": "Replies to", "usage": "Used by"}
_USERS_FILE = catalog.Entry("", "")


def corpus_entry(gold: Gold) -> catalog.Entry:
    return catalog.CORPORA.get(gold.name, _USERS_FILE)


def built_in(lines: Sequence[Line]) -> list[tuple[Line, Row, Entry]]:
    rows = [(line, line.row) for line in lines if line.row]
    return [(line, row, LOCATORS[row["runs"]]) for line, row in rows if row.get("runs") in LOCATORS]


def departures(gold: Gold) -> list[str]:
    """How the scored texts differ from the corpus's own test texts, in a word or two."""
    source = gold.source
    labels = {"dev": source.part == "dev", "sample": source.sample, f"{source.folds} folds": source.folds}
    return [label for label, applies in labels.items() if applies]


def title(gold: Gold) -> str:
    return f"{gold.name} ({', '.join(labels)})" if (labels := departures(gold)) else gold.name


def scope(gold: Gold) -> str:
    folds = len({text.fold for text in gold.texts})
    texts = (
        f"{counted(len(gold.texts), 'dev text' if gold.source.part == 'dev' else 'text')} ({gold.language})"
    )
    return "a sample of " * bool(gold.source.sample) + texts + f", pooled over {folds} folds" * (folds > 1)


def protocol(gold: Gold) -> list[str]:
    """Which texts were scored and learned from, where that is not the corpus's own split."""
    entry, found = corpus_entry(gold), []
    if gold.source.folds:
        return [f"Cross-validated in {gold.source.folds} folds, in place of the corpus's own split."]
    if entry.cross_validated and not departures(gold):
        scored = "Each text is held out once"
        if len(gold.texts) < gold.corpus_size:
            scored = f"Only {len(gold.texts):,} of the corpus's {gold.corpus_size:,} texts are held out"
        found.append(f"{scored} and scored, by cross-validation.")
    return found + [entry.protocol] * bool(entry.protocol)


def limits(gold: Gold) -> list[str]:
    """Why these figures are not a sound test result."""
    found = []
    if gold.source.part == "dev":
        found.append("These are figures on dev, not on test.")
    if gold.source.sample:
        found.append("Only a sample of the texts is scored.")
    if gold.name in catalog.SAMPLES:
        found.append("This is a small model-labelled sample. Its figures are not for publication.")
    if len({text.group for text in gold.texts}) < _FEW_GROUPS:
        found.append(f"With fewer than {_FEW_GROUPS} independent texts, intervals and tests are unreliable.")
    if twins := sum(text.twin_in_train for text in gold.texts):
        found.append(f"This split leaks: {twins:,} of its {gold.source.part} texts have a twin in train.")
    return found


def caveats(gold: Gold) -> list[str]:
    advice = corpus_entry(gold).advice
    return limits(gold) + [advice] * bool(advice and not departures(gold))


def declared(gold: Gold, lines: Sequence[Line]) -> Iterator[str]:
    """What the locators' own entries say favours them on this corpus."""
    for line, row, entry in built_in(lines):
        version = str(row.get("facts", {}).get("version", ""))
        assignments = [own.lower() for own in row.get("assignments", ())]
        for caveat in entry.caveats:
            is_recent = (int(version) if version.isdecimal() else 0) >= caveat.since_version
            is_here = gold.name in caveat.corpora or not caveat.corpora
            if is_here and is_recent and caveat.unless not in assignments:
                yield caveat.worded(line.name, row.get("facts", {}))


def tallies(name: str, row: Mapping[str, Any], fields: Iterable[str] = _TALLIES) -> list[str]:
    """
    >>> tallies("a", {"counts": {"cut_off": 1200}, "usage": {"prompt_tokens": None}})
    ['Replies to a: 1,200 cut off.', 'Used by a: an unknown number of prompt tokens.']
    """

    def amount(what: str, number: int | None) -> str:
        return f"{'an unknown number of' if number is None else f'{number:,}'} {what.replace('_', ' ')}"

    return [
        f"{_TALLIES[field]} {name}: {', '.join(starmap(amount, row[field].items()))}."
        for field in fields
        if row.get(field)
    ]


def edits(lines: Sequence[Line]) -> Iterator[str]:
    shown = {line.row["locator"]: line.name for line in lines if line.row}
    for names in systems.edited_between(line.row for line in lines if line.row):
        yield f"{listed(map(shown.__getitem__, names))} ran different code, not just other settings."


def mixture(name: str, differences: Sequence[str]) -> str:
    what = listed(differences) if len(differences) <= 3 else f"{', '.join(differences[-3:])} and more"
    return f"The rows of {name} are different systems: they differ in {what}."


def _thresholds(table: Table) -> Iterator[str]:
    if table.gold.metric == "answer" and not measures.has_plain_texts(table.gold):
        return
    tuned: set[str] = set()
    fixed: set[str] = set()
    any_set = False
    for line, row, entry in built_in(table.lines):
        name = fitted_as(row["runs"])
        given = dict(own.partition("=")[::2] for own in row.get("assignments", ())).get("threshold")
        has_one = entry.tunes_threshold or "threshold" in LOCATORS[name].marking
        if given:
            values = ", ".join(f"{value:g}" for value in row.get("thresholds", ())) or given
            name, any_set = f"{line.name} ({values})", True
        if has_one:
            (tuned if (given == "dev" if given else entry.tunes_threshold) else fixed).add(name)
    if tuned and fixed:
        yield (
            f"The threshold of {listed(tuned)} is tuned on dev, and that of {listed(fixed)} is fixed. "
            "Part of a gap can come from that."
        )
    elif any_set and (tuned or fixed):
        yield f"The threshold of {listed(tuned or fixed)} is {'tuned on dev' if tuned else 'fixed'}."


def _shaped_the_design(gold: Gold) -> bool:
    design = corpus_entry(gold).design
    beyond_first_test = gold.source.part == "dev" or any(text.fold for text in gold.texts)
    return design == "another split" or (design == "first fold" and beyond_first_test)


def table_notes(table: Table) -> list[str]:
    """What holds for these rows on these texts."""
    rows = [(line, line.row) for line in table.lines if line.row]
    notes = [
        f"A later run of {line.name} {'was ' * (rerun['status'] == 'skipped')}{rerun['status']}, "
        f"so its figures are an earlier run's: {terminal(rerun['reason']).rstrip('.')}."
        for line, row in rows
        if (rerun := row.get("rerun"))
    ]
    notes += [f"{line.name} marks nothing in these texts." for line, _ in rows if not line.scores["coverage"]]
    notes += [note for line, row in rows for note in tallies(line.name, row)]
    notes += [*declared(table.gold, table.lines), *edits(table.lines), *_thresholds(table)]
    designed = {fitted_as(row["runs"]) for _, row, entry in built_in(table.lines) if entry.learns}
    if designed and _shaped_the_design(table.gold):
        notes.append(
            f"Most of these texts were train or dev texts in the design of {listed(designed)}, "
            "which can flatter them."
        )
    return notes


def standing_notes(lines: Sequence[Line]) -> list[str]:
    """What holds for these rows on any texts, so that a page of several tables says it once."""
    rows = [line.row for line in lines if line.row]
    notes = []
    if papers := {entry.paper.system for _, _, entry in built_in(lines) if entry.paper}:
        notes.append(
            f"The rows of {listed(papers)} are punbench's reimplementations, "
            "whose resources or settings differ from the papers'."
        )
    if len(rows) < len(lines):
        notes.append("(2017) marks a participant, rescored from its answers. They had no training data.")
    meanings = {
        "outside": "(outside) marks answers handed in as a file. How they were made was not checked.",
        "published": "(published) marks a row that ships with punbench, and was not run here.",
        "trained_on": "A row with @CORPUS in its name learned from that corpus instead.",
    }
    return notes + [meaning for field, meaning in meanings.items() if any(row.get(field) for row in rows)]


def row_notes(table: Table) -> list[str]:
    """For a table that stands alone."""
    return [*table_notes(table), *standing_notes(table.lines)]
