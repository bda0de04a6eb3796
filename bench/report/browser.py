"""errors.html: the leaderboard and every scored text, in one page that asks for nothing else."""

import base64
import hashlib
import re
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from bench.escaping import terminal
from bench.report import columns, notes
from bench.report.grid import BEST, Grid
from bench.report.leaderboard import headline
from bench.report.templates import TEMPLATES
from bench.report.throughput import Throughput
from bench.results import edits
from bench.results.files import require_ours
from bench.results.gold import Gold, GoldText
from bench.results.predictions import Prediction
from bench.results.store import Run
from bench.scoring import measures
from bench.scoring.answer_key import scored_corpus
from bench.scoring.hidden_words import is_among
from bench.scoring.table import Line, Table
from bench.wording import listed
from corpora.corpus import CorpusError, CorpusWarning, Item
from corpora.hidden_words import hidden_words
from corpora.tokens import gaps

# Every release has written this title, so it tells our page from a user's own file.
_MARK = b"<title>Pun location errors</title>"
KINDS = {"r": "right", "w": "wrong word", "p": "partly right", "m": "missed", "f": "false alarm"}
# Of a pun that was found: what became of the word hidden behind it.
NAMING_ERRORS = ("misnamed", "unnamed")
# After the signs that join the words of a name, but not within a number.
_BETWEEN_WORDS = re.compile(r"(?<=[@+=_/])|(?<=[:,.])(?=[^\W\d])")


def kind_of(right: float, claimed: float, gold: float) -> str:
    """A key of `KINDS`. It takes the headline measure's counts, so the page agrees with the scores."""
    if right == claimed == gold:
        return "r"
    if not claimed:
        return "m"
    if not gold:
        return "f"
    return "p" if right else "w"


def _pieces(text: str) -> list[str]:
    """A line may break between them. Of itself, a browser would break a long name inside a word.

    >>> _pieces("mine:Mine@rate=0.5+tuned")
    ['mine:', 'Mine@', 'rate=', '0.5+', 'tuned']
    """
    return _BETWEEN_WORDS.split(terminal(text))


def _naming(text: GoldText, found: Prediction, language: str) -> dict[str, Any] | None:
    """An `error` is a pun that the measure `hidden_word` counts as wrong only for its hidden word."""
    word = found.sounds_like
    is_right = is_among(word, text.hidden, language)
    error = ""
    if text.hidden and found.answer in text.gold and not is_right:
        error = "misnamed" if word else "unnamed"
    if not (word or error):
        return None
    return {"word": terminal(word or ""), "isRight": is_right, "error": error}


def _answers(gold: Gold, line: Line) -> dict[str, Any]:
    counts = measures.count_headline(gold, line.predictions).tolist()
    named = {}
    if any(found.sounds_like for seed in line.by_seed for found in seed):
        for at, (text, found) in enumerate(zip(gold.texts, line.predictions, strict=True)):
            if naming := _naming(text, found, gold.language):
                named[at] = naming
    return {
        "name": terminal(line.label),
        "pieces": _pieces(line.label),
        "ours": line.row is not None,
        "runHere": line.row is not None and not line.row.get("published"),
        "claimed": [measures.claimed(gold, prediction) for prediction in line.predictions],
        "kinds": "".join(kind_of(*of_text) for of_text in counts),
        "named": named,
    }


def _text(item: Item, tags: Iterable[str | None]) -> dict[str, Any]:
    spaced = [index for index, gap in enumerate(gaps(item.example.tokens)) if gap]
    # Only Chinese and Japanese need to say which tokens have a space before them.
    return ({"spaced": spaced} if len(spaced) < len(item.example.tokens) - 1 else {}) | {
        "id": terminal(item.id),
        "tokens": list(map(terminal, item.example.tokens)),
        "gold": item.example.gold,
        "alternatives": list(map(terminal, item.example.alternatives)),
        "hidden": list(map(terminal, hidden_words(item.example))),
        "offensive": item.offensive,
        "editOf": terminal(item.twin_of),
        "tags": [terminal(value or "") for value in tags],
    }


def _corpus(table: Table, preset: str) -> dict[str, Any]:
    """What the script shows of one table."""
    gold = table.gold
    corpus = scored_corpus(gold, preset)
    return {
        "name": terminal(gold.name),
        "language": gold.language,
        "breakdowns": [
            {"tag": terminal(tag), "title": terminal(title)} for tag, title in gold.breakdowns.items()
        ],
        "texts": [_text(corpus.by_id[text.id], text.tags) for text in gold.texts],
        "lines": [_answers(gold, line) for line in table.lines],
    }


def _board(table: Table, tables: Sequence[Table], throughput: Throughput) -> dict[str, Any]:
    main = headline(table, throughput)
    name, precision, recall, f1, *others = main.columns  # the F1 moves up, to fit a phone beside the name
    summary = notes.scope(table.gold)
    if len(table.lines) > 1 and columns.has_winner(table):
        best = listed(line.label for line in table.lines if BEST in columns.marks(table, line.name))
        summary += f"; best {measures.f1_name(table.gold)} {f1.cells[0].text}, by {best}"
    return {
        "title": notes.title(table.gold),
        "summary": summary,
        "about": notes.standalone(replace(table, detectors=[]), tables),
        "grid": Grid([name, f1, precision, recall, *others], main.notes),
        "unscored": table.unscored,
    }


def _inline(name: str) -> dict[str, str]:
    """A file's content, with the hash by which the page's security policy allows it and nothing else."""
    content = Path(__file__).with_name(name).read_text(encoding="utf-8")
    return {"content": content, "hash": base64.b64encode(hashlib.sha256(content.encode()).digest()).decode()}


def write_page(run: Run, tables: Sequence[Table]) -> Path:
    """A corpus that is missing or has changed keeps its scores, and a warning stands for its texts."""
    path = run.folder / "errors.html"
    require_ours(path, _MARK)
    preset, throughput = run.results["preset"], Throughput(run)
    corpora, problems = [], []
    for table in tables:
        try:
            corpora += [_corpus(table, preset)] if table.lines else []
        except CorpusError as error:
            problems.append(f"The texts of {table.gold.name} are left out: {error}")
            warnings.warn(problems[-1], CorpusWarning, stacklevel=2)
    page = TEMPLATES.get_template("browser.html.j2").render(
        preset=preset,
        notices=list(dict.fromkeys(row["notice"] for row in run.rows if "notice" in row)),
        boards=[_board(table, tables, throughput) for table in tables],
        problems=problems,
        has_seeds=any(len(line.by_seed) > 1 for table in tables for line in table.lines),
        pieces=_pieces,
        data={"kinds": KINDS, "namingErrors": NAMING_ERRORS, "corpora": corpora},
        style=_inline("browser.css"),
        script=_inline("browser.js"),
    )
    edits.write(run.folder, {path.name: page.encode()})
    return path
