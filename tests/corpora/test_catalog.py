import subprocess
import sys

import pytest

from corpora import Example, Text, catalog
from corpora.corpus import CorpusError


@pytest.mark.parametrize("language", ["en", "pt"])
def test_samples_need_no_data_and_keep_each_pun_with_its_near_miss(language, monkeypatch, tmp_path):
    monkeypatch.setenv("PUNBENCH_DATA", str(tmp_path / "absent"))
    corpus = catalog.load(f"sample-{language}")
    (fold,) = corpus.folds
    assert (corpus.language, corpus.metric) == (language, "token")
    assert len({item.example.tokens for item in corpus.items}) == 160
    for part, size in zip((fold.train, fold.dev, fold.test), (112, 16, 32), strict=True):
        puns = {item.id.removesuffix(".pun") for item in part if item.example.gold}
        plain = {item.id.removesuffix(".plain") for item in part if not item.example.gold}
        assert puns == plain
        assert len(part) == size
    for item in corpus.items:
        assert bool(item.example.alternatives) == bool(item.example.gold)
        assert item.twin_of == ("" if item.example.gold else item.id.replace("plain", "pun"))
        assert not any("[" in token or "]" in token for token in item.example.tokens)


@pytest.mark.parametrize("name", ["semeval", "absent.csv", ".", "", "x" * 5000, "~nobody-here/a.csv", "a\0b"])
def test_an_unknown_name_lists_the_choices(name):
    with pytest.raises(CorpusError, match=r"no such name or file.*semeval-hom"):
        catalog.load(name)


def test_listing_imports_nothing_heavy():
    code = "import sys, corpora.catalog, corpora.tokens, corpora.limits; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "scipy", "sklearn", "pooch"} & set(loaded.split())


def test_a_text_is_not_one_string():
    with pytest.raises(TypeError, match="not one string"):
        Text("a pun", "en")


@pytest.mark.parametrize("index", [-1, 2])
def test_gold_must_fit_the_text(index):
    with pytest.raises(ValueError, match="do not fit"):
        Example(["a", "pun"], "en", [index])


def test_the_text_of_an_example_carries_no_answer():
    text = Example(["a", "pun"], "en", [1], "g", before=["So"]).text
    assert vars(text) == {"tokens": ("a", "pun"), "language": "en", "before": ("So",)}
