"""The command line. Commands import what they need when they run, so that `--help` is instant."""

import atexit
import errno
import gc
import io
import os
import sys
import warnings
from typing import Annotated

import typer

from bench import UsageError, UsageWarning, __version__
from bench.cli import check, cite, data, locate, results, run, scan, speed, studies, tables, twins
from bench.cli.common import say
from bench.telling import tell
from corpora.corpus import CorpusError, CorpusWarning
from locators import LocatorError
from punbench import apart

app = typer.Typer(
    help="A benchmark for pun location. Start with: run --locators all",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _command in (
    *(run.run, data.list_, data.fetch, data.export, results.score, results.report, results.compare),
    *(results.merge, tables.table, tables.plot, cite.cite, tables.verify, check.check, twins.twins),
    *(speed.speed, data.audit, studies.analyze, studies.ablate, data.index),
    *(locate.train, locate.locate, scan.scan),
):
    app.command(_command.__name__.rstrip("_"))(_command)


def _say_version(asked: bool) -> None:
    if asked:
        say(f"punbench {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_say_version)
    ] = False,
) -> None:
    pass


def _show_warning(message: Warning | str, category: type[Warning], *where: object) -> None:
    tell(
        f"Warning: {message}"
        if category in (CorpusWarning, UsageWarning)
        else f"{category.__name__}: {message}"
    )


def _write_utf8(stream: object) -> None:
    """A file or a pipe gets the same bytes on every system. Windows would choose cp1252."""
    if not isinstance(stream, io.TextIOWrapper):
        return
    if stream.isatty() or os.environ.get("PYTHONIOENCODING"):
        stream.reconfigure(errors="backslashreplace")
    else:
        stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")


def main(arguments: list[str] | None = None) -> None:
    """Exits with 0 when done, 1 for a failed job or a regression, and 2 for bad usage or input."""
    for stream in (sys.stdout, sys.stderr):
        _write_utf8(stream)
    # Predictions are many small objects without cycles, which the collector would walk again and again.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)  # or it would walk all of torch once more, as Python ends
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    try:
        with warnings.catch_warnings(), apart.during_command():
            warnings.showwarning = _show_warning  # type: ignore[assignment]
            app(arguments, prog_name="punbench")
    except (UsageError, CorpusError, LocatorError) as error:
        for line in getattr(error, "trace", ()):
            tell(line)
        first, *others = getattr(error, "lines", [error])
        tell(f"Error: {first}")
        for line in others:
            tell(f"  {line}")
        sys.exit(2 if getattr(error, "is_usage", True) else 1)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            tell("Error: the disk is full. Earlier results are whole: free some space, and run this again.")
            sys.exit(1)
        tell(
            f"Error: {error.filename}: {error.strerror}. Check the path."
            if error.filename
            else f"Error: {error}"
        )
        sys.exit(2)
