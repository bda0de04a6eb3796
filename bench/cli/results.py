"""The commands on answers that exist already: `score`, `report` and `compare`."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from bench import UsageError
from bench.cli import common
from bench.cli.common import say, say_columns, tell
from bench.results import presets
from bench.results.sources import Source

if TYPE_CHECKING:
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


def score(
    file: Annotated[Path, Argument(help="Ids with words, indices or SemEval's word ids: a table, or JSON.")],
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
) -> None:
    """Score someone else's answers."""
    from bench.report import render
    from bench.results import store
    from bench.running.exchange import add_outside, in_table_order, outside_row
    from bench.running.writer import Writer
    from bench.scoring import measures
    from bench.scoring.answer_key import gold_of
    from bench.scoring.answers import read_answers

    if out and not preset:
        preset = store.read(out).results["preset"] if store.has_results(out) else presets.DEFAULT
    source = Source(corpus, lang, encoding, folds, part, columns=columns)
    chosen = presets.load(preset or presets.DEFAULT)
    whole = source.load(chosen, every_fold=True)
    answers = read_answers(file, whole, numbers.lower())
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
    figures = measures.summary(gold, scored)
    if as_json:
        say(json.dumps(figures | {"n": len(gold.texts), "metric": gold.metric, "not_in_text": not_in_text}))
    else:
        names = {"f1": measures.f1_name(gold)}
        lines = [(names.get(figure, figure), f"{value:.4f}") for figure, value in figures.items()]
        say_columns(
            [
                ("texts", f"{len(gold.texts):,}"),
                *lines,
                *[("not in the text", f"{not_in_text:,}")] * bool(not_in_text),
            ]
        )


def report(
    folder: Annotated[Path, Argument(metavar="DIR", help="A folder that `run` wrote.")] = Path(
        "reports/latest"
    ),
    html: Annotated[bool, Option("--html", help="Also write errors.html, which quotes the corpora.")] = False,
    speed_only: Annotated[
        bool, Option("--speed-only", help="From now on, take this folder's throughput only from `speed`.")
    ] = False,
) -> None:
    """Score and render stored predictions again."""
    from bench.report import publish
    from bench.results import store

    store.read(folder)  # so that a wrong path is not created
    with store.locked(folder):
        run = store.read(folder)
        if speed_only:
            run.results["speed_only"] = True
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
