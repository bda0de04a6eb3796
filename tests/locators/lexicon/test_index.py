import math
import random
from collections import Counter

import numpy as np
import pytest

from locators import LocatorError, UnsupportedLanguage
from locators.lexicon import index
from locators.lexicon.index import build_index
from locators.lexicon.npmi import UNSEEN, npmi, table_of


@pytest.fixture
def build(tmp_path):
    def build(text, language="en", **options):
        (tmp_path / "text.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
        build_index([tmp_path / "text.txt"], language, tmp_path / "table", **{"min_count": 1} | options)
        return table_of(language, str(tmp_path / "table"))

    return build


def test_equation_1_by_hand():
    # p(x, y) = 0.01 and p(x) = p(y) = 0.02, so ln 25 / ln 100.
    assert npmi(10, 20, 20, 1000) == pytest.approx(0.69897, abs=1e-5)
    assert npmi(10, 100, 100, 1000) == 0
    assert npmi(0, 20, 20, 1000) == -1
    assert npmi(9, 3, 3, 6) == 1


def test_counts_lemmas_within_documents(build):
    table = build("The grapes make\nwine.\n\nA grape is no wine\n \nwine and cheese\n\ncheese")
    assert table.tokens == 13
    assert table.between("grape", "wine") == pytest.approx(math.log(2 * 13 / (2 * 3)) / math.log(13 / 2))
    assert table.between("wine", "grape") == table.between("grape", "wine")
    assert table.between("grape", "cheese") == table.between("grape", "absent") == UNSEEN


def test_the_span_is_twenty_words(build):
    table = build("grape wine " + "the " * 19 + "cheese")
    assert table.between("wine", "cheese") > UNSEEN
    assert table.between("grape", "cheese") == UNSEEN


def test_small_blocks_give_the_counts_of_a_plain_loop(build, monkeypatch):
    monkeypatch.setattr(index, "BLOCK_BYTES", 37)
    monkeypatch.setattr(index, "_MERGE_ROWS", 3)
    words = random.Random(0).choices(["grape", "wine", "café", "the", "door"], k=300)
    documents = [words[:170], words[170:]]
    table = build("\r\n\r\n".join(map(" ".join, documents)))
    pairs = Counter((x, y) for d in documents for i, x in enumerate(d) for y in d[max(i - 20, 0) : i + 21])
    for x, y in [("grape", "wine"), ("café", "door")]:
        assert table.between(x, y) == npmi(pairs[x, y], words.count(x), words.count(y), 300)
    assert table.tokens == 300


def test_limits_drop_the_rarest(build):
    text = "grape wine\n\n" * 3 + "door bell\n\n" * 2 + "cat dog"
    assert len(build(text, min_count=2)) == 2
    assert set(build(text, max_words=2).ids) == {"grape", "wine"}
    assert len(build(text, max_pairs=1)) == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [("café".encode("latin-1"), "not UTF-8"), ("a b".encode("utf-16-le"), "not UTF-8"), (b"", "more text")],
)
def test_bad_text_is_refused_and_leaves_nothing(build, tmp_path, content, message):
    with pytest.raises(LocatorError, match=message):
        build(content)
    assert [path.name for path in tmp_path.iterdir()] == ["text.txt"]


def test_bad_arguments_are_refused(build, tmp_path):
    with pytest.raises(UnsupportedLanguage, match="'fr'"):
        build("vin rouge", "fr")
    with pytest.raises(LocatorError, match="min_count"):
        build("red wine", min_count=0)
    text = tmp_path / "text.txt"
    for files, out, message in [
        ([], tmp_path / "out", "nothing to index"),
        ([tmp_path / "absent"], tmp_path / "out", "not a file"),
        ([text], text, "overwrite"),
        ([text], tmp_path, "is a folder"),
        ([text], text / "out", "Cannot build"),
    ]:
        with pytest.raises(LocatorError, match=message):
            build_index(files, "en", out)


def test_a_wrong_table_is_refused(build, tmp_path):
    build("red wine and white wine")
    path = tmp_path / "table"
    with pytest.raises(LocatorError, match="is for 'en'"):
        table_of("pt", str(path))
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(LocatorError, match="Cannot read"):
        table_of("en", str(path))
    np.savez(tmp_path / "later.npz", format=99)
    with pytest.raises(LocatorError, match="format is 99"):
        table_of("en", str(tmp_path / "later.npz"))
