"""`scan` finds the puns in books, subtitles and tables."""

import json
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from bench.cli import common
from bench.cli.showing import highlighted
from bench.escaping import terminal
from bench.telling import tell
from bench.wording import counted
from corpora.languages import language_name

if TYPE_CHECKING:
    from punbench.hit import Hit
    from punbench.scanning import Scanner

LOG_EVERY_S = 5
_INTERRUPTED = 130


@contextmanager
def _progress(name: str) -> Iterator[Callable[[float], None]]:
    """Yields a listener for the share that is done: a bar on a terminal, and lines in a log."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    console = Console(stderr=True)
    next_line_at = 0.0
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    bar = Progress(*columns, TimeRemainingColumn(), console=console, transient=True, redirect_stdout=False)
    task = bar.add_task(terminal(name), total=1)

    def report(share_done: float) -> None:
        nonlocal next_line_at
        if console.is_terminal:
            bar.start()  # not before, since a download draws its own bar
            bar.update(task, completed=share_done)
        elif time.monotonic() >= next_line_at:
            if next_line_at:  # a short file gets none
                tell(f"{name}: {share_done:.0%}")
            next_line_at = time.monotonic() + LOG_EVERY_S

    try:
        yield report
    finally:
        bar.live.stop()


def _as_json(hit: "Hit") -> str:
    record = asdict(hit)
    for optional in ("time", "stands_in_for"):
        if not record[optional]:
            del record[optional]
    return json.dumps(record)


def _as_line(hit: "Hit") -> str:
    from corpora.documents.reading import unit_of

    place = f"{hit.file}:{hit.line}"
    if hit.time:
        place += f" {hit.time}"
    elif hit.section and unit_of(hit.file or "") == "paragraph":  # whose number no editor shows
        place += f" ({hit.section})"
    hidden = f"  (sounds like: {hit.sounds_like})" if hit.sounds_like else ""
    text = highlighted(hit.text, hit.spans)
    return f"{terminal(place)}  {hit.probability:.2f} {hit.tier}  {text}{terminal(hidden)}"


def _summary(hits: Sequence["Hit"], passages: int) -> str:
    summary = f"{counted(len(hits), 'hit')} in {counted(passages, 'passage')}"
    by_tier = ", ".join(f"{count:,} {tier}" for tier, count in Counter(hit.tier for hit in hits).items())
    return f"{summary}: {by_tier}." if hits else f"{summary}."


def _add(scanner: "Scanner", name: str, column: str, sheet: str, encoding: str) -> bool:
    """Whether the file could be read."""
    from corpora.documents.reading import read_document
    from punbench.scan_input import STANDARD_INPUT

    passages_before = scanner.passages_read
    try:
        paragraphs = read_document(None if name == STANDARD_INPUT else Path(name), column, sheet, encoding)
        with _progress(name) as report:
            scanner.add(name, paragraphs, report)
    except scanner.faults_of_a_file as error:
        scanner.notices.append(str(error))
        tell(f"Error: {error}")
        return False
    if scanner.passages_read == passages_before:
        tell(f"Warning: {name} has no text to read.")
    return True


def scan(
    files: Annotated[
        list[str],
        Argument(
            metavar="FILE_OR_FOLDER...",
            help="Text, markdown, DOCX, EPUB, ODT, RTF, HTML, subtitles or a table. - is standard input.",
        ),
    ],
    out: Annotated[
        Path | None, Option(help="Also write the hits to a .xlsx, .csv or .html file.", metavar="FILE")
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Let --out replace a file.")] = False,
    column: Annotated[str, Option(help="The column of a table to read.", metavar="NAME")] = "",
    sheet: Annotated[str, Option(help="The sheet of a workbook to read.", metavar="NAME")] = "",
    lang: common.Language = None,
    locator: common.ReadyLocator = "",
    model: common.Model = None,
    threshold: common.Threshold = None,
    top: Annotated[int | None, Option(min=1, help="Show the N likeliest passages.", metavar="N")] = None,
    encoding: Annotated[str, Option(help="The encoding of your files. Default: detected.")] = "",
    as_json: common.Json = False,
    device: common.Device = "auto",
) -> None:
    """Find the puns in documents, the likeliest first."""
    from punbench import scan_input, scan_output
    from punbench.scanning import Scanner

    names = scan_input.files(files)
    scan_input.require_fitting(names, column, sheet, encoding)
    scan_output.require_free(out, overwrite, names)
    scanner = Scanner(lang, locator, model, threshold, top, device)
    exit_code = 0
    try:
        for name in names:
            known = len(scanner.languages)
            if not _add(scanner, name, column, sheet, encoding):
                exit_code = 2
            if not (lang or as_json):
                for language in scanner.languages[known:]:
                    tell(f"Language: {language_name(language)}, detected.")
    except KeyboardInterrupt:
        scanner.notices.append("Stopped. These are the hits so far.")
        tell(scanner.notices[-1])
        exit_code = _INTERRUPTED
    hits = scanner.hits()
    try:
        if out and scanner.files:
            scanner.write(out, overwrite)
    finally:  # so that a full disk loses no hit
        for hit in hits:
            print(_as_json(hit) if as_json else _as_line(hit), flush=True)
    if scanner.passages_read and not as_json:
        advice = "" if hits or top else " To see the likeliest all the same, use --top 10."
        tell(_summary(hits, scanner.passages_read) + advice)
    if out:
        tell(f"Wrote {out}." if scanner.files else f"Nothing was read, so {out} is not written.")
    raise Exit(exit_code)
