"""Options and output that several commands share."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from bench.escaping import aligned, terminal
from corpora.languages import language_code


def _language_code(code: str | None) -> str | None:
    return code and language_code(code)


def _columns(columns: str) -> str:
    if not columns:
        return ""
    from corpora.files.columns import as_flag

    return as_flag(columns)


def _lower(word: str) -> str:
    return word.lower()


LATEST = Path("reports/latest")
Folder = Annotated[Path, Argument(metavar="DIR", help="A folder that `run` wrote.")]
Locators = Annotated[str, Option("--locators", help="all, or names and module:Class, with commas.")]
OneCorpus = Annotated[str, Option("--corpus", help="A corpus's name, or a file.")]
Language = Annotated[
    str | None,
    Option("--lang", help="Your texts' language, such as en. Default: detected.", callback=_language_code),
]
Encoding = Annotated[str, Option("--encoding", help="The encoding of your file.")]
Columns = Annotated[
    str, Option("--columns", help="Name your file's columns: text=A,pun=B,answer=C.", callback=_columns)
]
SkipBadRows = Annotated[
    bool,
    Option("--skip-bad-rows", help="Leave out the rows of your file that cannot be read, and count them."),
]
Breakdown = Annotated[
    str, Option("--breakdown", help="Slice the scores by these columns of your file.", metavar="COLUMN")
]
PresetName = Annotated[str, Option("--preset", help="quick, standard or paper.")]
Assignments = Annotated[
    list[str] | None, Option("--set", help="LOCATOR.SETTING=VALUE. May be repeated.", metavar="K=V")
]
Tag = Annotated[str, Option("--tag", help="Names the rows that --set changes: LOCATOR@TAG.")]
Device = Annotated[str, Option("--device", help="auto, cpu, cuda, cuda:N or mps.")]
Part = Annotated[
    str, Option("--part", help="test, or dev to develop without looking at test.", callback=_lower)
]
Folds = Annotated[
    int, Option("--folds", min=0, help="Cross-validate your file, so that every text is scored.")
]
ReadyLocator = Annotated[str, Option("--locator", help="One that needs no training. Default: pivot.")]
Model = Annotated[Path | None, Option("--model", help="A folder that `train` wrote.")]
Threshold = Annotated[float | None, Option("--threshold", help="Mark no word that scores below this.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]


def say(message: str = "") -> None:
    """Results, on standard output."""
    print(terminal(message), flush=True)


def say_columns(rows: Iterable[Sequence[str]]) -> None:
    for line in aligned(rows):
        say(line)
