"""What a paper must cite for some rows: their methods, texts and encoders, and punbench."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from bench import UsageError, __version__
from bench.report import bibtex
from bench.report.notes import corpus_entry, is_on_dev_set
from bench.report.references import ENCODERS, PUNBENCH, REFERENCES
from bench.report.selection import named, row_names
from bench.results.gold import Gold
from bench.results.row import SERVER, Row
from bench.results.store import Run
from bench.scoring.table import corpus_order, team_name, teams
from bench.wording import listed
from corpora import catalog
from locators.registry import LOCATORS

_PAPERS = [entry.paper for entry in LOCATORS.values() if entry.paper]
# The Hub also takes the oldest names without their owner.
_ENCODERS = ENCODERS | {name.partition("/")[2]: key for name, key in ENCODERS.items()}
_VERSION = re.compile(r"punbench:([0-9][0-9a-z.+-]*)\|")


class _Use(NamedTuple):
    """`key` is that of the reference for `what` was used, or empty if punbench has none."""

    what: str
    key: str


def _of_corpus(name: str) -> Iterator[_Use]:
    if name not in catalog.SAMPLES:  # those are punbench's own
        yield _Use(name, corpus_entry(name).citation)


def _of_texts(gold: Gold) -> Iterator[_Use]:
    yield from _of_corpus(gold.name)
    if is_on_dev_set(gold):
        yield _Use(f"the dev texts of {gold.name}", catalog.DEV_SET_CITATION)


def _of_training(row: Row) -> Iterator[_Use]:
    entry = LOCATORS.get(row.get("runs", ""))
    if entry and not (entry.learns or entry.remote):
        return
    sources = row.get("trained_on") or corpus_entry(row["corpus"]).learns_from
    for name in filter(None, sources.split("+")):
        yield from _of_corpus(name)


def _of_models(row: Row) -> Iterator[_Use]:
    facts = row.get("facts", {})
    encoder = facts.get("encoder") or row.get("encoder")
    for value in filter(None, [encoder, *facts.values()]):
        name = str(value).partition("@")[0]  # a revision may follow
        if name in _ENCODERS or value == encoder:
            yield _Use(name, _ENCODERS.get(name, ""))
    if row["device"] == SERVER and "model" in facts:
        yield _Use(facts["model"], "")


def _of_outside_row(name: str) -> list[_Use]:
    for paper in _PAPERS:
        if name in paper.outside_rows:
            return [_Use(name, paper.citation), _Use(f"the encoder of {name}", paper.outside_rows[name])]
    return [_Use(name, "")]


def _of_row(row: Row) -> Iterator[_Use]:
    if row.get("outside"):
        yield from _of_outside_row(row["locator"])
        return
    entry = LOCATORS.get(row.get("runs", ""))
    if entry and entry.paper:
        yield _Use(row["locator"], entry.paper.citation)
    elif not (entry or row.get("citation")):
        yield _Use(row["locator"], "")
    yield from _of_training(row)
    yield from _of_models(row)


def _of_team(team: str) -> _Use:
    own = (paper.citation for paper in _PAPERS if paper.team == team)
    return _Use(team_name(team), next(own, ""))


def _used(run: Run, names: Sequence[str], corpora: Sequence[str]) -> tuple[list[Row], list[_Use]]:
    """Without `names`, the folder's own rows, as in a table. One without a score is in no paper."""
    rows = []
    uses: list[_Use] = []
    for corpus in corpora or corpus_order(run):
        gold = run.gold(corpus)
        scored = [row for row in run.rows if row["corpus"] == corpus and row["status"] == "ok"]
        chosen = [row for row in scored if not names or row["locator"] in names]
        named_teams = [team for team in teams(gold) if team_name(team) in names]
        if chosen or named_teams:
            uses += _of_texts(gold)
        for row in chosen:
            uses += _of_row(row)
        uses += map(_of_team, named_teams)
        rows += chosen
    return rows, uses


def _punbench(rows: Sequence[Row]) -> str:
    """With the versions that made the rows."""
    versions = {found[1] for row in rows if (found := _VERSION.match(row["signature"]))}
    note = f"Version {listed(versions or {__version__})}"
    entry = bibtex.entry("punbench", replace(PUNBENCH, more={"note": note}))
    return bibtex.comment(f"Please add {PUNBENCH.lacks}.") + "\n" + entry


def _lexicon(rows: Sequence[Row]) -> Iterator[str]:
    readers = {name for name, entry in LOCATORS.items() if entry.lexicon}
    if names := {row["locator"] for row in rows if row.get("runs") in readers}:
        yield bibtex.comment(
            f"For {listed(names)}, please add the sources of punbench's lexicon. Its NOTICE.md lists them."
        )


def _users_own(rows: Sequence[Row], taken: Sequence[str]) -> Iterator[str]:
    """BibTeX refuses a key that stands twice, in whatever case."""
    users = defaultdict(set)
    for row in rows:
        if citation := row.get("citation"):
            users[str(citation)].add(row["locator"])
    printed = dict.fromkeys(taken, "")
    for citation, names in users.items():
        entries = bibtex.entries_in(citation)
        lines = [bibtex.comment(f"For {listed(names)}.")]
        if not entries:
            lines.append(bibtex.comment(f"This citation is not BibTeX: {' '.join(citation.split())}"))
        for key, entry in entries.items():
            if key.lower() not in printed:
                printed[key.lower()] = entry
                lines.append(entry)
            elif printed[key.lower()] == entry:
                lines.append(bibtex.comment(f"See {key} above."))
            else:
                lines.append(bibtex.comment(f"Left out, since another entry has its key: {key}"))
        yield "\n".join(lines)


def cite(run: Run, locators: Sequence[str] = (), corpora: Sequence[str] = ()) -> str:
    """BibTeX, with a comment on what each entry is for. Either choice may be one string with commas."""
    names = named(locators, row_names(run), "row")
    rows, uses = _used(run, names, named(corpora, corpus_order(run), "corpus"))
    if not (rows or uses):
        raise UsageError("None of these rows has a score on these corpora. Name others, or run them first.")
    used_for = defaultdict(set)
    for what, key in uses:
        used_for[key].add(what)
    unknown = used_for.pop("", None)
    blocks = [_punbench(rows)]
    for key, whats in used_for.items():
        reference = REFERENCES[key]
        lacks = f" Please add {reference.lacks}." if reference.lacks else ""
        blocks.append(bibtex.comment(f"For {listed(whats)}.{lacks}") + "\n" + bibtex.entry(key, reference))
    blocks += _users_own(rows, ["punbench", *used_for])
    blocks += _lexicon(rows)
    if unknown:
        blocks.append(bibtex.comment(f"punbench has no reference for {listed(unknown)}."))
    return "\n\n".join(blocks) + "\n"


def in_prose(run: Run) -> list[str]:
    """A sentence for each reference that punbench has for the folder's rows."""
    _, uses = _used(run, (), ())
    keys = dict.fromkeys(use.key for use in uses if use.key)
    return [bibtex.sentence(REFERENCES[key]) for key in keys]
