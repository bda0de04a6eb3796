"""What a reader must know before quoting a table. Every format takes its sentences from here.

A sentence that holds for only some rows names them, as the table does.
"""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence

from bench.results.gold import Gold
from bench.results.row import Row
from bench.scoring import measures, systems
from bench.scoring.table import Line, Table
from bench.wording import counted, listed
from corpora import catalog
from locators.registry import LOCATORS, Entry, fitted_as

HOW_TO_GET_TESTS = (
    "For a test, run with --seeds 3 (the seed must change the answers), or set deterministic = True on a "
    "class without chance."
)
_FEW_GROUPS = 30
_USERS_FILE = catalog.CorpusEntry("", "")
_ORIGINS = {
    "2017": "a participant, rescored from its answers, which had no training data",
    "outside": "a row whose answers were handed in as a file. How they were made was not checked",
    "published": "a row that ships with punbench, and was not run here",
}


def corpus_entry(name: str) -> catalog.CorpusEntry:
    return catalog.CORPORA.get(name, _USERS_FILE)


def _ours(lines: Iterable[Line]) -> list[tuple[Line, Row]]:
    return [(line, line.row) for line in lines if line.row]


def built_in(lines: Iterable[Line]) -> list[tuple[Line, Row, Entry]]:
    return [(line, row, LOCATORS[row["runs"]]) for line, row in _ours(lines) if row.get("runs") in LOCATORS]


def departures(gold: Gold) -> list[str]:
    """How the scored texts differ from the corpus's own test texts, in a word or two."""
    source = gold.source
    labels = {"dev": source.part == "dev", "sample": source.sample, f"{source.folds} folds": source.folds}
    return [label for label, applies in labels.items() if applies]


def title(gold: Gold, name: str = "") -> str:
    """The heading of a corpus's table or column, by the corpus's name or another."""
    labels = [*departures(gold), *(["leaks"] if measures.leaks(gold) else [])]
    return (name or gold.name) + (f" ({', '.join(labels)})" if labels else "")


def scope(gold: Gold) -> str:
    texts = (
        f"{counted(len(gold.texts), 'dev text' if gold.source.part == 'dev' else 'text')} ({gold.language})"
    )
    if (folds := len({text.fold for text in gold.texts})) > 1:
        texts += f", pooled over {folds} folds"
    return f"a sample of {texts}" if gold.source.sample else texts


def is_partly_scored(gold: Gold) -> bool:
    """Whether the preset holds out only some of the corpus's folds."""
    is_whole = len(gold.texts) == gold.corpus_size
    return corpus_entry(gold.name).cross_validated and not departures(gold) and not is_whole


def _follows_the_split(table: Table) -> bool:
    """Whether some row is known to have learned from the corpus's own training texts."""
    return not all(row.get("outside") or row.get("trained_on") for _, row in _ours(table.lines))


def is_cross_validated(table: Table) -> bool:
    """Whether every text is held out once."""
    gold = table.gold
    is_whole = len(gold.texts) == gold.corpus_size and not departures(gold)
    has_folds = bool(gold.source.folds) or (corpus_entry(gold.name).cross_validated and is_whole)
    return has_folds and _follows_the_split(table)


def protocol(table: Table) -> Iterator[str]:
    """Which texts were scored and learned from, where that is not the corpus's own split."""
    gold, entry = table.gold, corpus_entry(table.gold.name)
    if is_partly_scored(gold):
        yield f"Only {len(gold.texts):,} of the corpus's {gold.corpus_size:,} texts are held out and scored."
    if not _follows_the_split(table):
        return
    if gold.source.folds:
        yield f"Cross-validated in {gold.source.folds} folds, in place of the corpus's own split."
        return
    if is_cross_validated(table):
        yield "Each text is held out once and scored, by cross-validation."
    if entry.protocol:
        yield entry.protocol


def is_on_dev_set(gold: Gold) -> bool:
    """Earlier releases scored the first fold's dev part, whose ids are the corpus's own."""
    has_one = gold.source.part == "dev" and bool(corpus_entry(gold.name).dev_set)
    return has_one and gold.texts[0].id.startswith(catalog.DEV_SET_IDS)


def limits(gold: Gold) -> Iterator[str]:
    """Why these figures are not a sound test result, whatever the rows."""
    if gold.source.part == "dev":
        yield "These are figures on dev, not on test."
    if is_on_dev_set(gold):
        yield catalog.DEV_SET_NOTE
    if gold.source.sample:
        yield "Only a sample of the texts is scored."
    if gold.skipped:
        yield f"{counted(gold.skipped, 'row')} of the file could not be read, and had to be left out."
    if gold.name in catalog.SAMPLES:
        yield "This is a small model-labelled sample. Its figures are not for publication."
    if len({text.group for text in gold.texts}) < _FEW_GROUPS:
        yield f"With fewer than {_FEW_GROUPS} independent texts, a single figure's interval is unreliable."
    if twins := sum(text.twin_in_train for text in gold.texts):
        yield f"This split leaks: {twins:,} of its {gold.source.part} texts have a twin in train."
    if (advice := corpus_entry(gold.name).advice) and not departures(gold):
        yield advice


def seeds(table: Table) -> Iterator[str]:
    by_number = defaultdict(list)
    for line in table.all_lines:
        if line.fits.repeats.has_seeds:
            by_number[len(line.by_seed)].append(line.name)
    for number, names in by_number.items():
        whose = "All figures" if len(names) == len(table.all_lines) else f"The figures of {listed(names)}"
        yield f"{whose} are means over {number} seeds."


def can_be_repeated(lines: Iterable[Line]) -> bool:
    """Whether the user ran a row that is one draw. Nothing that they do gives a published row a test."""
    return any(line.is_one_draw and not row.get("published") for line, row in _ours(lines))


def one_draw(lines: Sequence[Line], with_remedy: bool = True) -> Iterator[str]:
    if names := {line.name for line in lines if line.is_one_draw}:
        said = f"One draw of training, so no paired test: {listed(names)}."
        yield f"{said} {HOW_TO_GET_TESTS}" if with_remedy and can_be_repeated(lines) else said


def _shaped_the_design(gold: Gold) -> bool:
    design = corpus_entry(gold.name).design
    beyond_first_test = gold.source.part == "dev" or any(text.fold for text in gold.texts)
    return design == "another split" or (design == "first fold" and beyond_first_test)


def favours(table: Table) -> Iterator[str]:
    """What may flatter a built-in locator on these texts."""
    gold, rows = table.gold, built_in(table.lines)
    # What is known of a corpus's texts does not hold for those of its dev set.
    corpus = "" if is_on_dev_set(gold) else gold.name
    for line, row, entry in rows:
        version = str(row.get("facts", {}).get("version", ""))
        assignments = [assignment.lower() for assignment in row.get("assignments", ())]
        for caveat in entry.caveats:
            is_here = corpus in caveat.corpora or not caveat.corpora
            if is_here and caveat.version in ("", version) and caveat.unless not in assignments:
                yield caveat.worded(line.name, row.get("facts", {}))
    learners = {line.name: row.get("trained_on", "") for line, row, entry in rows if entry.learns}
    if learners and corpus and _shaped_the_design(gold):
        yield (
            f"Most of these texts were train or dev texts in the design of {listed(learners)}, "
            "which can flatter the scores."
        )
    if picked := [name for name, source in learners.items() if corpus in corpus_entry(source).picked_on]:
        yield f"The training data of {listed(picked)} was picked after scores on these texts had been seen."


def _thresholds(table: Table) -> Iterator[str]:
    if table.gold.metric == "answer" and not measures.has_plain_texts(table.gold):
        return
    tuned: list[str] = []
    fixed: list[str] = []
    any_set = False
    for line, row, entry in built_in(table.lines):
        name = line.name
        given = dict(pair.partition("=")[::2] for pair in row.get("assignments", ())).get("threshold")
        if given:
            values = ", ".join(f"{value:g}" for value in row.get("thresholds", ())) or given
            name, any_set = f"{line.name} ({values})", True
        if entry.tunes_threshold or "threshold" in LOCATORS[fitted_as(row["runs"])].marking:
            is_tuned = given == "dev" if given else entry.tunes_threshold
            (tuned if is_tuned else fixed).append(name)
    if tuned and fixed:
        yield (
            f"The threshold of {listed(tuned)} is tuned on dev, and that of {listed(fixed)} is fixed. "
            "Part of a gap can come from that."
        )
    elif any_set and (tuned or fixed):
        yield f"The threshold of {listed(tuned or fixed)} is {'tuned on dev' if tuned else 'fixed'}."


def _amounts(tally: dict[str, int] | dict[str, int | None]) -> str:
    """
    >>> _amounts({"cut_off": 1200, "prompt_tokens": None})
    '1,200 cut off, an unknown number of prompt tokens'
    """
    return ", ".join(
        f"{'an unknown number of' if number is None else f'{number:,}'} {what.replace('_', ' ')}"
        for what, number in tally.items()
    )


def troubles(table: Table) -> Iterator[str]:
    """What went wrong with a row, and shows in its figures."""
    for line, row in _ours(table.all_lines):
        if rerun := row.get("rerun"):
            how = "was skipped" if rerun["status"] == "skipped" else rerun["status"]
            why = rerun["reason"].rstrip(".")
            yield f"A later run of {line.name} {how}, so its figures are an earlier run's: {why}."
        if unanswered := row.get("unanswered"):
            yield f"{line.name} has no line for {unanswered:,} of the {len(table.gold.texts):,} texts."
        claims = (measures.claimed(table.gold, found) for seed in line.by_seed for found in seed)
        if not (line.only_detects or any(claims)):
            yield f"{line.name} marks nothing in these texts."
        if row.get("counts"):
            whose = f"the first seed of {line.name}" if len(line.by_seed) > 1 else line.name
            yield f"Replies to {whose}: {_amounts(row['counts'])}."
        if row.get("usage"):
            yield f"Used by {line.name}: {_amounts(row['usage'])}."


def on_rows(table: Table) -> Iterator[str]:
    """What holds for these rows on these texts."""
    yield from seeds(table)
    yield from one_draw(table.all_lines)
    yield from troubles(table)
    rows = _ours(table.lines)
    for source in sorted({row["trained_on"] for _, row in rows if row.get("trained_on")}):
        learners = [line.name for line, row in rows if row.get("trained_on") == source]
        yield f"{listed(learners)} learned from {source} instead."
    yield from favours(table)
    for names in systems.edited_between(row | {"locator": line.name} for line, row in rows):
        yield f"{listed(names)} ran different code, not just other settings."
    yield from _thresholds(table)


def origins(lines: Sequence[Line]) -> list[str]:
    """What holds for these rows on any texts, so that a page of several tables says it once."""
    found = []
    if names := {line.name for line, _, entry in built_in(lines) if entry.paper}:
        found.append(
            f"For {listed(names)} the figures are of punbench's reimplementations, "
            "whose resources or settings differ from the papers'."
        )
    for kind, meaning in _ORIGINS.items():
        for line in lines:
            if line.row.get(kind) if line.row else kind == "2017":
                is_marked = line.label.endswith(")") and f"({kind})" in line.label
                found.append(f"({kind}) marks {meaning}." if is_marked else f"{line.name} is {meaning}.")
    return list(dict.fromkeys(found))


def mixtures(tables: Sequence[Table]) -> dict[str, str]:
    """A sentence for each name that stands for different systems on different corpora."""
    found = {}
    rows = [(row | {"locator": line.name}, t.gold.language) for t in tables for line, row in _ours(t.lines)]
    for name, differences in systems.mixed(rows).items():
        what = listed(differences) if len(differences) <= 3 else f"{', '.join(differences[-3:])} and more"
        found[name] = f"The rows of {name} are different systems: they differ in {what}."
    return found


def standalone(table: Table, beside: Sequence[Table] = ()) -> list[str]:
    """Everything, for a table that is read alone. `beside` are all the tables of its folder."""
    mixed = [sentence for name, sentence in mixtures(beside).items() if table.line(name)]
    return [*protocol(table), *limits(table.gold), *on_rows(table), *origins(table.all_lines), *mixed]


def meanings(shown: Container[str]) -> list[str]:
    """Of the measures whose title does not say enough."""
    explained = [measure for name, measure in measures.ALL.items() if name in shown and measure.meaning]
    return [f"{title[0].upper()}{title[1:]}: {meaning}." for title, *_, meaning in explained]


def by_corpus(tables: Sequence[Table], sentences: Callable[[Table], Iterable[str]]) -> list[str]:
    """For a table of several corpora: each sentence once, after the names of those that it holds for."""
    where = defaultdict(list)
    for table in tables:
        for sentence in dict.fromkeys(sentences(table)):
            where[sentence].append(table.name)
    by_place = defaultdict(list)
    for sentence, names in where.items():
        by_place["" if len(names) == len(tables) else f"On {listed(names)}: "].append(sentence)
    return [place + " ".join(found) for place, found in sorted(by_place.items())]
