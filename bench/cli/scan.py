"""`scan` finds the puns in books, subtitles and tables."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from bench.cli import common
from bench.cli.common import tell
from bench.cli.showing import highlighted
from bench.escaping import terminal
from bench.wording import counted
from corpora.corpus import CorpusError
from corpora.languages import language_name
from locators import UnsupportedLanguage

if TYPE_CHECKING:
    from punbench.scanning import Hit

LOG_EVERY_S = 5
_INTERRUPTED = 130


@contextmanager
def _progress(name: str) -> Iterator[Callable[[float], None]]:
    """Yields a listener for the share that is done: a bar on a terminal, and lines in a log."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    console, next_line_at = Console(stderr=True), 0.0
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
    place = f"{hit.file}:{hit.line}" + (f" {hit.time}" if hit.time else "")
    hidden = f"  (sounds like: {hit.sounds_like})" if hit.sounds_like else ""
    return f"{terminal(place)}  {hit.probability:.2f}  {highlighted(hit.text, hit.spans)}{terminal(hidden)}"


def scan(
    files: Annotated[
        list[str],
        Argument(metavar="FILE...", help="Text, markdown, SRT, WebVTT or a table. - is standard input."),
    ],
    column: Annotated[str, Option(help="The column of a table to read.", metavar="NAME")] = "",
    sheet: Annotated[str, Option(help="The sheet of a workbook to read.", metavar="NAME")] = "",
    lang: common.Language = None,
    locator: common.ReadyLocator = "",
    model: common.Model = None,
    threshold: common.Threshold = None,
    top: Annotated[
        int | None, Option(min=1, help="Show the N likeliest, whatever the threshold.", metavar="N")
    ] = None,
    encoding: common.Encoding = "utf-8",
    as_json: common.Json = False,
    device: common.Device = "auto",
) -> None:
    """Find the puns in documents, the likeliest first."""
    from corpora.documents.reading import read_document
    from punbench.scanning import Scanner

    scanner, exit_code = Scanner(lang, locator, model, threshold, top, device), 0
    told = {""}
    try:
        for name in dict.fromkeys(files):
            try:
                paragraphs = read_document(
                    Path("/dev/stdin" if name == "-" else name), column, sheet, encoding
                )
                with _progress(name) as report:
                    language = scanner.add(name, paragraphs, report)
            except (CorpusError, UnsupportedLanguage) as error:
                tell(f"Error: {error}")
                exit_code = 2
                continue
            if not language:
                tell(f"Warning: {name} has no text to read.")
            if not (lang or as_json or language in told):
                tell(f"Language: {language_name(language)}, detected.")
                told.add(language)
    except KeyboardInterrupt:
        tell("Stopped. These are the hits so far.")
        exit_code = _INTERRUPTED
    hits = scanner.hits()
    for hit in hits:
        print(_as_json(hit) if as_json else _as_line(hit), flush=True)
    if scanner.passages_read and not as_json:
        advice = "" if hits or top else " To see the likeliest all the same, add --top 10."
        tell(f"{counted(len(hits), 'hit')} in {counted(scanner.passages_read, 'passage')}.{advice}")
    raise Exit(exit_code)
