"""What a reader must know before quoting a table. Every format of the leaderboard carries it."""

from bench.results.gold import Gold
from bench.scoring.table import Table
from bench.wording import counted
from corpora import catalog
from locators.registry import LOCATORS

_FEW_GROUPS = 30
_TUNED_THRESHOLD = {"pivot", "ranker"}
_FIXED_THRESHOLD = {"gameiro", "moe"}
_PUBLISHED = {"vechtomova", "gameiro", "moe"}


def _folds(gold: Gold) -> int:
    return len({text.fold for text in gold.texts})


def _cross_validated(gold: Gold) -> bool:
    return gold.name in catalog.CORPORA and catalog.CORPORA[gold.name].cross_validated


def scope(gold: Gold) -> str:
    folds = _folds(gold)
    texts = f"{counted(len(gold.texts), 'text')} ({gold.language})"
    return f"{texts}, pooled over {folds} folds" if folds > 1 else texts


def protocol(gold: Gold) -> list[str]:
    """Which texts were scored, where the corpus has no test part of its own."""
    if not _cross_validated(gold):
        return []
    scored = "Each text is held out once"
    if len(gold.texts) < gold.corpus_size:
        scored = f"Only {len(gold.texts):,} of the corpus's {gold.corpus_size:,} texts are held out"
    return [
        f"{scored} and scored, by cross-validation. "
        "Locators that learn are trained on homographic and heterographic texts together."
    ]


def caveats(gold: Gold) -> list[str]:
    found = []
    if gold.name in catalog.SAMPLES:
        found.append("This is a small model-labelled sample. Its figures are not for publication.")
    if len({text.group for text in gold.texts}) < _FEW_GROUPS:
        found.append(f"With fewer than {_FEW_GROUPS} independent texts, intervals and tests are unreliable.")
    if twins := sum(text.twin_in_train for text in gold.texts):
        found.append(
            f"This split leaks: {twins:,} of its test texts have a twin in train, "
            "so a locator can gain by recognising the twin and not the pun."
        )
    if gold.name == "puntuguese":
        found.append("Use it to compare with the papers, and puntuguese-grouped to compare locators.")
    return found


def _listed(names: set[str]) -> str:
    *others, last = sorted(names)
    return f"{', '.join(others)} and {last}" if others else last


def _shaped_the_design(gold: Gold) -> bool:
    """Design used the train and dev parts of the first SemEval fold and of puntuguese-grouped."""
    return _folds(gold) > 1 if _cross_validated(gold) else gold.name == "puntuguese"


def _fairness(table: Table) -> list[str]:
    """What makes the built-in locators' rows unlike the papers' systems, or each other."""
    runs = {line.row.get("runs", "") for line in table.lines if line.row}
    families = {name.partition("-")[0] for name in runs & LOCATORS.keys()}
    tuned, fixed, notes = families & _TUNED_THRESHOLD, families & _FIXED_THRESHOLD, []
    if published := families & _PUBLISHED:
        notes.append(
            f"The rows of {_listed(published)} are punbench's reimplementations, "
            "whose resources or settings differ from the papers'."
        )
    if tuned and fixed and table.gold.metric == "token":
        notes.append(
            f"The threshold of {_listed(tuned)} is tuned on dev, and that of {_listed(fixed)} is fixed. "
            "Part of a gap between them can come from that."
        )
    if (tuned or fixed) and _shaped_the_design(table.gold):
        notes.append(
            f"Most of these test texts were train or dev texts in the design of {_listed(tuned | fixed)}, "
            "which can flatter them."
        )
    return notes


def row_notes(table: Table) -> list[str]:
    own = [line for line in table.lines if line.row]
    notes = [f"{line.name} marks nothing in these texts." for line in own if not line.scores["coverage"]]
    notes += _fairness(table)
    if table.gold.name == "semeval-het" and any(line.name.startswith("vechtomova-best") for line in own):
        notes.append("The features of vechtomova-best were chosen by its author on semeval-het itself.")
    if any(line.name.partition("@")[0] == "pivot" for line in own):
        notes.append("The models of pivot are small heads, which share one pass through a frozen encoder.")
    if any(line.name == "ranker" for line in own):
        notes.append("ranker averages five small networks.")
    if table.gold.field:
        notes.append(
            "(2017) marks a SemEval participant, rescored from its answer file on these texts. "
            "They had no training data."
        )
    if any(line.row and line.row.get("outside") for line in own):
        notes.append(
            "(outside) marks answers that were handed in as a file. How they were made was not checked."
        )
    return notes
