"""A system outside Python: the folds go out, and its answers come back as a row."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from bench import UsageError, __version__
from bench.board.writer import NewRow, Writer
from bench.results import store
from bench.results.files import digest, json_bytes, write_atomically
from bench.results.gold import Gold
from bench.results.predictions import Prediction
from bench.results.row import unscored
from corpora.corpus import Corpus, Item


def _line(item: Item, fold: int, part: str) -> bytes:
    example = item.example
    record = {
        "id": item.id,
        "tokens": example.tokens,
        "language": example.language,
        "fold": fold,
        "split": part,
    }
    if part != "test":
        labels = [int(index in example.gold) for index in range(len(example.tokens))]
        record |= {"labels": labels, "group": example.group, "alternatives": example.alternatives}
    return json_bytes(record)


def export(corpus: Corpus, folder: Path) -> list[Path]:
    """Test texts go without labels and groups, and in the order that our own locators get them."""
    contents = {}
    for fold in corpus.folds:
        test = sorted(corpus.scored(fold), key=lambda item: digest(item.id))
        for part, items in {"train": fold.train, "dev": fold.dev, "test": test}.items():
            lines = (_line(item, fold.index, part) for item in items)
            contents[folder / f"fold{fold.index}" / f"{part}.jsonl"] = b"".join(lines)
    for path in folder.glob("fold*/*.jsonl"):
        if path.read_bytes() != contents.get(path):
            raise UsageError(f"{path} is not of this export. Name an empty folder with --out.")
    for path, content in contents.items():
        write_atomically(path, content)
    return list(contents)


def in_table_order(gold: Gold, answers: Mapping[str, Prediction]) -> list[Prediction]:
    """A text without a line is unanswered."""
    return [answers.get(text.id, Prediction(text.id, 0))._replace(fold=text.fold) for text in gold.texts]


def outside_row(preset: str, gold: Gold, name: str, answers: Mapping[str, Prediction]) -> NewRow:
    predictions = in_table_order(gold, answers)
    signature = f"punbench:{__version__}|outside:{name}|corpus:{gold.source.name}|data:{gold.digest[:8]}"
    signature += f"|preset:{preset}|answers:{digest(predictions)[:8]}"
    return NewRow(unscored(name, gold.name, signature) | {"outside": True}, gold, [predictions])


def add_outside(writer: Writer, new: NewRow, inputs: Sequence[Path] = ()) -> None:
    """`inputs` are the files that the row was read from, which must stay as they are."""
    folder, name = writer.folder, new.row["locator"]
    writer.check([], [new], inputs)
    old = store.read_for(folder, writer.preset, [new.gold], [name]).row(name, new.gold.name)
    if old and not old.get("outside"):
        raise UsageError(f"{folder} has a locator named {name} already. Choose another with --name.")
    writer.add([new])
