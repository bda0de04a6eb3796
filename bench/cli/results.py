"""The commands on answers that exist already: `score`, `report` and `compare`."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from bench import UsageError
from bench.cli import common
from bench.cli.common import say, say_columns, tell
from bench.results import presets
from bench.results.sources import Source
from corpora import catalog

if TYPE_CHECKING:
    from bench.results.gold import Gold
    from bench.results.predictions import Prediction

_LONGEST_NAME = 60


def _not_in_text(answers: "Sequence[Prediction]") -> int:
    from bench.results.predictions import NO_SUCH_WORD

    given = [found for found in answers if found.answer is not None]
    if wrong := [found.id for found in given if found.answer == NO_SUCH_WORD]:
        tell(
            f"Warning: {len(wrong):,} of {len(given):,} answers name no word of their text, "
            f"and count as wrong. The first is to {wrong[0]}."
        )
    return len(wrong)


def _say_figures(gold: "Gold", scored: "Sequence[Prediction]", not_in_text: int, as_json: bool) -> None:
    from bench.report.notes import limits
    from bench.scoring import measures
    from bench.scoring.table import Line, measured

    line, sliced = Line("", "", None, [scored]), {}
    further = [
        name
        for name in ("segment_f1", "hidden_word")
        if name in measures.further(gold) and line.can_have(name)
    ]
    figures = measures.summary(gold, scored) | {name: measures.value(name, gold, scored) for name in further}
    if gold.asked_breakdowns:
        (line,) = measured(gold, [line])
        sliced = {tag: line.breakdowns.get(tag, {}) for tag in gold.asked_breakdowns}
    if as_json:
        about = {"n": len(gold.texts), "metric": gold.metric, "language": gold.language}
        counts = {"not_in_text": not_in_text, "skipped": gold.skipped}
        say(json.dumps(figures | about | counts | ({"breakdowns": sliced} if sliced else {})))
        return
    lines = [("texts", f"{len(gold.texts):,}"), ("language", gold.language)]
    names = {"f1": measures.f1_name(gold)} | {name: measures.ALL[name].title for name in further}
    lines += [(names.get(name, name), f"{value:.4f}") for name, value in figures.items()]
    for column, slices in sliced.items():
        for value, found in slices.items():
            shown = (f"{name.replace('_', ' ')} {figure['value']:.4f}" for name, figure in found.items())
            lines.append((f"{column}: {value}", ", ".join(shown)))
    if not_in_text:
        lines.append(("not in the text", f"{not_in_text:,}"))
    say_columns(lines)
    for limit in limits(gold):
        say(limit)


def score(
    file: Annotated[Path, Argument(help="The answers, in any form that a corpus file may have.")],
    corpus: common.OneCorpus,
    as_json: common.Json = False,
    out: Annotated[Path | None, Option(help="Add the answers to this folder's leaderboard.")] = None,
    name: Annotated[str, Option(help="The row's name. Default: the file's.")] = "",
    preset: Annotated[str, Option(help="Score this preset's folds. Default: those of --out, or all.")] = "",
    lang: common.Language = None,
    encoding: common.Encoding = "utf-8",
    part: common.Part = "test",
    folds: common.Folds = 0,
    numbers: Annotated[
        str,
        Option(
            help="Answers that are numbers count the tokens from 0, or from 1, or are words.",
            metavar="0|1|words",
        ),
    ] = "",
    columns: common.Columns = "",
    skip_bad_rows: common.SkipBadRows = False,
    breakdown: common.Breakdown = "",
) -> None:
    """Score someone else's answers."""
    from bench.board.outside import add_outside, in_table_order, outside_row
    from bench.board.writer import Writer
    from bench.report import render
    from bench.results import store
    from bench.scoring.answer_key import gold_of
    from bench.scoring.answers import read_answers
    from corpora.files.columns import as_flag, for_each_file

    if out and not preset:
        preset = store.read(out).results["preset"] if store.has_results(out) else presets.DEFAULT
    of_corpus, of_answers = for_each_file(columns)
    source = Source(corpus, lang, encoding, folds, part)
    if corpus not in catalog.CORPORA:
        source = replace(source, columns=as_flag(of_corpus), skip_bad_rows=skip_bad_rows, breakdown=breakdown)
    elif breakdown or of_corpus:
        flag = "--breakdown" if breakdown else f"--columns {as_flag(of_corpus)}"
        raise UsageError(
            f"{flag} is for a corpus file. To name the answers' column, give --columns answer=NAME."
        )
    chosen = presets.load(preset or presets.DEFAULT)
    whole = source.load(chosen, every_fold=True)
    answers = read_answers(file, whole, numbers.lower(), of_answers, skip_bad_rows)
    gold = gold_of(source.scored_by(chosen, whole) if preset else whole, source)
    if len(gold.texts) < len(whole.test_items()):
        tell(f"Scoring the {len(gold.texts):,} texts that the preset {preset} holds out.")
    if missing := sum(text.id not in answers for text in gold.texts):
        tell(f"{missing:,} of {len(gold.texts):,} texts have no line in {file}, and count as unanswered.")
    scored = in_table_order(gold, answers)
    not_in_text = _not_in_text(scored)
    if out:
        if answers and missing == len(gold.texts):
            raise UsageError(f"{file} answers only other folds. Get these with `export --preset {preset}`.")
        if len(name := name or file.stem) > _LONGEST_NAME:
            raise UsageError(f"The row's name is over {_LONGEST_NAME} characters. Shorten it with --name.")
        writer = Writer(out, preset, [name], tell, render)
        add_outside(writer, outside_row(preset, gold, name, answers), [file])
        if not writer.rendered:
            raise Exit(1)
        tell(f"Added {name} to {out / 'leaderboard.md'}")
    _say_figures(gold, scored, not_in_text, as_json)


def report(
    folder: common.Folder = common.LATEST,
    html: Annotated[bool, Option("--html", help="Also write errors.html, which quotes the corpora.")] = False,
    speed_only: Annotated[
        bool, Option("--speed-only", help="From now on, take this folder's throughput only from `speed`.")
    ] = False,
) -> None:
    """Score and render stored predictions again."""
    from bench.report import publish
    from bench.results import store
    from bench.scoring.answer_key import renew_keys

    store.read(folder)  # so that a wrong path is not created
    with store.locked(folder):
        run = store.read(folder)
        if speed_only:
            run.results["speed_only"] = True
        renew_keys(run, run.corpora)
        tables = publish(run)
    say(str(folder / "leaderboard.md"))
    if html:
        from bench.report.browser import write_page

        say(str(write_page(run, tables)))


def compare(
    base: Annotated[Path, Argument(metavar="BASE_DIR")],
    new: Annotated[Path, Argument(metavar="NEW_DIR")],
    tolerance: Annotated[float, Option(min=0, max=1, help="The drop in F1 that never fails.")] = 0.01,
    neural_tolerance: Annotated[
        float | None, Option(min=0, max=1, help="The same for rows with an encoder. Default: --tolerance.")
    ] = None,
    speed_tolerance: Annotated[
        float | None, Option(min=0, max=1, help="Fail on losing this share of throughput, on like hardware.")
    ] = None,
) -> None:
    """Write the regression report, and exit with 1 on a regression."""
    from bench.report.regression import Comparison
    from bench.results import store

    if not all((value or 0) >= 0 for value in (tolerance, neural_tolerance, speed_tolerance)):  # NaN
        raise UsageError("A tolerance must be a number from 0 to 1.")
    comparison = Comparison(store.read(base), store.read(new), tolerance, speed_tolerance, neural_tolerance)
    changes = comparison.changes()
    print(comparison.report(changes))
    raise Exit(comparison.exit_status(changes))
