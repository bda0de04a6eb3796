"""The study that `--vary` asks for: the whole locator, and then one setting changed at a time."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import regex

from bench import UsageError
from bench.results.sources import Source
from bench.running.recipes import Recipe
from bench.studies.ablation.study import Record

SEEDS = 3
_CORPORA = ("semeval-hom", "semeval-het", "puntuguese-grouped")
_VALUE = regex.compile(r'(?:"[^"]*"|(\[(?:[^\[\]]|(?1))*\])|[^,])+')


def assignments(varied: str) -> list[str]:
    """A comma within brackets or quotes belongs to its value.

    >>> assignments("layers=4, [6,7]")
    ['layers=4', 'layers=[6,7]']
    """
    setting, _, listed = varied.partition("=")
    values = [match[0].strip() for match in _VALUE.finditer(listed) if match[0].strip()]
    if not (setting.strip() and values):
        raise UsageError(f"Cannot read --vary {varied}. Write --vary SETTING=A,B.")
    return [f"{setting.strip()}={value}" for value in values]


def study(
    base: Recipe, varied: Sequence[str], changed: Callable[[str], Recipe], source: Source | None
) -> Record:
    """`changed` gives the locator with one more assignment."""
    rows = [{"name": "whole", "recipe": base}]
    written = (text.strip().removeprefix(f"{base.runs}.") for text in varied)
    for assignment in dict.fromkeys(one for text in written for one in assignments(text)):
        rows.append({"name": assignment, "recipe": replace(changed(assignment), tag=assignment)})
    sources = [source] if source else list(map(Source, _CORPORA))
    tables = [{"title": one.name, "source": one, "rows": rows} for one in sources]
    return {"part": "dev", "seeds": 1 if base.described.deterministic else SEEDS, "tables": tables}
