"""Time the loading of a file of 20,000 texts and of one of 200,000.

    PYTHONPATH=CHECKOUT python scripts/time_loading.py [--sizes 20000 200000] [--words 8 20]

Words are drawn by their frequency in English, and a tenth of the texts retell an earlier one. The files are
the same for any checkout, so equal digests mean equal groups and splits. Imports are not timed.
"""

import argparse
import csv
import hashlib
import random
import resource
import time
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory

import wordfreq

import corpora
from corpora import catalog


def write(path: Path, size: int, fewest: int, most: int) -> Path:
    frequency = {word: share for word, share in wordfreq.get_frequency_dict("en").items() if word.isalpha()}
    words = [word for word in frequency if word.isascii()]
    weights = list(accumulate(frequency[word] for word in words))
    generator = random.Random(0)
    texts: list[list[str]] = []
    for _ in range(size):
        text = generator.choices(words, cum_weights=weights, k=generator.randint(fewest, most))
        if texts and generator.random() < 0.1:
            text = generator.choice(texts)[:-2] + text[:2]
        texts.append(text)
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = (
            (" ".join(text) + ".", min(text, key=lambda w: (text.count(w), frequency[w]))) for text in texts
        )
        csv.writer(file).writerows([("text", "pun"), *rows])
    return path


def measure(path: Path) -> float:
    start, cpu_start = time.perf_counter(), time.process_time()
    corpus = catalog.load(path)
    seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
    groups = [item.example.group for item in corpus.items]
    digest = hashlib.sha256(repr((groups, [item.id for item in corpus.test_items()])).encode()).hexdigest()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(
        f"{len(groups):>9,} texts: {seconds:6.2f} s ({cpu_seconds:.2f} s of CPU), peak {peak:.2f} GB, "
        f"{len(set(groups)):,} groups, digest {digest[:12]}",
        flush=True,
    )
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sizes", type=int, nargs="+", default=[20_000, 200_000])
    parser.add_argument("--words", type=int, nargs=2, default=[8, 20], help="The fewest and most in a text.")
    given = parser.parse_args()
    print(f"Loading with {Path(corpora.__file__).parent}")
    with TemporaryDirectory() as folder:
        catalog.load(write(Path(folder, "warm-up.csv"), 100, *given.words))
        seconds = [measure(write(Path(folder, f"{size}.csv"), size, *given.words)) for size in given.sizes]
    print(f"The last took {seconds[-1] / seconds[0]:.1f} times as long as the first.")


if __name__ == "__main__":
    main()
