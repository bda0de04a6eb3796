import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from bench.report import score_all
from bench.report.browser import write_page
from bench.results import presets, store
from bench.results.predictions import NO_SUCH_WORD, Prediction
from bench.results.sources import Source
from bench.running.exchange import in_table_order
from bench.scoring.answer_key import gold_of
from corpora import catalog
from corpora.corpus import CorpusWarning

MARKUP = "</script><img src=x onerror=alert(1)><!--<script>"
# Each test text with its pun, and what the locators `one` and `two` mark.
TEXTS = {
    "hit": ("The baker kneaded rest", [2], [2], [3]),
    "miss": ("Owls don ' t give hoots", [5], [], []),
    "wrong": ("O pão é um sonho", [4], [1], [1]),
    "part": ("Glue sellers stick around", [2, 3], [3], [2, 3]),
    "alarm": ("Trains leave at noon", [], [3], []),
    "plain": ("Nothing happens here", [], [], []),
    "rude": ("A flagged remark", [2], [0], [2]),
}
SHOWN = ["hit", "miss", "wrong", "part", "alarm", "plain"]


def write_corpus(path, texts):
    """`texts` are the test part, as {id: (tokens, gold)}."""
    rows = [("t", ["Learn", "this"], [1], "train"), ("d", ["Choose", "here"], [0], "dev")]
    rows += [(text_id, *text, "test") for text_id, text in texts.items()]
    records = [
        {"id": i, "tokens": t, "labels": [int(n in gold) for n in range(len(t))], "split": s, "group": i}
        for i, t, gold, s in rows
    ]
    Path(path).write_text("\n".join(map(json.dumps, records)), encoding="utf-8")
    return str(path)


def add_rows(run, corpus, marked_by_locator):
    source = Source(corpus)
    gold = gold_of(source.load(presets.load("quick")), source)
    for name, marked in marked_by_locator.items():
        answers = {i: Prediction(i, 0, own, own[-1] if own else None) for i, own in marked.items()}
        row = {"locator": name, "corpus": gold.name, "status": "ok", "signature": name}
        run.put(
            row | dict.fromkeys(("texts_per_s", "fit_s", "device")), gold, [in_table_order(gold, answers)]
        )


def patch_corpora(monkeypatch, change):
    load = catalog.load
    monkeypatch.setattr(catalog, "load", lambda *args, **kwargs: change(load(*args, **kwargs)))


@pytest.fixture
def run(tmp_path, monkeypatch):
    def flag(corpus):
        return replace(corpus, items=tuple(replace(i, offensive=i.id == "rude") for i in corpus.items))

    patch_corpora(monkeypatch, flag)
    run = store.read_for(tmp_path / "out", "quick", [], [])
    jokes = write_corpus(tmp_path / "jokes.jsonl", {i: (t[0].split(), t[1]) for i, t in TEXTS.items()})
    add_rows(
        run, jokes, {"one": {i: t[2] for i, t in TEXTS.items()}, "two": {i: t[3] for i, t in TEXTS.items()}}
    )
    return run


@pytest.fixture(scope="module")
def tab():
    """One for all tests, since opening a tab takes longer than most of them."""
    playwright = pytest.importorskip("playwright.sync_api", reason="needs playwright")
    if not (program := shutil.which("chromium")):
        pytest.skip("needs Chromium on PATH: apt-get install chromium")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program)
        page, requests, complaints = browser.new_page(offline=True), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error.message))
        yield page, requests, complaints
        browser.close()


@pytest.fixture
def show(tab):
    """Opens a run's page. It must ask for nothing but itself, and raise no error."""
    page, requests, complaints = tab
    requests.clear()
    complaints.clear()
    page.set_viewport_size({"width": 1000, "height": 600})

    def open_page(run, locator=None):
        page.goto(write_page(run, score_all(run)).as_uri())
        if locator:
            page.get_by_label("Locator", exact=True).select_option(locator)
        return page

    yield open_page
    assert [url for url in requests if not url.endswith("/errors.html")] == []
    assert complaints == []


def ids(page):
    return [facts.split(" · ")[1] for facts in page.locator("#texts .facts").all_inner_texts()]


def entry(page, text_id):
    return page.locator("#texts > li", has_text=f"· {text_id} ·")


def test_report_writes_the_page_only_when_asked(cli):
    assert cli("run", "--locators", "last-word", "--corpora", "sample-pt", "--out", "out").code == 0
    assert not Path("out/errors.html").exists()
    result = cli("report", "out", "--html")
    assert (result.code, result.err) == (0, "")
    assert result.out.splitlines()[-1] == str(Path("out/errors.html"))
    page, corpus = Path("out/errors.html").read_text(encoding="utf-8"), catalog.load("sample-pt")
    assert json.dumps(corpus.test_items()[0].example.tokens, separators=(",", ":")) in page
    assert json.dumps(corpus.folds[0].train[0].example.tokens, separators=(",", ":")) not in page


def test_the_leaderboard_has_scores_and_reasons(run, show):
    failed = run.rows[0] | {"locator": "three", "status": "failed", "reason": "out of memory"}
    run.put(failed, run.gold("jokes"), [])
    page = show(run)
    assert page.locator("tbody th").all_inner_texts() == ["two", "one"]
    # Of 6 gold tokens, `one` marks 2, and 3 others.
    assert page.locator("tbody tr").last.locator("td").all_inner_texts()[:2] == ["0.400", "0.333"]
    assert "three: failed. out of memory" in page.inner_text("#leaderboard")


def test_marks_stand_on_the_right_words_and_differ_in_shape(run, show):
    page = show(run, "one")
    assert entry(page, "part").locator(".gold").all_inner_texts() == ["stick", "around"]
    assert entry(page, "part").locator(".claimed").all_inner_texts() == ["around"]
    assert entry(page, "wrong").locator(".verdict").inner_text() == "✗ wrong word one: pão"
    shape = "node => { const s = getComputedStyle(node); return [s.textDecorationLine, s.borderTopStyle] }"
    assert entry(page, "wrong").locator(".gold").evaluate(shape) == ["underline", "none"]
    assert entry(page, "wrong").locator(".claimed").evaluate(shape) == ["none", "solid"]


def test_filter_by_kind_of_error(run, show):
    page = show(run, "one")
    for kind, expected in {
        "right (2)": ["hit", "plain"],
        "wrong word (1)": ["wrong"],
        "partly right (1)": ["part"],
        "missed (1)": ["miss"],
        "false alarm (1)": ["alarm"],
        "any error (4)": ["miss", "wrong", "part", "alarm"],
        "all texts (6)": SHOWN,
    }.items():
        page.get_by_label("Kind of error").select_option(label=kind)
        assert ids(page) == expected


def test_the_official_f1_is_judged_by_the_answer_alone(tmp_path, monkeypatch, show):
    patch_corpora(monkeypatch, lambda corpus: replace(corpus, metric="answer"))
    run = store.read_for(tmp_path / "out", "quick", [], [])
    corpus = write_corpus(tmp_path / "c.jsonl", {"a": (["x", "y"], [1]), "b": (["p", "q"], [1])})
    add_rows(run, corpus, {"one": {}})
    answers = [Prediction("a", 0, [0, 1], 1), Prediction("b", 0, [], NO_SUCH_WORD)]
    run.put(run.rows[0], run.gold("c"), [answers])
    assert show(run).locator(".verdict").all_inner_texts() == [
        "✓ right one: y",
        "✗ wrong word one: a word that is not in the text",
    ]


def test_filter_by_corpus_and_locator(run, show, tmp_path):
    add_rows(run, write_corpus(tmp_path / "more.jsonl", {"x": (["Just", "so"], [1])}), {"one": {"x": [1]}})
    page = show(run, "one")
    assert ids(page) == [*SHOWN, "x"]
    page.select_option("#locator", "two")
    assert ids(page) == SHOWN
    assert entry(page, "hit").locator(".claimed").all_inner_texts() == ["rest"]
    assert "no row there: more" in page.inner_text("#count")
    page.get_by_label("Corpus").select_option("more")
    assert (ids(page), page.input_value("#locator")) == (["x"], "one")


def test_search_ignores_case_accents_and_token_breaks(run, show):
    page = show(run)
    for query, expected in {
        "PAO  e": ["wrong"],
        "don’t": ["miss"],
        "alarm": ["alarm"],
        ".*": [],
        "": SHOWN,
    }.items():
        page.get_by_label("Search").fill(query)
        assert ids(page) == expected


def test_where_two_locators_disagree(run, show):
    page = show(run, "one")
    page.get_by_label("Disagrees with").select_option("two")
    assert ids(page) == ["hit", "part", "alarm"]
    assert entry(page, "hit").locator(".claimed").all_inner_texts() == ["kneaded", "rest"]
    page.select_option("#kind", label="right (1)")
    assert ids(page) == ["hit"]


def test_offensive_texts_are_hidden_until_asked_for(run, show):
    page = show(run)
    assert page.inner_text("#count") == "6 texts. 1 hidden as offensive."
    page.fill("#search", "flagged")
    assert ids(page) == []
    page.get_by_label("Show offensive texts").check()
    assert ids(page) == ["rude"]
    page.reload()
    assert ids(page) == SHOWN


def test_the_keyboard_is_enough(run, show):
    page = show(run)
    # The skip link; then to the locator, the kind, the search box and the first text's other locators.
    for key in [
        "Tab",
        "Enter",
        "Tab",
        "Tab",
        "ArrowDown",
        "Tab",
        "ArrowDown",
        "Tab",
        "Tab",
        "o",
        "w",
        "Enter",
    ]:
        page.keyboard.press(key)
    assert (page.input_value("#locator"), page.input_value("#kind"), ids(page)) == ("one", "errors", ["miss"])
    for key in ["Tab", "Tab", "Enter"]:
        page.keyboard.press(key)
    page.get_by_text("missed two: nothing").wait_for()


def test_a_long_list_is_drawn_in_parts(tmp_path, show):
    run = store.read_for(tmp_path / "out", "quick", [], [])
    texts = {f"n{number}": (["Text", str(number)], [1]) for number in range(70)}
    add_rows(run, write_corpus(tmp_path / "long.jsonl", texts), {"one": {}})
    page = show(run)
    assert ids(page) == list(texts)[:50]
    page.get_by_role("button", name="Show more (20 left)").press("Enter")
    assert ids(page) == list(texts)
    assert "· n50 ·" in page.inner_text(":focus")
    assert page.is_hidden("#more")


def test_users_strings_stay_text_and_fit_a_narrow_screen(tmp_path, show):
    run = store.read_for(tmp_path / "out", "quick", [], [])
    tokens = [MARKUP, "&amp;", "{{7*7}}", "\x1b[2J", "\u202eabc", "w" * 300]
    corpus = write_corpus(tmp_path / "odd.jsonl", {MARKUP: (tokens, [0])})
    add_rows(run, corpus, {MARKUP: {MARKUP: [0]}, "__proto__": {MARKUP: [1]}})
    failed = run.rows[0] | {"locator": "<b>\x1b", "status": "failed", "reason": MARKUP, "notice": MARKUP}
    run.put(failed, run.gold("odd"), [])
    page = show(run, MARKUP)
    page.select_option("#rival", "__proto__")
    assert ids(page) == [MARKUP]
    assert (
        page.locator(".sentence").first.inner_text()
        == rf"{MARKUP} &amp; {{{{7*7}}}} \x1b[2J \u202eabc " + "w" * 300
    )
    assert page.locator("tbody th").first.inner_text() == page.inner_text(".warning") == MARKUP
    assert rf"<b>\x1b: failed. {MARKUP}" in page.inner_text("#leaderboard")
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)
    page.set_viewport_size({"width": 320, "height": 600})
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (("baker", "banker"), "has changed since the run"),
        (("[0, 0, 1, 0]", "[0, 1, 0, 0]"), "has changed since the run"),
        (None, "could not be read again"),
    ],
)
def test_a_changed_or_missing_corpus_keeps_its_scores_and_shows_no_text(run, show, tmp_path, edit, cause):
    add_rows(run, write_corpus(tmp_path / "more.jsonl", {"x": (["Just", "so"], [1])}), {"one": {"x": [1]}})
    path = tmp_path / "jokes.jsonl"
    if edit:
        path.write_text(path.read_text(encoding="utf-8").replace(*edit), encoding="utf-8")
    else:
        path.unlink()
    with pytest.warns(CorpusWarning, match=cause):
        page = show(run)
    assert cause in page.inner_text(".warning")
    assert ids(page) == ["x"]
    assert "kneaded" not in page.content()
    assert page.locator("table").first.locator("tbody th").all_inner_texts() == ["two", "one"]


def test_a_reordered_file_still_pairs_each_text_with_its_marks(run, show, tmp_path):
    path = tmp_path / "jokes.jsonl"
    path.write_text("\n".join(reversed(path.read_text(encoding="utf-8").splitlines())), encoding="utf-8")
    assert entry(show(run, "one"), "hit").locator(".gold.claimed").all_inner_texts() == ["kneaded"]


def test_a_page_without_any_texts_says_so(run, show, tmp_path):
    (tmp_path / "jokes.jsonl").unlink()
    with pytest.warns(CorpusWarning):
        assert "no texts to show" in show(run).inner_text("#browser")
