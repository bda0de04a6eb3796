import csv
import json
import re
import shutil
from itertools import pairwise
from pathlib import Path

import pytest

from bench import escaping
from bench.report import render, score_all
from bench.results import published, store
from bench.scoring.verification import wrong_keys
from tests.bench import made_up

LATEST = Path("reports/latest")
NO_ANSWER = '{"id": "t0", "marked": []}'
COMMITTED = [path.parent for path in (Path(__file__).parents[3] / "reports").glob("*/results.json")]


def text(name):
    return (LATEST / name).read_text("utf-8")


def headline(name, page="leaderboard.md"):
    return next(line for line in text(page).splitlines() if line.startswith(f"| {name} "))


def test_rows_with_the_highest_f1_share_its_mark(run, rows):
    with Path("mine.py").open("a", encoding="utf-8") as file:
        file.write("Mine.deterministic = True\n")
    run("last-word,mine:Mine,mine:First")
    assert "★" in headline("last-word") and "★" in headline("mine:Mine") and "≈" not in headline("mine:First")
    assert rows()["mine:Mine"]["p_against_best"] == 1
    # The sign test of 30 against 10 gives 0.0022, and a copy of the best row adds no new pair.
    assert rows()["mine:First"]["p_against_best"] == pytest.approx(0.0022, abs=0.002)
    assert "not measured" in headline("last-word")


def test_fits_on_different_processors_get_different_letters(cli, run):
    run("last-word,random")
    stored = store.read(LATEST)
    stored.rows[1]["device_name"] = "An abacus"
    stored.save()
    cli("report", LATEST, "--speed-only")
    letters = [headline(row["locator"], "tables/toy.md").split(" | ")[-2][-1] for row in stored.rows]
    assert letters[0] != letters[1] and f"- {letters[1]} An abacus, timed once" in text("tables/toy.md")


def test_an_average_needs_every_corpus(cli, run):
    run("last-word,random")
    cli("run", "--locators", "last-word", "--corpora", "sample-en")
    average = text("leaderboard.md").split("## All corpora")[1].split("##")[0]
    assert "last-word" in average and "random" not in average


def test_only_the_leaky_split_is_flagged_and_split_by_twin(cli, public):
    cli("run", "--locators", "last-word", "--corpora", "puntuguese,puntuguese-grouped")
    official, grouped = text("leaderboard.md").split("\n## ")[2:4]
    assert "780 of its test texts have a twin in train" in official
    assert "F1, no twin in train" in text("tables/puntuguese.md")
    assert "twin" not in grouped
    assert "| puntuguese-grouped | mean | puntuguese (leaks) |" in text("leaderboard.md")


def every_format():
    return [text(f"leaderboard.{kind}") for kind in ("md", "tex", "csv")]


def test_every_format_warns_of_a_sample_and_of_few_texts(cli, run):
    run("last-word")
    assert not any("unreliable" in output for output in every_format())
    printed = cli("run", "--locators", "last-word", "--corpora", "sample-pt").out
    for output in (printed, *every_format()):
        assert "not for publication" in output and "fewer than 30 independent texts" in output
    assert "sample-pt: 32 texts (pt)" in printed


def test_every_format_says_how_semeval_was_scored(cli, public):
    result = cli("run", "--locators", "last-word", "--corpora", "semeval-hom,semeval-het")
    assert "last-word on semeval-hom and semeval-het" in result.err
    assert all("rescored" in output for output in [text("tables/semeval-hom.md"), *every_format()[1:]])
    for output in every_format():
        assert "Only 316 of the corpus's 1,607 texts" in output
        assert "homographic and heterographic texts together" in output


def test_every_format_says_what_favours_a_row():
    names = ["semeval-hom", "semeval-het", "puntuguese", "puntuguese-grouped"]
    keys = [made_up.key(name, metric="answer" if "semeval" in name else "token") for name in names]
    made = made_up.folder(*((row, gold, [30], {}) for gold in keys for row in ("gameiro", "pivot")))
    pages = render(made, score_all(made), plots=False)
    for kind, start in {"md": "\n## {}\n", "tex": "Pun location on {}:", "csv": "\n{},"}.items():
        whole = pages[f"leaderboard.{kind}"].decode()
        places = [whole.index(start.format(name)) for name in names]
        tables = [whole[start:end] for start, end in pairwise([*places, None])]
        # A page says it once, under Method. The other formats' tables stand alone.
        assert ["reimplementations" in table for table in tables] == [*[kind != "md"] * 3, True]
        in_full = [pages[f"tables/{name}.md"].decode() for name in names] if kind == "md" else tables
        assert ["is tuned on dev" in table for table in in_full] == [False, False, True, True]
        # These keys hold only the first fold, whose test texts design work left alone.
        assert ["texts in the design of" in table for table in tables] == [False, False, True, False]


def test_only_the_built_in_locators_that_ran_are_described(run):
    run("last-word,mine:First")
    described = text("leaderboard.md").split("## Locators")[1].split("##")[0]
    assert described.strip() == "- **last-word.** Baseline: the last word."
    assert "reimplementations" not in text("leaderboard.md")


def test_a_row_that_marks_nothing_is_named(cli, run):
    run("last-word")
    Path("none.jsonl").write_text(NO_ANSWER, "utf-8")
    cli("score", "--corpus", "toy.jsonl", "none.jsonl", "--out", LATEST)
    assert "none marks nothing" in text("leaderboard.md") and "last-word marks" not in text("leaderboard.md")
    assert "| &lt;0.001 |" in text("tables/toy.md")


@pytest.mark.with_plots
def test_rendering_again_needs_no_corpus_locator_or_cache(cli, run):
    run("last-word,mine:First")
    derived = ["leaderboard.md", "leaderboard.csv", "leaderboard.tex", "f1.png", "tables/toy.md"]
    derived.append("summary.png")
    before = {name: (LATEST / name).read_bytes() for name in derived}
    for path in [Path("toy.jsonl"), Path("mine.py"), *(LATEST / name for name in derived)]:
        path.unlink()
    shutil.rmtree("cache")
    assert cli("report", LATEST).code == 0
    assert before == {name: (LATEST / name).read_bytes() for name in derived}
    assert before["f1.png"].startswith(b"\x89PNG")
    assert r"last-word & 0.750 & 0.750 & \textbf{0.750}" in text("leaderboard.tex")


def test_a_run_prints_its_own_rows_as_if_the_folder_had_no_others(run):
    alone = run("random,mine:First").out
    shutil.rmtree(LATEST)
    run("last-word")
    assert run("random,mine:First").out == alone and "mine:First  0.250" in alone
    assert "0.750" in headline("last-word")


def test_scores_come_from_the_predictions(cli, run, rows):
    run("last-word")
    shutil.copy(LATEST / "predictions/toy/last-word.jsonl", "last.jsonl")
    run("mine:First")
    shutil.copy("last.jsonl", LATEST / "predictions/toy/mine%3AFirst.jsonl")
    cli("report", LATEST)
    assert rows()["mine:First"]["f1"] == 0.75


@pytest.mark.parametrize("name", ["results.json", "gold/toy.json", "predictions/toy/last-word.jsonl"])
def test_a_damaged_file_is_named(cli, run, name):
    run("last-word")
    (LATEST / name).write_bytes((LATEST / name).read_bytes()[:300])
    result = cli("report", LATEST)
    assert result.code == 2 and f"{name} is damaged" in result.err


def test_a_newer_format_is_refused(cli, run):
    run("last-word")
    (LATEST / "results.json").write_text(text("results.json").replace('"format": 4', '"format": 9'), "utf-8")
    assert "Upgrade punbench" in cli("report", LATEST).err


@pytest.mark.with_plots
def test_a_users_names_stay_text(cli, run):
    name = "=1|<b>$\\x$\x1b[2J/../y"
    result = run("random", "--set", "random.seed=1", "--tag", name)
    Path("none.jsonl").write_text(NO_ANSWER, "utf-8")
    added = cli("score", "--corpus", "toy.jsonl", "none.jsonl", "--out", LATEST, "--name", name)
    assert (result.code, added.code) == (0, 0)
    outputs = [result.out, result.err, added.err, *(text(f"leaderboard.{k}") for k in ("md", "csv", "tex"))]
    assert not any("\x1b" in output for output in outputs)
    assert "<b>" not in text("leaderboard.md").split("```")[0] and r"=1\|&lt;b&gt;" in text("leaderboard.md")
    assert r"\textless{}b\textgreater{}\$\textbackslash{}x\$" in text("leaderboard.tex")
    assert list(csv.DictReader(text("leaderboard.csv").splitlines()))[-1]["locator"].startswith("'=1|")
    assert len(list((LATEST / "predictions/toy").iterdir())) == 2


@pytest.mark.with_plots
def test_false_alarms_are_plotted_where_some_texts_have_no_pun():
    made = made_up.folder(("a", made_up.key("one", plain=5), [30], {}))
    pages = render(made, score_all(made))
    assert (
        pages["false-alarms.png"].startswith(b"\x89PNG") and b"(false-alarms.png)" in pages["leaderboard.md"]
    )


@pytest.mark.with_plots
@pytest.mark.parametrize("leaks", [None, False, True], ids=["no score", "one elsewhere", "one that leaks"])
def test_a_corpus_where_only_the_2017_teams_have_a_score_is_not_plotted(leaks):
    failed = ("a", made_up.key("one", teams={"Team": [1] * 40}), [], {"status": "failed", "reason": "Broke."})
    scored = [] if leaks is None else [("a", made_up.key("two", leaks=leaks), [30], {})]
    with_it, without = (
        render(m, score_all(m)) for m in (made_up.folder(failed, *scored), made_up.folder(*scored))
    )
    page = with_it["leaderboard.md"].decode()
    assert "**a: failed.** Broke." in page and "Team (2017)" in page
    pictures = {name: content for name, content in with_it.items() if name.endswith(".png")}
    assert pictures == {name: content for name, content in without.items() if name.endswith(".png")}
    assert set(re.findall(r"[\w-]+\.png", page)) == set(pictures) and bool(pictures) == bool(scored)


def test_markdown_makes_no_link_or_emphasis():
    assert escaping.markdown("[a](http://b) *c*") == r"\[a\](http\://b) \*c\*"


@pytest.mark.parametrize(
    "folder", [f for f in COMMITTED if not f.name.startswith("latest")], ids=lambda f: f.name
)
def test_committed_figures_follow_from_the_committed_predictions(cli, folder):
    shutil.copytree(folder, LATEST)
    assert cli("report", LATEST).code == 0
    assert json.loads(text("results.json")) == json.loads((folder / "results.json").read_bytes())
    for page in [folder / "leaderboard.md", *folder.glob("tables/*.md")]:
        assert text(page.relative_to(folder)) == page.read_text("utf-8")
    assert len(text("leaderboard.md").split()) <= 4000
    run = store.read(folder)
    assert not list(wrong_keys(run, published.read(run.results["part"])))
    if folder.name in ("baseline", "quick", "standard"):  # a submitted folder need not be timed
        assert "timed once during the run" not in text("leaderboard.csv")  # as a throughput's method
