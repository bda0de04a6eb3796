"""The answers of a system outside Python, scored and put into a folder as a row."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from bench import UsageError, __version__
from bench.board import held
from bench.board.replacing import make_room
from bench.board.writer import NewRow, Render, Writer
from bench.results import presets, store
from bench.results.files import digest
from bench.results.gold import Gold
from bench.results.predictions import NO_SUCH_WORD, Prediction
from bench.results.row import unscored
from bench.results.sources import Source
from bench.scoring.answer_key import gold_of
from bench.scoring.answers import read_answers
from bench.scoring.measures import has_plain_texts
from corpora import catalog
from corpora.files.columns import as_flag, for_each_file

_LONGEST_NAME = 60
Answers = Mapping[str, Prediction]


@dataclass(frozen=True)
class Submission:
    """The flags of `score`. The `files` are seeds or folds. What is left empty comes from `out`."""

    files: Sequence[Path]
    corpus: str
    out: Path | None = None
    name: str = ""
    preset: str = ""
    lang: str | None = None
    encoding: str = "utf-8"
    part: str = ""
    folds: int = 0
    numbers: str = ""
    columns: str = ""
    skip_bad_rows: bool = False
    breakdown: str = ""


class Scored(NamedTuple):
    """`not_in_text` counts the answers of all seeds that name no word of their text."""

    new: NewRow
    not_in_text: int
    rendered: bool = True


def in_table_order(gold: Gold, answers: Answers) -> list[Prediction]:
    """A text without a line is unanswered."""
    return [answers.get(text.id, Prediction(text.id, 0))._replace(fold=text.fold) for text in gold.texts]


def _with_the_folders_choices(given: Submission) -> Submission:
    if given.out and store.has_results(given.out):
        results = store.read(given.out).results
        return replace(given, preset=given.preset or results["preset"], part=given.part or results["part"])
    preset = given.preset or (presets.DEFAULT if given.out else "")
    return replace(given, preset=preset, part=given.part or "test")


def _source(given: Submission, columns: Mapping[str, str]) -> Source:
    source = Source(given.corpus, given.lang, given.encoding, given.folds, given.part)
    if given.corpus not in catalog.CORPORA:
        return replace(
            source, columns=as_flag(columns), skip_bad_rows=given.skip_bad_rows, breakdown=given.breakdown
        )
    if given.breakdown or columns:
        flag = "--breakdown" if given.breakdown else f"--columns {as_flag(columns)}"
        raise UsageError(
            f"{flag} is for a corpus file. To name the answers' column, give --columns answer=NAME."
        )
    return source


def _row_name(given: Submission) -> str:
    if given.out and len(given.files) > 1 and not given.name:
        raise UsageError("Several files are the seeds or folds of one system. Name it with --name.")
    name = given.name or given.files[0].stem
    if given.out and len(name) > _LONGEST_NAME:
        raise UsageError(f"The row's name is over {_LONGEST_NAME} characters. Shorten it with --name.")
    return name


def _seeds(files: Sequence[str], read: Sequence[Answers]) -> list[tuple[str, Answers]]:
    """Each seed's answers, with where they are from. Files that share no text are the folds of one seed."""
    apart = [one.keys().isdisjoint(other) for one, other in combinations(read, 2)]
    if not any(apart):
        return list(zip(files, read, strict=True))
    if not all(apart):
        raise UsageError(
            "Some of these files answer the same texts, as seeds do, and some other texts, as folds do. "
            "Join the folds of each seed into one file."
        )
    return [(", ".join(files), {text_id: found for answers in read for text_id, found in answers.items()})]


def _not_in_text(answers: Sequence[Prediction], tell: Callable[[str], None]) -> int:
    given = [found for found in answers if found.answer is not None]
    if wrong := [found.id for found in given if found.answer == NO_SUCH_WORD]:
        tell(
            f"Warning: {len(wrong):,} of {len(given):,} answers name no word of their text, "
            f"and count as wrong. The first is to {wrong[0]}."
        )
    return len(wrong)


def _new_row(name: str, preset: str, gold: Gold, by_seed: list[list[Prediction]], unanswered: int) -> NewRow:
    only_detect = [any(found.has_pun is not None for found in seed) for seed in by_seed]
    if any(only_detect) and not all(only_detect):
        raise UsageError("Some files say where the pun is, and others only yes or no. Score them apart.")
    if any(only_detect) and not has_plain_texts(gold):
        raise UsageError(
            f"These answers say yes or no, and every text of {gold.name} has a pun. Say which word."
        )
    signature = f"punbench:{__version__}|outside:{name}|corpus:{gold.source.name}|data:{gold.digest[:8]}"
    signature += f"|preset:{preset}|answers:{digest(by_seed)[:8]}"
    row = unscored(name, gold.name, signature)
    row |= {"outside": True, "seeds": len(by_seed)}
    if unanswered:
        row["unanswered"] = unanswered
    return NewRow(row, gold, by_seed)


def _add(writer: Writer, new: NewRow, inputs: Sequence[Path]) -> None:
    """`inputs` are the files that the row was read from, which must stay as they are."""
    name = new.row["locator"]
    writer.check([], [new], inputs)
    run, _ = make_room(writer.folder, writer.preset, [new.gold], [name])
    old = run.row(name, new.gold.name)
    if old and not old.get("outside"):
        raise UsageError(f"{writer.folder} has a locator named {name} already. Choose another with --name.")
    writer.add([new])


def score(given: Submission, tell: Callable[[str], None], render: Render | None) -> Scored:
    given = _with_the_folders_choices(given)
    name = _row_name(given)
    of_corpus, of_answers = for_each_file(given.columns)
    keys = held.keys(given.out)
    source = held.completed(_source(given, of_corpus), keys)
    preset = presets.load(given.preset or presets.DEFAULT)
    whole = replace(source, sample=0).load(preset, every_fold=True)
    if source.sample:
        scored = source.load(preset)
    else:
        scored = source.scored_by(preset, whole) if given.preset else whole
    gold = gold_of(scored, source)
    gold = replace(gold, name=held.table_name(gold, keys))
    if len(gold.texts) < len(whole.test_items()):
        tell(f"Scoring the {len(gold.texts):,} texts that the preset {preset.name} holds out.")

    read = [
        read_answers(file, whole, given.numbers.lower(), of_answers, given.skip_bad_rows)
        for file in given.files
    ]
    by_seed = []
    unanswered = 0
    for file, answers in _seeds(list(map(str, given.files)), read):
        if missing := sum(text.id not in answers for text in gold.texts):
            meaning = "no" if any(found.has_pun is not None for found in answers.values()) else "unanswered"
            tell(f"{missing:,} of {len(gold.texts):,} texts have no line in {file}, and count as {meaning}.")
        if given.out and answers and missing == len(gold.texts):
            raise UsageError(
                f"{file} answers only other folds. Get these with `export --preset {preset.name}`."
            )
        unanswered = max(unanswered, missing)
        by_seed.append(in_table_order(gold, answers))
    not_in_text = sum(_not_in_text(seed, tell) for seed in by_seed)
    new = _new_row(name, preset.name, gold, by_seed, unanswered)
    if not given.out:
        return Scored(new, not_in_text)
    writer = Writer(given.out, preset.name, [name], tell, render)
    _add(writer, new, given.files)
    return Scored(new, not_in_text, writer.rendered)
