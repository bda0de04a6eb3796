import json
import re
from dataclasses import replace

import pytest

from bench.scoring.answers import read_answers
from corpora import catalog, protocols
from corpora.corpus import CorpusError
from corpora.exported_ids import exported_id


@pytest.fixture(scope="module")
def corpus():
    return catalog.load("sample-en")


def with_items(corpus, items):
    return type(corpus)(corpus.name, corpus.language, corpus.metric, tuple(items), ())


def test_ids_are_unique_and_no_numbers_even_for_equal_texts(corpus):
    doubled = with_items(corpus, [*corpus.items, replace(corpus.items[0], id="copy")])
    ids = {exported_id(doubled, item) for item in doubled.items}
    assert len(ids) == len(corpus.items) + 1
    assert all(re.fullmatch("text-[0-9a-f]{16}", name) for name in ids)


def test_a_guess_at_one_id_cannot_be_tested_without_the_others(corpus):
    first, second, third, *others = corpus.items
    swapped = with_items(corpus, [first, replace(second, id=third.id), replace(third, id=second.id), *others])
    assert exported_id(swapped, first) != exported_id(corpus, first)


def test_folds_part_order_and_labels_change_no_id(corpus):
    unlabelled = [replace(item, example=replace(item.example, gold=())) for item in reversed(corpus.items)]
    item = corpus.items[0]
    for other in (
        protocols.cross_validated(corpus, 3),
        protocols.dev_part(corpus),
        with_items(corpus, unlabelled),
    ):
        assert exported_id(other, item) == exported_id(corpus, item)


@pytest.mark.parametrize(
    "line",
    [
        "{id}\t{word}\n",
        "{id} {id}_2\n",
        '{{"id": "{id}", "marked": [1]}}\n',
        '{{"{id}": "{word}"}}',
        "{ID},{word}\n",
    ],
)
def test_answers_by_either_id_are_the_same(corpus, tmp_path, line):
    item = corpus.test_items()[0]
    path = tmp_path / "answers"
    for name in (item.id, exported_id(corpus, item)):
        path.write_text(line.format(id=name, ID=name.upper(), word=item.example.tokens[1]), "utf-8")
        assert {key: found.marked for key, found in read_answers(path, corpus).items()} == {item.id: [1]}


def test_a_text_is_not_answered_under_both_ids(corpus, tmp_path):
    item = corpus.test_items()[0]
    records = [{"id": name, "marked": [0]} for name in (item.id, exported_id(corpus, item))]
    (tmp_path / "a.json").write_text(json.dumps(records), "utf-8")
    with pytest.raises(CorpusError, match="answered twice"):
        read_answers(tmp_path / "a.json", corpus)
