import numpy as np
import pytest
import scipy.stats

from bench.scoring import stats


def answers(right):
    """Counts of texts with one answer each."""
    return np.stack([right, np.ones_like(right), np.ones_like(right)], axis=-1).astype(float)


def token_counts(rng, size, skill=0.6):
    gold, extra = rng.integers(0, 3, size), rng.integers(0, 2, size)
    right = rng.binomial(gold, skill)
    return np.stack([right, right + extra, gold], axis=-1).astype(float)


def test_f1_by_hand():
    assert stats.f1(np.array([[3.0, 4, 6], [0, 0, 0]])).tolist() == [0.6, 0]


def test_groups_are_summed():
    counts = np.array([[1, 1, 1], [0, 2, 0], [0, 1, 1]])
    assert stats.by_group(counts, ["b", "a", "b"]).tolist() == [[0, 2, 0], [1, 2, 2]]


def test_interval_matches_scipy_and_is_seeded():
    counts = token_counts(np.random.default_rng(1), 300)
    theirs = scipy.stats.bootstrap(
        tuple(counts.T),
        lambda right, claimed, gold, axis: 2 * right.sum(axis) / (claimed + gold).sum(axis),
        paired=True,
        method="percentile",
        random_state=1,
    )
    ours = stats.interval(stats.bootstrap(counts))
    assert ours == pytest.approx(theirs.confidence_interval, abs=0.004)
    assert ours.tolist() == stats.interval(stats.bootstrap(counts)).tolist()


def test_intervals_cover_the_truth_95_times_in_100_only_if_twins_are_resampled_together():
    right = np.repeat(np.random.default_rng(2).random((200, 1000)) < 0.7, 2, axis=0)
    twins = [str(index // 2) for index in range(400)]

    def covered(counts):
        low, high = stats.interval(stats.bootstrap(counts, 1000)).T
        return np.mean((low <= 0.7) & (high >= 0.7))

    assert covered(stats.by_group(answers(right), twins)) == pytest.approx(0.95, abs=0.02)
    assert covered(answers(right)) < 0.88


def changes(*rows, against=0, rounds=stats.RESAMPLES):
    """Of rows with one seed each."""
    return stats.changes([row[:, None] for row in rows], against, rounds)


def test_with_one_answer_a_text_it_is_the_sign_test():
    one, other = np.array([1] * 20 + [0] * 9 + [1] * 50), np.array([0] * 20 + [1] * 9 + [1] * 50)
    p = changes(answers(one), answers(other)).p[1]
    assert p == pytest.approx(scipy.stats.binomtest(9, 29).pvalue, abs=0.01)


@pytest.mark.parametrize("size", [1, 2, 7, 50])
@pytest.mark.parametrize("against", [0, None])
def test_identical_rows_never_differ(size, against):
    rng = np.random.default_rng(size)
    counts, nothing = token_counts(rng, size, 0.9), np.zeros((size, 3))
    assert changes(counts, counts, against=against).interval.tolist() == [[0, 0]] * 2
    for rows in [(counts, counts), (counts, counts, nothing), (nothing, nothing)]:
        found = changes(*rows, against=against)
        assert found.p[1] == 1 and found.interval[1, 0] <= 0 <= found.interval[1, 1]


@pytest.mark.parametrize(("size", "differs"), [(1, False), (5, False), (7, True)])
def test_winning_every_text_counts_only_once_a_coin_could_not_do_it(size, differs):
    found = changes(answers(np.zeros(size)), answers(np.ones(size)))
    assert (found.p[1] < stats.ALPHA, found.interval[1, 0] > 0) == (differs, differs)


def alike(rng, size):
    gold = rng.integers(0, 3, size)
    rights = rng.binomial(gold, 0.6, (2, size))
    return [np.stack([right, right + rng.integers(0, 2, size), gold], 1) for right in rights]


def every_word_and_one_word(rng, size):
    """Half the texts have a pun, and they have 8 words on average. Each row's true F1 is 2 / 17."""
    gold = rng.integers(0, 2, size)
    hits = gold * (rng.random(size) < 3 / 17)
    return np.stack([gold, rng.integers(4, 13, size), gold], 1), np.stack([hits, np.ones(size), gold], 1)


def eager_and_shy(rng, size):
    """One finds every pun among wrong marks, and the other half of them without any: 2 / 3 each."""
    gold, hits = np.ones(size), rng.integers(0, 2, size)
    return np.stack([gold, gold + rng.poisson(1, size), gold], 1), np.stack([hits, hits, gold], 1)


@pytest.mark.parametrize("pair", [alike, every_word_and_one_word, eager_and_shy])
@pytest.mark.parametrize(("size", "least"), [(10, 0), (30, 0.01), (120, 0.03)])
def test_about_5_in_100_equal_rows_are_called_different_and_fewer_with_few_texts(pair, size, least):
    rng = np.random.default_rng(5)
    found = [changes(*pair(rng, size), rounds=399).p[1] for _ in range(1000)]
    assert least <= np.mean(np.array(found) < stats.ALPHA) <= 0.07


@pytest.mark.parametrize("against", [0, None])
def test_an_interval_leaves_out_0_exactly_when_p_is_below_5_percent(against):
    rng, outcomes = np.random.default_rng(6), set()
    for size in rng.integers(2, 80, 150):
        by_token = [*every_word_and_one_word(rng, size), token_counts(rng, size, 0.2)]
        for rows in (by_token, answers(rng.random((3, size)) < [[0.9], [0.8], [0.7]])):
            found = changes(*rows, against=against, rounds=399)
            low, high = found.interval.round(12).T
            outcomes |= set(zip(found.p < stats.ALPHA, (low > 0) | (high < 0), strict=True))
    assert outcomes == {(False, False), (True, True)}


def test_the_intervals_of_five_rows_all_hold_their_true_change_95_times_in_100():
    rng, skills = np.random.default_rng(9), np.array([0.7, 0.7, 0.6, 0.5, 0.8, 0.3])
    covered = []
    for _ in range(600):
        low, high = changes(*answers(rng.random((6, 200)) < skills[:, None]), rounds=399).interval.T
        covered.append(all((low <= skills - 0.7) & (skills - 0.7 <= high)))
    assert np.mean(covered) == pytest.approx(0.95, abs=0.025)


def test_more_rows_raise_p_and_widen_the_interval_but_a_copy_does_not():
    rng = np.random.default_rng(6)
    best, other, *more = (token_counts(rng, 80, skill) for skill in (0.8, 0.6, 0.5, 0.5, 0.5))
    alone, among = changes(best, other), changes(best, other, *more)
    assert alone.p[1] < among.p[1] and np.ptp(alone.interval[1]) < np.ptp(among.interval[1])
    assert changes(best, other, best, against=None).p.tolist() == [1, alone.p[1], 1]


def test_picking_the_best_of_12_equal_rows_is_allowed_for():
    rng, picked, named = np.random.default_rng(7), [], []
    for _ in range(400):
        rows = answers(rng.random((12, 150)) < 0.7)
        picked.append(changes(*rows, against=None, rounds=299).p.min())
        named.append(changes(*rows, against=stats.f1(rows.sum(1)).argmax(), rounds=299).p.min())
    assert np.mean(np.array(picked) < stats.ALPHA) <= 0.065 < np.mean(np.array(named) < stats.ALPHA)


@pytest.mark.parametrize("others", [0.97, 0.5])
def test_a_real_gap_is_found_even_among_weak_rows(others):
    rng, skills = np.random.default_rng(8), np.array([0.97, 0.9, *[others] * 10])[:, None]
    tables = (answers(rng.random((12, 800)) < skills) for _ in range(20))
    assert np.mean([changes(*rows, against=None, rounds=199).p[1] < stats.ALPHA for rows in tables]) >= 0.9
