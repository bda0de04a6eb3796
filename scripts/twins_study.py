"""Write what each kind of twin teaches `pivot` on dev, and whether that holds for a second generator."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from sklearn.metrics import roc_auc_score

from bench.report.grid import Grid, as_markdown
from bench.results import presets
from corpora import Example
from corpora.corpus import Item
from corpora.twins import twins_of
from locators.neural.devices import choose_hardware, reuse_freed_memory
from locators.neural.encoder import load_encoder
from locators.neural.masked import MaskedModel
from locators.neural.twins import KINDS, twin_maker
from locators.pivot import PivotSettings
from locators.pivot.inputs import WordReader
from locators.pivot.listening import Listener
from locators.pivot.scorer import Scorer
from locators.pivot.training import fit_heads
from scripts.shipped_texts import fold_of

SECOND_GENERATOR = "google-bert/bert-base-cased"
_FILLS = KINDS[:3]
_TRAINED_ON = {
    "SemEval alone": ("SemEval",),
    "and plain sentences, and the likeliest fill": ("SemEval", "plain", KINDS[0]),
    "and the other two fills": ("SemEval", "plain", *_FILLS),
    "and the borrowed word": ("SemEval", "plain", *KINDS),
}


def _kind(item: Item) -> str:
    if item.twin_of:
        return KINDS[int(item.id[-1]) - 1]
    return "plain" if "plain_" in item.id else "SemEval"


def _second_twins(puns: Sequence[Item]) -> list[Example]:
    words = twin_maker("en", SECOND_GENERATOR).replacements([pun.example for pun in puns])
    return [
        t.example for pun, fills in zip(puns, words, strict=True) for t in twins_of(pun, fills[: len(_FILLS)])
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True, help="The markdown page to write.")
    out = parser.parse_args().out
    reuse_freed_memory()
    fold, settings = fold_of("en"), PivotSettings(**presets.load("standard").settings("pivot", "en"))
    puns = [item for item in fold.dev if item.example.gold]
    second = _second_twins(puns)
    scored = [*(item.example for item in fold.dev), *second]
    kinds = np.array(
        ["pun" if i.example.gold else _kind(i) for i in fold.dev] + ["BERT's fills"] * len(second)
    )
    columns = [*KINDS, "BERT's fills", "SemEval", "plain"]
    encoder, hardware = load_encoder(settings.encoder, masked=True), choose_hardware()
    reader = WordReader(encoder.frozen_model(settings.depth), encoder.aligner, settings, hardware)
    train = [item.example for item in fold.train]
    rows = reader.read(train).split([len(example.tokens) for example in train])

    def line(name: str, scorer: Scorer) -> list[str]:
        tops = scorer.score(scored, 0).tops()
        among = (np.isin(kinds, ["pun", kind]) for kind in columns)
        return [name, *(f"{roc_auc_score(kinds[chosen] == 'pun', tops[chosen]):.2f}" for chosen in among)]

    lines = []
    for name, wanted in _TRAINED_ON.items():
        kept = [number for number, item in enumerate(fold.train) if _kind(item) in wanted]
        kept_rows = torch.cat([rows[number] for number in kept])
        heads = fit_heads(kept_rows, reader.vector_size, [train[number] for number in kept], settings)
        lines.append(line(name, Scorer(reader, heads)))
    listening = Scorer(reader, heads, Listener(MaskedModel(encoder, hardware), settings.lexical))
    lines.append(line("and it listens", listening.calibrated_on(scored[: len(fold.dev)])[0]))
    about = (
        f"How often one of {len(puns)} dev puns outscores a text of each kind without a pun (ROC AUC; 0.5 is "
        f"chance), with one seed. No fit saw the fills of `{SECOND_GENERATOR}`. The last row's 14 weights "
        "are fitted on the other columns' texts, which flatters it there. "
        "From `python -m scripts.twins_study`."
    )
    page = [
        "# What twins teach `pivot`, on dev",
        about,
        as_markdown(Grid.of_texts(["trained on", *columns], lines)),
    ]
    out.write_text("\n\n".join(page) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
