from dataclasses import replace

import pytest

from corpora import Example, Text
from corpora.corpus import Corpus, CorpusError, Fold, Item
from corpora.protocols import combined, cross_validated, dev_part, sampled, trained_on
from corpora.similarity import NearDuplicates
from corpora.splits import holdout


def item(name, line, group=None):
    return Item(name, Example(line.split(), "en", [0], group or name))


def toy(name="toy"):
    """50 groups of a pun and a twin that shares no word with it. All such corpora have the same ids."""
    items = []
    for n in range(50):
        items.append(item(f"{n}p", f"{name}{n}p", str(n)))
        items.append(Item(f"{n}t", Example([f"{name}{n}t"], "en", group=str(n)), twin_of=f"{n}p"))
    return Corpus(name, "en", "token", tuple(items), (holdout(items),))


def all_test(*items):
    return Corpus("tested", "en", "token", items, (Fold(0, (), (), items),))


def halves(corpus):
    """Two corpora that share their folds."""
    return [replace(corpus, items=corpus.items[start::2]) for start in (0, 1)]


def ids(items):
    return {item.id for item in items}


def learned(fold):
    return {item.example.tokens[0] for item in fold.train + fold.dev}


def assert_parts(fold, sizes):
    parts = fold.train, fold.dev, fold.test
    assert [len(part) for part in parts] == sizes
    assert len(ids(sum(parts, ()))) == sum(sizes)
    groups = [{item.example.group for item in part} for part in parts]
    assert sum(map(len, groups)) == len(set.union(*groups))


def test_the_dev_part_is_scored_and_test_is_gone():
    (before,), corpus = toy().folds, dev_part(toy())
    (fold,) = corpus.folds
    assert_parts(fold, [62, 8, 10])
    assert fold.test == before.dev
    assert ids(fold.train + fold.dev) == ids(before.train)
    assert not ids(corpus.items) & ids(before.test)


def test_a_dev_part_that_is_absent_or_borrowed_is_refused():
    with pytest.raises(CorpusError, match="no dev part to score"):
        dev_part(all_test(item("a", "owl")))
    with pytest.raises(CorpusError, match="no dev part to score"):
        dev_part(trained_on(toy(), toy("other")))


def test_samples_are_whole_groups_and_nested():
    corpus = cross_validated(toy(), 5)
    samples = [ids(sampled(corpus, n).test_items()) for n in (1, 3, 20, 100, 999)]
    assert list(map(len, samples)) == [2, 4, 20, 100, 100]
    assert samples[0] < samples[1] < samples[2]
    assert samples[1] == {"0p", "0t", "38p", "38t"}
    (fold,) = sampled(corpus, 1).folds
    assert replace(fold, test=corpus.folds[fold.index].test) == corpus.folds[fold.index]
    with pytest.raises(CorpusError, match="at least 1"):
        sampled(corpus, 0)


@pytest.mark.parametrize(("n", "size"), [(3, 3), (999, 10)])
def test_a_sample_holds_no_text_of_a_corpus_that_shares_the_fold(n, size):
    (fold,) = sampled(halves(toy())[0], n).folds
    assert [item.id[-1] for item in fold.test] == ["p"] * size


def test_cross_validation_scores_every_text_once():
    corpus = cross_validated(toy(), 5)
    assert sorted(item.id for item in corpus.test_items()) == sorted(corpus.by_id)
    for fold in corpus.folds:
        assert_parts(fold, [72, 8, 20])
    with pytest.raises(CorpusError, match=r"groups \(50\)"):
        cross_validated(toy(), 51)


def test_another_corpus_with_the_same_ids_is_learned_whole():
    (fold,) = trained_on(toy(), toy("other")).folds
    assert_parts(fold, [90, 10, 20])
    assert fold.test == toy().folds[0].test
    assert {item.twin_of for item in fold.train} - {""} < ids(fold.train)


def test_a_corpus_trained_on_itself_loses_its_test_groups():
    (fold,) = trained_on(toy(), toy()).folds
    assert_parts(fold, [72, 8, 20])
    assert learned(fold) == learned(toy().folds[0])


def test_a_near_duplicate_takes_its_group_along():
    corpus = trained_on(all_test(item("a", "TOY3p !")), toy(), avoid=[Text(["toy7t"], "en")])
    assert learned(corpus.folds[0]) == {
        f"toy{n}{kind}" for n in range(50) if n not in (3, 7) for kind in "pt"
    }


def test_the_guard_repeats_until_the_weights_settle():
    # The copies make `owl` common. Once they are gone it weighs enough to link `late` to the test text.
    test, late = item("test", "owl elk"), item("late", "owl")
    others = [late, item("far", "yak"), item("copy", "owl elk", "copies")]
    others += [item(f"copy{n}", f"owl w{n}", "copies") for n in range(20)]
    assert not NearDuplicates([i.example for i in (test, *others)]).nearest([0], [1])
    assert ids(trained_on(all_test(test), all_test(*others)).folds[0].train) == {"far"}
    assert not trained_on(all_test(test), all_test(*others)).folds[0].dev


def test_corpora_that_share_their_folds_still_do():
    puns, twins = halves(cross_validated(toy(), 2))
    backward = replace(toy(), items=toy().items[::-1])
    assert trained_on(puns, toy()).folds == trained_on(twins, backward).folds


def test_nothing_left_to_learn_is_refused():
    with pytest.raises(CorpusError, match=r"no pun left to learn from.*100 of its 100"):
        trained_on(all_test(*toy().items), toy())


def in_portuguese(corpus):
    items = tuple(replace(item, example=replace(item.example, language="pt")) for item in corpus.items)
    return replace(corpus, language="pt", items=items)


@pytest.mark.parametrize("order", [1, -1])
def test_a_second_language_is_all_learned_and_never_tuned_on(order):
    both = combined([toy(), in_portuguese(toy("outro"))][::order])
    (fold,) = trained_on(toy(), both).folds
    assert_parts(fold, [72 + 100, 8, 20])
    assert {item.example.language for item in fold.dev} == {"en"}
    assert learned(fold) == learned(toy().folds[0]) | {item.example.tokens[0] for item in toy("outro").items}


def test_without_texts_in_the_scored_language_it_tunes_on_the_others():
    (fold,) = trained_on(toy(), combined([in_portuguese(toy("um")), in_portuguese(toy("dois"))])).folds
    assert_parts(fold, [180, 20, 20])


def test_a_joke_of_two_training_corpora_is_in_one_part_and_never_a_test_text():
    (fold,) = trained_on(toy(), combined([toy(), replace(toy(), name="copy")])).folds
    assert_parts(fold, [144, 16, 20])
    train, dev, test = ({item.example.tokens for item in part} for part in (fold.train, fold.dev, fold.test))
    assert not (train & dev or train & test or dev & test)
