"""Train and score `gameiro` on PUNTUGUESE's puns alone, with and without LS, and print both measures."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import punbench
from bench.results import store
from bench.scoring import measures, stats


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True, help="The folder for the two rows.")
    parser.add_argument("--preset", default="standard")
    arguments = parser.parse_args()
    texts = punbench.load("puntuguese").frame()
    puns = texts[texts.gold.map(bool)]
    labels = [[int(i in pun.gold) for i in range(len(pun.tokens))] for pun in puns.itertuples()]
    with TemporaryDirectory() as folder:
        file = Path(folder) / "puns-alone.jsonl"
        puns[["id", "tokens", "split"]].assign(labels=labels).to_json(file, orient="records", lines=True)
        punbench.evaluate("gameiro,gameiro-ls", file, lang="pt", preset=arguments.preset, out=arguments.out)
    run = store.read(arguments.out)
    for row in run.rows:
        counts = measures.count(measures.segment, run.gold(row["corpus"]), run.predictions(row)[0])
        print(f"{row['locator']}: token F1 {row['f1']:.4f}, segment F1 {stats.f1(counts.sum(0)):.4f}")


if __name__ == "__main__":
    main()
