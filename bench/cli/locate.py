"""`train` saves a locator, and `locate` finds the pun in what you type."""

import codecs
import json
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import count, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from bench import UsageError, presets
from bench.cli import common
from bench.cli.common import say, tell
from bench.escaping import terminal
from bench.recipes import recipes
from bench.sources import Source
from corpora.limits import MAX_LINE_BYTES

if TYPE_CHECKING:
    from bench.finder import Found

_LINES_AT_ONCE = 256


def train(
    locator: Annotated[str, Option(help="A locator's name, or module:Class.")],
    corpus: common.OneCorpus,
    out: Annotated[Path, Option(help="A new folder for the model.")],
    preset: common.PresetName = presets.DEFAULT,
    assignments: common.Assignments = None,
    device: common.Device = "auto",
    lang: common.Language = None,
    encoding: common.Encoding = "utf-8",
) -> None:
    """Fit a locator on a corpus's train and dev parts, and save it."""
    from bench.jobs import Job, Unfinished
    from bench.progress import RunProgress
    from locators import LocatorError, progress, registry, storage

    recipe, *others = recipes(locator, presets.load(preset), assignments or [], device=device)
    if others:
        raise UsageError("A folder holds one model. Name one locator.")
    storage.require_storable(recipe.locator, out)
    loaded = Source(corpus, lang, encoding).load(recipe.preset)
    base, fold, settings = (
        registry.fitted_as(recipe.locator),
        loaded.folds[0],
        recipe.settings(loaded.language),
    )
    fitted, job = (
        registry.create(base, **settings),
        Job("", f"Training {base}", base, settings, {}, "", 0, fold),
    )
    with RunProgress([job], tell) as watcher, progress.listening(watcher.start(job)):
        try:
            fitted.fit([item.example for item in fold.train], [item.example for item in fold.dev])
        except LocatorError:
            raise
        except Exception as error:
            tell(f"{base} failed: {Unfinished.because(error).reason}")
            raise Exit(1) from error
    storage.save(registry.as_variant(fitted, recipe.locator), recipe.locator, loaded.language, out)
    say(f"Trained on {len(fold.train):,} texts of {loaded.name}. Use it with: punbench locate --model {out}")


def _lines(path: Path | None, encoding: str) -> Iterator[str]:
    try:
        codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
        if path is None:
            sys.stdin.reconfigure(encoding=codec, errors="strict", newline=None)  # type: ignore[union-attr]
        with path.open(encoding=codec) if path else nullcontext(sys.stdin) as file:
            while line := file.readline(MAX_LINE_BYTES + 1):
                yield line.removesuffix("\n")
    except LookupError:
        raise UsageError(f"Unknown encoding '{encoding}'. Try utf-8, utf-16 or cp1252.") from None
    except UnicodeError:
        raise UsageError(
            f"{path or 'The input'} is not {encoding}. Name its encoding with --encoding."
        ) from None


def _as_json(found: "Found", explain: bool) -> str:
    record = {
        name: getattr(found, name) for name in ("tokens", "scores", "marked", "answer", "spans", "best_guess")
    }
    return json.dumps(record | ({"details": found.details} if explain else {}))


def _highlighted(found: "Found", explain: bool) -> str:
    opening, closing = ("\x1b[1;4m[", "]\x1b[0m") if sys.stdout.isatty() else ("[", "]")
    line, position = "", 0
    for start, end in found.spans:
        line += terminal(found.text[position:start]) + opening + terminal(found.text[start:end]) + closing
        position = end
    notes = []
    if found.tokens and not found.marked:
        guess = "" if found.best_guess is None else f"; best guess: {found.tokens[found.best_guess]}"
        notes.append(f"no pun found{guess}")
    for name, value in found.details.items() if explain else ():
        if isinstance(value, dict):
            value = ", ".join(
                f"{k} {v:+.2f}" if isinstance(v, float) else f"{k} {v}" for k, v in value.items()
            )
        if value:
            notes.append(f"{name.replace('_', ' ')}: {value}")
    return line + terminal(found.text[position:] + "".join(f"  ({note})" for note in notes))


def locate(
    texts: Annotated[list[str] | None, Argument(metavar="[TEXT]...", help="Default: standard input.")] = None,
    file: Annotated[Path | None, Option("--input", help="A file of one text a line.")] = None,
    locator: Annotated[str, Option(help="One that needs no training. Default: ranker.")] = "",
    model: Annotated[Path | None, Option(help="A folder that `train` wrote.")] = None,
    lang: common.Language = None,
    encoding: common.Encoding = "utf-8",
    as_json: common.Json = False,
    explain: Annotated[bool, Option("--explain", help="Show the features, and the sound-alike.")] = False,
) -> None:
    """Find the pun in each text."""
    from bench.finder import PunFinder, tokenize_within_limits

    if texts and file:
        raise UsageError("Give texts or --input, not both.")
    finder, show = PunFinder(lang, locator, model), _as_json if as_json else _highlighted
    file = None if str(file) == "-" else file
    lines, numbers = iter(texts) if texts else _lines(file, encoding), count(1)
    # A pipe's next line may never come, so it is answered line by line.
    at_once = _LINES_AT_ONCE if texts or (file and file.is_file()) else 1
    while batch := list(islice(lines, at_once)):
        refusal = None
        for place, (line, number) in enumerate(zip(batch, numbers, strict=False)):
            try:
                tokenize_within_limits(line)
            except UsageError as error:
                batch, refusal = batch[:place], UsageError(f"Line {number}: {error}")
                break
        for found in finder.find_all(batch):
            print(show(found, explain), flush=True)
        if refusal:
            raise refusal
