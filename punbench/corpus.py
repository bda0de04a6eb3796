"""A corpus, for looking at."""

from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from bench.results import presets
from bench.results.sources import Source
from corpora.corpus import Corpus
from corpora.files.columns import Columns, as_flag
from corpora.tokens import joined


@dataclass(frozen=True, repr=False)
class LoadedCorpus(Corpus):
    """What `load` returns. You can give it to `evaluate`, which reads it again from its `source`."""

    source: Source = field(kw_only=True)

    def frame(self) -> pd.DataFrame:
        """A DataFrame with a line for each text.

        It has the text's `id`, `tokens`, `gold` indices, `pun`, `alternatives`, `group`, `twin_of`,
        `offensive` and any tags. `split` is its part in the first fold, and `fold` the one that scores it.
        """
        first = self.folds[0]
        split = {item.id: part for part in ("train", "dev", "test") for item in getattr(first, part)}
        scored_in = {item.id: fold.index for fold in self.folds for item in fold.test}
        lines = [
            {
                "id": item.id,
                "tokens": list(item.example.tokens),
                "gold": list(item.example.gold),
                "pun": joined(item.example.tokens[index] for index in item.example.gold),
                "alternatives": list(item.example.alternatives),
                "group": item.example.group,
                "split": split.get(item.id),
                "fold": scored_in.get(item.id),
                "twin_of": item.twin_of,
                "offensive": item.offensive,
                **item.tags,
            }
            for item in self.items
        ]
        return pd.DataFrame(lines).astype({"fold": "Int64"})


def load(
    name: str | Path,
    *,
    lang: str | None = None,
    encoding: str = "utf-8",
    columns: Columns = "",
    skip_bad_rows: bool = False,
    breakdown: str = "",
) -> LoadedCorpus:
    """Read a built-in corpus by its name, or your own file by its path.

    The keywords say how to read a file, as the flags of `run` do. `columns` names those of your file, as in
    `{"text": "Joke", "pun": "Word"}`.

    >>> load("sample-en")
    <Corpus sample-en: 160 texts (en), 32 scored>
    """
    source = Source(
        str(name), lang, encoding, columns=as_flag(columns), skip_bad_rows=skip_bad_rows, breakdown=breakdown
    )
    corpus = source.read(presets.load(presets.DEFAULT), needs=())
    fields = {name: getattr(corpus, name) for name in Corpus.__dataclass_fields__}
    return LoadedCorpus(**fields, source=source)
