"""`check` shows how a user's file is read."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from bench.cli import common
from bench.cli.common import say, say_columns
from bench.telling import tell
from bench.wording import counted
from corpora import Example
from corpora.languages import language_name

if TYPE_CHECKING:
    from corpora.files.load import LoadedFile

_TOKENS_SHOWN = 60


def _marked(example: Example) -> str:
    """A long text is cut to the part around its pun."""
    from corpora.tokens import gaps

    gold = set(example.gold)
    pieces = []
    for i, (gap, token) in enumerate(zip(gaps(example.tokens), example.tokens, strict=True)):
        opening = "[" if i in gold and i - 1 not in gold else ""
        closing = "]" if i in gold and i + 1 not in gold else ""
        pieces.append(gap + opening + token + closing)
    start = max(0, min(min(gold, default=0) - _TOKENS_SHOWN // 2, len(pieces) - _TOKENS_SHOWN))
    end = start + _TOKENS_SHOWN
    return ("..." if start else "") + "".join(pieces[start:end]) + (" ..." if end < len(pieces) else "")


def _facts(reading: "LoadedFile") -> dict[str, str]:
    from corpora.files.file import listed

    corpus, rows, found = reading.corpus, reading.rows, reading.file
    examples, (fold,) = [item.example for item in corpus.items], corpus.folds
    puns = sum(bool(example.gold) for example in examples)
    tokens, marked = sum(len(row.tokens) for row in rows), sum(len(row.gold) for row in rows)
    is_given = any(row.split for row in rows)
    unread = dict.fromkeys(name for row in rows for name in row.others if name not in found.columns.values())
    language = language_name(corpus.language) + (", detected" if found.detected else "")
    language += ", with a token for each character" if found.by_character and rows[0].text else ""
    skipped = ", ".join([*(str(line) for line, _ in sorted(found.faults)[:10]), "..."][: corpus.skipped])
    return {
        "Format": found.form,
        "Columns": ", ".join(f"{role}={name}" for role, name in sorted(found.columns.items())),
        "Other fields": listed(unread) if any(unread) else "",
        "Language": language,
        "Skipped": f"{counted(corpus.skipped, 'bad row')}: {found.unit} {skipped}" if corpus.skipped else "",
        "Texts": f"{len(examples):,}: {puns:,} with a pun, {len(examples) - puns:,} without",
        "Tokens": f"{tokens:,}, of which {marked:,} are in puns",
        "Groups": f"{len({example.group for example in examples}):,}",
        "Ids": "from the file" if any(row.id for row in rows) else "numbered from 1",
        "Split": f"{len(fold.train):,} train, {len(fold.dev):,} dev, {len(fold.test):,} test"
        + (
            ", from the file" if is_given else ", seeded: adding a text moves others, unless fixed with --out"
        ),
    }


def _shown(reading: "LoadedFile", count: int) -> list[int]:
    """One text for each warning, one without a pun, and then texts from all through the file."""
    rows = reading.rows
    index_of = {row.line: index for index, row in enumerate(rows)}
    doubted = [index_of[lines[0]] for lines in reading.file.doubts.values() if lines[0] in index_of]
    plain = [index for index, row in enumerate(rows) if not row.gold][:1]
    with_pun = [index for index, row in enumerate(rows) if row.gold]
    spread = with_pun[:: max(1, len(with_pun) // max(count, 1))]
    return sorted(list(dict.fromkeys([*doubted, *spread[:1], *plain, *spread, *range(len(rows))]))[:count])


def check(
    file: Annotated[Path, Argument(help="Your corpus.", metavar="FILE")],
    out: Annotated[Path | None, Option(help="Write a copy with each text's id and split fixed.")] = None,
    show: Annotated[int, Option(min=0, help="How many texts to show.")] = 5,
    lang: common.Language = None,
    encoding: common.Encoding = "utf-8",
    columns: common.Columns = "",
    skip_bad_rows: common.SkipBadRows = False,
) -> None:
    """Show how your file is read."""
    from corpora.files import fixed
    from corpora.files.load import read_file

    reading = read_file(file.expanduser(), lang, encoding, columns, skip_bad_rows)
    corpus, unit = reading.corpus, reading.file.unit
    say_columns((name, fact) for name, fact in _facts(reading).items() if fact)
    say()
    say_columns(
        (f"{unit} {reading.rows[index].line}", _marked(example) + ("" if example.gold else "  (no pun)"))
        for index in _shown(reading, show)
        for example in [corpus.items[index].example]
    )
    for part in ("train", "test"):
        if not getattr(corpus.folds[0], part):
            tell(f"Warning: no text has the split '{part}', so `run` needs more, or --folds or --train.")
    if out:
        fixed.write(reading, out)
        if corpus.metric == "answer":
            tell("Warning: the copy is scored by token F1, and the XML by one answer a text.")
        say()
        say(f"Wrote {counted(len(corpus.items), 'text')} to {out}. Add new ones there: these stay put.")
