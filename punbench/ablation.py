"""`ablate`, from Python."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from bench.results.sources import Source
from bench.studies import ablation
from bench.telling import tell
from locators.settings import as_typed

_COLUMNS = (
    "corpus",
    "variant",
    "f1",
    "f1_low",
    "f1_high",
    "f1_sd",
    "precision",
    "recall",
    "change",
    "change_low",
    "change_high",
    "p",
    "status",
    "reason",
)


def _value(value: Any) -> str:
    """A list gets brackets, so that its commas do not part it into several values."""
    return json.dumps(value) if isinstance(value, list | tuple) else as_typed(value)


def _line(corpus: str, row: Mapping[str, Any]) -> dict[str, Any]:
    line = {**row, "corpus": corpus, "variant": row["name"]}
    for name in ("f1", "change"):
        line[f"{name}_low"], line[f"{name}_high"] = row.get(f"{name}_ci", (None, None))
    return line


def ablate(
    locator: Any,
    vary: Mapping[str, Sequence[Any]] | None = None,
    corpus: str | Path = "",
    *,
    out: str | Path | None = None,
    set: Mapping[str, Any] | None = None,
    lang: str | None = None,
    **flags: Any,
) -> pd.DataFrame:
    """Change one setting at a time, and test each change against the whole, as the command `ablate` does.

    - `locator` is a name, a class or an instance.
    - `vary` has each setting's other values, as in `{"members": [1, 3]}`. Without it, one of our locators
      gets its own study.
    - `set` changes settings in every row, as in `{"ranker.passes": 2}`. `out` is a folder for the page.
    - The other keywords are flags of `ablate`: `preset`, `seeds`, `part`, `device`, `jobs`, `scheduler` and
      `resume`.

    The DataFrame has a line for each variant on each corpus, with its `f1`, its `change` and its `p`.
    """
    name = locator if isinstance(locator, str) else getattr(locator, "__name__", type(locator).__name__)
    varied = []
    for setting, values in (vary or {}).items():
        several = values if isinstance(values, list | tuple | range) else [values]
        varied.append(f"{setting}={','.join(map(_value, several))}")
    request = ablation.Ablation(
        name,
        varied,
        Source(str(corpus), lang) if corpus else None,
        assignments=[f"{setting}={as_typed(value)}" for setting, value in (set or {}).items()],
        given={} if isinstance(locator, str) else {name: locator},
        **flags,
    )
    tables, _ = ablation.ablate(request, None if out is None else Path(out), tell)
    return pd.DataFrame(
        [_line(table["corpus"], row) for table in tables for row in table["rows"]], columns=_COLUMNS
    )
