"""A user's corpus with twins of its puns, ready to be written."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from corpora.corpus import Fold, Item
from corpora.files.corpus import TextRow
from corpora.files.load import LoadedFile
from corpora.tokens import tokenize
from corpora.twins import twins_of


def _as_typed(row: TextRow, twin: Item) -> str:
    """The pun's text with the new word in it, or nothing where that would be cut into other tokens."""
    pieces, tokens = tokenize(row.text), tuple(twin.example.tokens)
    if len(pieces) != len(row.tokens):
        return ""
    text = row.text[: pieces[row.gold[0]][1]] + tokens[row.gold[0]] + row.text[pieces[row.gold[-1]][2] :]
    return text if tuple(token for token, _, _ in tokenize(text)) == tokens else ""


def with_twins(reading: LoadedFile, words: Mapping[str, Sequence[str]]) -> LoadedFile:
    """`words` are the replacements for each pun's id. A twin follows its pun, in its group and its part."""
    corpus, rows = reading.corpus, []
    family = {item.id: [item, *twins_of(item, words.get(item.id, ()))] for item in corpus.items}
    for given, (item, *twins) in zip(reading.rows, family.values(), strict=True):
        rows.append(row := replace(given, group=item.example.group))
        for twin in twins:
            notes = {"twin_of": item.id, "note": "model-labelled"}
            rows.append(
                replace(
                    row, tokens=tuple(twin.example.tokens), gold=(), text=_as_typed(row, twin), others=notes
                )
            )

    def grown(items: Sequence[Item]) -> tuple[Item, ...]:
        return tuple(member for item in items for member in family[item.id])

    (fold,) = corpus.folds
    folds = (Fold(0, grown(fold.train), grown(fold.dev), grown(fold.test)),)
    return LoadedFile(replace(corpus, items=grown(corpus.items), folds=folds), reading.file, rows)
