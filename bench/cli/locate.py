"""`train` saves a locator, and `locate` finds the pun in what you type."""

import codecs
import io
import json
import os
import re
import shlex
import stat
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TextIO

from typer import Argument, Exit, Option

from bench import UsageError
from bench.backends.assignments import split_assignment
from bench.cli import common
from bench.cli.common import say
from bench.cli.showing import with_notes
from bench.results import presets
from bench.results.sources import Source
from bench.telling import tell
from bench.wording import counted
from corpora.languages import language_name
from corpora.limits import MAX_LINE_BYTES
from locators import registry

if TYPE_CHECKING:
    from punbench.finder import Found

_LINES_AT_ONCE = 256
# What `surrogateescape` makes of a byte that it cannot decode.
_BAD_BYTE = re.compile(r"[\udc80-\udcff]")


def train(
    locator: Annotated[str, Option(help="A locator's name, or module:Class.")],
    corpus: common.OneCorpus,
    out: Annotated[Path, Option(help="A new folder for the model.")],
    preset: common.PresetName = presets.DEFAULT,
    assignments: common.Assignments = None,
    device: common.Device = "auto",
    lang: common.Language = None,
    encoding: common.Encoding = "utf-8",
    columns: common.Columns = "",
    skip_bad_rows: common.SkipBadRows = False,
) -> None:
    """Fit a locator on a corpus's train and dev parts, and save it."""
    from bench.backends.outcomes import Unfinished
    from bench.running import saving
    from bench.running.recipes import recipes
    from locators import LocatorError

    recipe, *others = recipes(locator, presets.load(preset), assignments or [], device=device)
    if others:
        raise UsageError("A folder holds one model. Name one locator.")
    loaded = Source(corpus, lang, encoding, columns=columns, skip_bad_rows=skip_bad_rows).load(recipe.preset)
    fold = loaded.folds[0]
    try:
        saving.train(recipe, fold, loaded.language, out, tell)
    except Exception as error:
        if getattr(error, "is_usage", isinstance(error, LocatorError | OSError)):
            raise
        problem = Unfinished.because(error)
        for line in [*problem.trace, f"{recipe.locator} failed: {problem.reason}"]:
            tell(line)
        raise Exit(1) from error
    flags = ["--model", out.as_posix(), *(["--locator", recipe.locator] if ":" in recipe.locator else [])]
    say(f"Trained on {len(fold.train):,} texts of {loaded.name}, in {language_name(loaded.language)}.")
    say(f"Use it with: punbench locate {shlex.join(flags)}")


def _open(path: Path | None, encoding: str) -> TextIO:
    """Standard input too is read in the named encoding, whatever the locale."""
    if path is None and sys.stdin is None:
        raise UsageError("Standard input is closed. Give texts, or a file with --input.")
    try:
        "".encode(encoding)
    except LookupError:
        raise UsageError(f"Unknown encoding '{encoding}'. Try utf-8, utf-16 or cp1252.") from None
    codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    # Bad bytes are refused line by line, since a strict decoder would fail a block ahead of the answers.
    return io.TextIOWrapper(path.open("rb") if path else sys.stdin.buffer, codec, "surrogateescape")


def _is_stored(stream: TextIO) -> bool:
    try:
        return stat.S_ISREG(os.fstat(stream.fileno()).st_mode)  # on Windows, a pipe too is `seekable`
    except io.UnsupportedOperation:
        return stream.seekable()


def _lines(file: TextIO, name: str, encoding: str) -> Iterator[str]:
    from punbench.finder import within_limits

    number = 1
    try:
        while line := file.readline(MAX_LINE_BYTES + 1):
            if _BAD_BYTE.search(line):
                raise UnicodeError
            yield within_limits(line.removesuffix("\n"))
            number += 1
    except UnicodeError:
        raise UsageError(
            f"{name}, line {number}: not {encoding}. Name its --encoding, such as cp1252 or utf-16."
        ) from None
    except UsageError as error:
        raise UsageError(f"{name}, line {number}: {error}") from None


def _batches(lines: Iterable[str], size: int) -> Iterator[list[str]]:
    """The lines before a refused one still come."""
    batch = []
    try:
        for line in lines:
            batch.append(line)
            if len(batch) == size:
                yield batch
                batch = []
    except UsageError:
        yield batch
        raise
    yield batch


def _as_utf8(argument: str) -> str:
    """An ASCII locale hands over the bytes of an accented letter undecoded."""
    try:
        return argument.encode(errors="surrogateescape").decode()
    except UnicodeError:
        raise UsageError("A text is not UTF-8. Give it on standard input, with --encoding.") from None


def _as_json(found: "Found", explain: bool) -> str:
    names = ("tokens", "scores", "marked", "answer", "spans", "best_guess", "language", "sounds_like")
    record = {name: getattr(found, name) for name in names}
    record |= {
        name: value for name in ("locator", "stands_in_for", "skipped") if (value := getattr(found, name))
    }
    return json.dumps(record | ({"details": found.details} if explain else {}))


def _settings(name: str, assignments: Iterable[str]) -> dict[str, Any]:
    from bench.backends.fitting import Unparsed

    settings = {}
    for assignment in assignments:
        target, setting, text = split_assignment(assignment)
        if target not in (name, registry.fitted_as(name)):
            raise UsageError(
                f"--set names {target}, but the locator is {name}. Write --set {name}.SETTING=VALUE."
            )
        settings[setting] = Unparsed(text)
    return settings


def locate(
    texts: Annotated[list[str] | None, Argument(metavar="[TEXT]...", help="Default: standard input.")] = None,
    file: Annotated[Path | None, Option("--input", help="A file of one text a line.")] = None,
    locator: common.ReadyLocator = "",
    model: common.Model = None,
    lang: common.Language = None,
    encoding: common.Encoding = "utf-8",
    as_json: common.Json = False,
    explain: Annotated[bool, Option("--explain", help="Name the hidden word, in a sentence.")] = False,
    assignments: common.Assignments = None,
    threshold: common.Threshold = None,
    device: common.Device = "auto",
) -> None:
    """Find the pun in each text."""
    from punbench.finder import find_each
    from punbench.loading import Loader, locator_name

    def answer(batches: Iterable[list[str]]) -> None:
        settings = _settings(locator_name(locator, model), assignments or [])
        loader = Loader(lang, locator, model, settings, threshold, device)
        show = _as_json if as_json else with_notes
        told = {""}
        skipped: list[str] = []
        for batch in batches:
            results = find_each(loader, batch)
            skipped += [found.skipped for found in results if found.skipped]
            for found in results:
                if not (lang or as_json or found.skipped or found.language in told):
                    tell(f"Language: {language_name(found.language)}, detected.")
                    told.add(found.language)
            print("".join(f"{show(found, explain)}\n" for found in results), end="", flush=True)
        if skipped:
            raise UsageError(
                f"Skipped {counted(len(skipped), 'text')}. The first: {skipped[0]}. If not, give --lang."
            )

    if texts and file:
        raise UsageError("Give texts or --input, not both.")
    # Unlike pathlib's, isfile does not raise on a text that is too long for a name.
    if texts and len(texts) == 1 and "." in texts[0] and os.path.isfile(texts[0]):  # noqa: PTH113
        file = Path(texts[0])
    elif texts:
        answer([list(map(_as_utf8, texts))])
        return
    path = None if str(file) == "-" else file
    with _open(path, encoding) as stream:
        if stream.isatty():
            tell(f"Type one text a line. {'Ctrl-Z and Enter' if os.name == 'nt' else 'Ctrl-D'} ends.")
        # The next line of a pipe or a terminal may never come, so these are answered line by line.
        size = _LINES_AT_ONCE if _is_stored(stream) else 1
        answer(_batches(_lines(stream, str(path or "Standard input"), encoding), size))
