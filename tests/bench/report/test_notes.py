"""What the leaderboard says beside its figures."""

import pytest

from bench.report import score_all
from bench.scoring.systems import mixed
from tests.bench import made_up
from tests.bench.made_up import folder, key

ONE, TWO, LEAKY = key("one"), key("two", plain=10), key("leaky", leaks=True)


def pages(*rows):
    """The first corpus's page, the CSV and the LaTeX."""
    found = made_up.pages(folder(*rows))
    return [found[name] for name in (f"tables/{rows[0][1].name}.md", "leaderboard.csv", "leaderboard.tex")]


def leaderboard(*rows):
    return made_up.pages(folder(*rows))["leaderboard.md"]


def test_a_corpus_that_repeats_the_others_is_left_out_of_the_mean():
    hom, het, joint = (key(f"semeval-{name}") for name in ("hom", "het", "joint"))
    rows = [("a", joint, [4], {}), ("a", hom, [30], {}), ("a", het, [10], {})]
    rows += [("b", hom, [40], {}), ("b", het, [20], {})]
    page = leaderboard(*rows)
    assert "| locator | semeval-hom | semeval-het | mean | semeval-joint |" in page
    assert "| b | 1.000 | 0.500 | 0.750 | not run |\n| a | 0.750 | 0.250 | 0.500 | 0.100 |" in page
    assert "| a | 0.750 | 0.100 | 0.425 |" in leaderboard(*rows[:2])
    assert "| 0.100 | 0.500 |" in made_up.table(folder(*rows[:3]), mean=True)


def test_the_front_table_ranks_without_the_leak_and_gives_two_systems_no_mean():
    scores = {"honest": (30, 10), "leaning": (20, 40), "edited": (40, 40)}
    rows = [
        (name, gold, [counts[gold is LEAKY]], {}) for name, counts in scores.items() for gold in (ONE, LEAKY)
    ]
    rows[-1][3]["facts"] = {"source": "other"}
    found = [leaderboard(*rows), *pages(*rows)[1:]]
    assert "| locator | one | mean | leaky (leaks) |" in found[0]
    assert (
        "| honest | 0.750 | 0.750 | 0.250 |\n| leaning | 0.500 | 0.500 | 1.000 |\n"
        "| edited | 1.000 | different systems | 1.000 |"
    ) in found[0]
    assert all("edited are different systems: they differ in source" in page for page in found)


@pytest.mark.parametrize(
    ("change", "languages"),
    [
        ({"runs": "b"}, "en pt"),
        ({"assignments": ["x=1"]}, "en pt"),
        ({"facts": {"version": "2"}}, "en pt"),
        ({"sources": {"a.py": "2"}}, "en pt"),
        ({"outside": True}, "en pt"),
        ({"facts": {"encoder": "other"}}, "en"),
        ({"facts": {"device": "cuda", "precision": "bf16", "train": "1"}}, ""),
        ({"sources": {"b.py": "2"}}, ""),
    ],
)
def test_what_makes_another_system(change, languages):
    row = {"locator": "a", "runs": "a", "sources": {"a.py": "1"}}
    assert [
        language for language in ("en", "pt") if mixed([(row, "en"), (row | change, language)])
    ] == languages.split()


def test_every_format_shows_near_misses_reruns_and_published_rows():
    rerun = {"rerun": {"status": "failed", "reason": "Out of memory", "signature": ""}}
    published = {"published": True, "texts_per_s": 777.0, "device": "cpu", "flags": "--preset standard"}
    rows = ("mine", TWO, [30], rerun), ("random", TWO, [4], published)
    md, csv, tex = pages(*rows)
    front = leaderboard(*rows)
    for page in (md, csv, tex, front):
        assert "answer F1" in page and "official F1" not in page and "Out of memory" in page
        assert "random (published)" in page and "777" not in page
    assert (
        "| false alarms (95%) | pairs (95%) |" in md
        and r"alarms\strut} & pairs" in tex
        and ",pairs_low," in csv
    )
    assert ") (rerun failed) |" in md and ") (rerun failed) &" in tex and ",rerun" in csv
    assert "run --published --corpora two --part test --out again\n```" in front and "--locators" not in front


@pytest.mark.parametrize(
    ("source", "label"),
    [
        ({"part": "dev"}, "on dev, not on test"),
        ({"sample": 40}, "Only a sample"),
        ({"folds": 3}, "in 3 folds"),
    ],
)
def test_other_texts_are_labelled_and_get_no_reported_figure(source, label):
    found = pages(("vechtomova", key("semeval-hom", **source), [30], {}))
    assert all(label in page and "0.6523" not in page for page in found)


@pytest.mark.parametrize(
    ("version", "assignments", "said"),
    [("2", [], True), ("1", [], False), ("3", [], False), ("2", ["calibrated=false"], False)],
)
def test_a_calibration_on_the_test_texts_is_said_where_it_holds(version, assignments, said):
    fields = {"facts": {"version": version}, "assignments": assignments}
    found = pages(("vechtomova", key("semeval-hom"), [30], fields))
    assert ["after test F1 had been seen" in page for page in found] == [said] * 3 and "0.6523" in found[0]


def test_a_tuned_row_is_said_to_be_tuned_with_its_threshold():
    tuned = {"assignments": ["threshold=dev"], "thresholds": [0.34]}
    rows = [("gameiro@tuned", TWO, [30], tuned), ("gameiro", TWO, [30], {}), ("pivot", TWO, [30], {})]
    assert (
        "of gameiro@tuned (0.34) and pivot is tuned on dev, and that of gameiro is fixed" in pages(*rows)[0]
    )
    assert "The threshold of gameiro@tuned (0.34) is tuned on dev." in pages(rows[0])[0]


def test_a_row_that_learned_elsewhere_has_no_twin_measures():
    (table,) = score_all(folder(("a", LEAKY, [30], {}), ("a@one", LEAKY, [20], {"trained_on": "one"})))
    assert ["twin_in_train_f1" in line.row["measures"] for line in table.lines] == [True, False]


def test_results_json_and_the_order_take_every_seed():
    (table,) = score_all(folder(("lucky", ONE, [40, 0], {}), ("steady", ONE, [36], {})))
    assert [(n.name, n.row["f1"], n.row["tied_with_best"]) for n in table.lines] == [
        ("steady", 0.9, True),
        ("lucky", 0.5, True),
    ]
