"""Write the replacements of semeval-twins. They are stored, since processors rank near ties differently."""

from pathlib import Path

from corpora import catalog, twins
from locators.neural.twins import twin_maker


def main() -> None:
    puns = sorted(
        (item for item in catalog.load("semeval-joint").items if item.example.gold), key=lambda i: i.id
    )
    chosen = twin_maker("en", device="cpu").replacements([pun.example for pun in puns])
    lines = [
        f"{pun.id}\t{pun.example.gold[0]}\t{' '.join(words)}\n"
        for pun, words in zip(puns, chosen, strict=True)
    ]
    Path(str(twins.REPLACEMENTS)).write_text("".join(["id\tposition\twords\n", *lines]), encoding="utf-8")
    print(f"Wrote {sum(map(len, chosen)):,} replacements for {len(puns):,} puns to {twins.REPLACEMENTS}.")


if __name__ == "__main__":
    main()
