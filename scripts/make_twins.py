"""Write the replacements of semeval-twins. They are stored, since processors rank near ties differently."""

from pathlib import Path

from corpora import catalog, twins
from locators.neural.devices import choose_hardware
from locators.neural.encoder import load_encoder
from locators.neural.masked import MaskedModel
from locators.twins import TwinMaker

GENERATOR = "FacebookAI/roberta-base@e2da8e2f811d1448a5b465c236feacd80ffbac7b"


def main() -> None:
    puns = sorted(
        (item for item in catalog.load("semeval-joint").items if item.example.gold), key=lambda i: i.id
    )
    model = MaskedModel(load_encoder(GENERATOR, masked=True), choose_hardware("cpu", "auto"))
    chosen = TwinMaker(model, "en").replacements([pun.example for pun in puns])
    lines = [
        f"{pun.id}\t{pun.example.gold[0]}\t{' '.join(words)}\n"
        for pun, words in zip(puns, chosen, strict=True)
    ]
    Path(str(twins.REPLACEMENTS)).write_text("".join(["id\tposition\twords\n", *lines]), encoding="utf-8")
    print(f"Wrote {sum(map(len, chosen)):,} replacements for {len(puns):,} puns to {twins.REPLACEMENTS}.")


if __name__ == "__main__":
    main()
