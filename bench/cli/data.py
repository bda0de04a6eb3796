"""The commands about corpora and lexicons: `list`, `fetch`, `export`, `audit` and `index`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from bench import UsageError
from bench.cli import common
from bench.cli.common import say, say_columns
from bench.results import presets
from bench.results.sources import Source
from bench.telling import tell
from corpora import catalog
from locators import registry


def list_() -> None:
    """Show the locators, corpora and presets."""
    sections = {
        "Locators": {name: registry.entry(name).summary for name in registry.names()},
        "Corpora": {
            n: e.summary + (" (default)" if n in catalog.DEFAULT else "") for n, e in catalog.CORPORA.items()
        },
        "Presets": {
            n: presets.load(n).summary + (" (default)" if n == presets.DEFAULT else "")
            for n in presets.names()
        },
    }
    for title, summaries in sections.items():
        say(title)
        say_columns((f"  {name:<18}", summary) for name, summary in summaries.items())


def fetch() -> None:
    """Download the public corpora, and verify every file."""
    from corpora import download

    absent = download.fetch_all()
    for reason in dict.fromkeys(absent.values()):
        tell(f"Warning: {reason}")
    say(f"{len(download.manifest()) - len(absent)} files verified in {download.data_folder()}")


def export(
    corpus: common.OneCorpus,
    out: Annotated[Path, Option(help="The folder to write.")],
    preset: common.PresetName = presets.DEFAULT,
    lang: common.Language = None,
    encoding: common.Encoding = "utf-8",
    part: common.Part = "test",
    folds: common.Folds = 0,
    columns: common.Columns = "",
    skip_bad_rows: common.SkipBadRows = False,
) -> None:
    """Write every fold as JSONL, for a system outside."""
    from bench.board import export as exporting

    source = Source(corpus, lang, encoding, folds, part, columns=columns, skip_bad_rows=skip_bad_rows)
    for path in exporting.export(source.load(presets.load(preset), every_fold=True), out):
        say(str(path))


def audit(
    corpus: common.OneCorpus,
    as_json: common.Json = False,
    lang: common.Language = None,
    encoding: common.Encoding = "utf-8",
    columns: common.Columns = "",
    skip_bad_rows: common.SkipBadRows = False,
) -> None:
    """Look for leakage between a corpus's parts."""
    from bench.studies import audit as leakage

    loaded = catalog.load(
        corpus, language=lang, encoding=encoding, columns=columns, skip_bad_rows=skip_bad_rows
    )
    found = leakage.audit(loaded)
    print(json.dumps(leakage.as_json(found)) if as_json else leakage.as_text(found))


def index(
    files: Annotated[list[Path], Argument(help="UTF-8 text files.", metavar="TEXT_FILE...")],
    lang: common.Language,
    out: Annotated[Path, Option(help="The table to write.")],
    min_count: Annotated[int, Option(min=1, help="Pairs that are seen less often are dropped.")] = 5,
) -> None:
    """Count word pairs in text, into an NPMI table."""
    from locators.lexicon.index import build_index

    if out.resolve() in map(Path.resolve, files):
        raise UsageError(f"{out} is one of the texts. Name another file with --out.")
    tell(f"Counting the words of {len(files)} file(s), then their pairs.")
    build_index(files, str(lang), out, min_count=min_count)
    say(f"Wrote {out}. Use it with --set vechtomova.index={out}")
