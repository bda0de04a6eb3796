import json
import shutil
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlencode

import pytest

from bench import UsageError, UsageWarning
from bench.board.outside import in_table_order
from bench.report import score_all
from bench.report.browser import write_page
from bench.results import presets, store
from bench.results.predictions import NO_SUCH_WORD, Prediction
from bench.results.sources import Source
from bench.scoring.answer_key import gold_of
from corpora import catalog
from corpora.corpus import CorpusWarning

MARKUP = "</script><img src=x onerror=alert(1)><!--<script>"
PHONE = {"width": 320, "height": 300}  # a small window is also quicker to paint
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
# A second corpus: a pun, three edits of it, and two texts whose ids hold the pun's.
TWINS = {
    "p.10": ("Well - known , see p.1", [0], [0], [0]),
    "p1": ("Left alone", [], [], []),
    "swap": ("Bees hum softly", [], [2], []),
    "p.1": ("Bees hum sweetly", [2], [2], [1]),
    "sound": ("Bees hum suitely", [], [], [0]),
    "coarse": ("Bees hum rudely", [], [], []),
}
EDITS = {"swap": "synonym", "sound": MARKUP, "coarse": "synonym"}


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
        answers = {i: Prediction(i, 0, marks, marks[-1] if marks else None) for i, marks in marked.items()}
        row = {"locator": name, "corpus": gold.name, "status": "ok", "signature": name}
        run.put(
            row | dict.fromkeys(("texts_per_s", "fit_s", "device")), gold, [in_table_order(gold, answers)]
        )


def patch_corpora(monkeypatch, change):
    load = catalog.load
    monkeypatch.setattr(catalog, "load", lambda *args, **kwargs: change(load(*args, **kwargs)))


def with_each_item(corpus, change):
    folds = tuple(replace(fold, test=tuple(map(change, fold.test))) for fold in corpus.folds)
    return replace(corpus, items=tuple(map(change, corpus.items)), folds=folds)


def annotate(corpus):
    """Adds what a user's file cannot say."""

    def annotated(item):
        edit = {"twin_of": "p.1", "tags": {"edit": EDITS[item.id]}} if item.id in EDITS else {}
        return replace(item, offensive=item.id in ("rude", "coarse"), **edit)

    breakdowns = {"edit": "Kind of edit"} if corpus.name == "twins" else {}
    return replace(with_each_item(corpus, annotated), breakdowns=breakdowns)


def add_texts(run, name, texts):
    path = run.folder.parent / f"{name}.jsonl"
    corpus = write_corpus(path, {i: (t[0].split(), t[1]) for i, t in texts.items()})
    marks = {"one": {i: t[2] for i, t in texts.items()}, "two": {i: t[3] for i, t in texts.items()}}
    add_rows(run, corpus, marks)


def new_run(folder):
    return store.Run.empty(folder / "out", "quick", "test")


def address_of(run):
    return write_page(run, score_all(run)).as_uri()


@pytest.fixture
def run(tmp_path, monkeypatch):
    patch_corpora(monkeypatch, annotate)
    run = new_run(tmp_path)
    add_texts(run, "jokes", TEXTS)
    return run


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """The addresses of the two pages that most tests read."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        patch_corpora(monkeypatch, annotate)
        jokes, both = (new_run(tmp_path_factory.mktemp("page")) for _ in range(2))
        add_texts(jokes, "jokes", TEXTS)
        failed = jokes.rows[0] | {"locator": "three", "status": "failed", "reason": "out of memory"}
        jokes.put(failed, jokes.gold("jokes"), [])
        add_texts(both, "jokes", TEXTS)
        add_texts(both, "twins", TWINS)
        more = write_corpus(both.folder.parent / "more.jsonl", {"x": (["Just", "so"], [1])})
        add_rows(both, more, {"one": {"x": [1]}})
        return {"jokes": address_of(jokes), "both": address_of(both)}


@pytest.fixture(scope="module")
def tab():
    """One for all tests, since opening a tab takes longer than most of them."""
    playwright = pytest.importorskip("playwright.sync_api", reason="needs playwright")
    if not (program := shutil.which("chromium")):
        pytest.skip("needs Chromium on PATH: apt-get install chromium")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program, args=["--disable-gpu"])
        page, requests, complaints = browser.new_page(offline=True, viewport=PHONE), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error.message))
        yield page, requests, complaints
        browser.close()


@pytest.fixture
def page(tab):
    """Whatever a test opens must ask for nothing but itself, and raise no error."""
    page, requests, complaints = tab
    requests.clear()
    complaints.clear()
    yield page
    assert [url for url in requests if not url.partition("#")[0].endswith("/errors.html")] == []
    assert complaints == []


@pytest.fixture
def show(page):
    """Opens a run's own page."""

    def open_page(run, **filters):
        page.goto(f"{address_of(run)}#{urlencode(filters)}")
        return page

    return open_page


@pytest.fixture
def visit(page, shared):
    """Follows a link to a shared page. If that page is open already, it is not loaded again."""

    def follow(name, fragment=""):
        page.goto(f"{shared[name]}#{fragment}")
        return page

    return follow


def texts_of(page, selector):
    """One call to the browser, where Playwright's locators make several."""
    return page.evaluate("css => [...document.querySelectorAll(css)].map(node => node.innerText)", selector)


def ids(page):
    """Of the texts that lead an entry."""
    return [facts.split(" · ")[1] for facts in texts_of(page, "#texts > li > .facts")]


def choose(page, label, shown):
    """Sets the field with this label to what it should show, in one call."""
    script = """([label, shown]) => {
        const field = [...document.querySelectorAll("label")].find(node => node.innerText == label).control;
        field.value = field.options ? [...field.options].find(option => option.text == shown).value : shown;
        field.dispatchEvent(new Event("input", { bubbles: true }));
    }"""
    page.evaluate(script, [label, shown])
    return page


def filters(page):
    return page.evaluate(
        "[...document.forms.filters].map(field => field.type == 'checkbox' ? field.checked : field.value)"
    )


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


def test_a_page_that_is_not_ours_is_never_overwritten(run):
    tables, content = score_all(run), "<title>My errors</title>"
    path = write_page(run, tables)
    # How the first release's pages begin.
    path.write_text("<!DOCTYPE html>\n<title>Pun location errors</title>", encoding="utf-8")
    with pytest.warns(UsageWarning, match="A copy is kept"):
        assert "kneaded" in write_page(run, tables).read_text(encoding="utf-8")
    path.write_text(content, encoding="utf-8")
    with pytest.raises(UsageError, match=r"errors\.html"):
        write_page(run, tables)
    assert path.read_text(encoding="utf-8") == content


def test_a_hand_edit_to_the_page_is_kept(run):
    path = write_page(run, score_all(run))
    path.write_bytes(edited := path.read_bytes() + b"note")
    with pytest.warns(UsageWarning, match="edited by hand"):
        write_page(run, score_all(run))
    assert (run.folder / ".previous/edited-1/errors.html").read_bytes() == edited


def test_the_leaderboard_has_scores_and_reasons(visit):
    page = visit("jokes")
    assert texts_of(page, "tbody th") == ["two", "one"]
    # Of 6 gold tokens, `one` marks 2, and 3 others.
    assert page.locator("tbody tr").last.locator("td").all_inner_texts()[1:3] == ["0.400", "0.333"]
    assert "three: failed. out of memory" in page.inner_text("#leaderboard")


def test_marks_stand_on_the_right_words_and_differ_in_shape(visit):
    page = visit("jokes", "locator=one")
    assert entry(page, "part").locator(".gold").all_inner_texts() == ["stick", "around"]
    assert entry(page, "part").locator(".claimed").all_inner_texts() == ["around"]
    assert entry(page, "wrong").locator(".verdict").inner_text() == "✗ wrong word one: pão"
    shape = "node => { const s = getComputedStyle(node); return [s.textDecorationLine, s.borderTopStyle] }"
    assert entry(page, "wrong").locator(".gold").evaluate(shape) == ["underline", "none"]
    assert entry(page, "wrong").locator(".claimed").evaluate(shape) == ["none", "solid"]


def test_filter_by_kind_of_error(visit):
    page = visit("jokes", "locator=one")
    for kind, expected in {
        "right (2)": ["hit", "plain"],
        "wrong word (1)": ["wrong"],
        "partly right (1)": ["part"],
        "missed (1)": ["miss"],
        "false alarm (1)": ["alarm"],
        "any error (4)": ["miss", "wrong", "part", "alarm"],
        "all texts (6)": SHOWN,
    }.items():
        assert ids(choose(page, "Kind of error", kind)) == expected


def test_search_ignores_case_accents_and_punctuation(visit):
    page = visit("jokes")
    for query, expected in {
        "PAO  e": ["wrong"],
        "don’t": ["miss"],
        "dont give": ["miss"],
        "“baker, kneaded!”": ["hit"],
        "thebaker": [],
        "'": ["miss"],
        "alarm": ["alarm"],
        ".*": [],
        "": SHOWN,
    }.items():
        assert ids(choose(page, "Search", query)) == expected


def test_where_two_locators_disagree(visit):
    page = visit("jokes", "locator=one")
    choose(page, "Disagrees with", "two")
    assert ids(page) == ["hit", "part", "alarm"]
    assert entry(page, "hit").locator(".claimed").all_inner_texts() == ["kneaded", "rest"]
    choose(page, "Kind of error", "right (1)")
    assert ids(page) == ["hit"]


def test_offensive_texts_are_hidden_until_asked_for(visit):
    page = visit("jokes")
    assert page.inner_text("#count") == "6 texts. 1 hidden as offensive."
    choose(page, "Search", "flagged")
    assert ids(page) == []
    page.get_by_label("Show offensive texts").check()
    assert ids(page) == ["rude"]
    assert ids(visit("jokes")) == SHOWN


def test_a_stale_or_malformed_link_falls_back_and_says_so(visit):
    page = visit("jokes", "corpus=gone&locator=gone&rival=two&breakdown=a:b&kind=errors&offensive=no&x=y")
    assert filters(page) == ["", "two", "errors", "", "", "", False]
    assert texts_of(page, "#stale") == [
        "Not on offer here, so left at the default: "
        "Corpus “gone”, Locator “gone”, Disagrees with “two”, Breakdown “a:b”."
    ]
    assert ids(visit("jokes", "%E0%A4%&&==&kind=__proto__")) == SHOWN
    assert ids(visit("jokes", "search=" + "(a%2B" * 5000)) == []
    assert page.is_hidden("#stale")


def test_the_keyboard_is_enough(page, shared):
    page.goto(shared["jokes"])
    # The skip link; then to the locator, the kind, the search box and the first text's other locators.
    for keys in ["Tab Enter", "Tab Tab ArrowDown", "Tab ArrowDown", "Tab Tab Tab o w Enter"]:
        for key in keys.split():
            page.keyboard.press(key)
    assert (page.input_value("#locator"), page.input_value("#kind"), ids(page)) == ("one", "errors", ["miss"])
    for key in ["Tab", "Tab", "Enter"]:
        page.keyboard.press(key)
    page.get_by_text("missed two: nothing").wait_for()


def test_filter_by_corpus_and_locator(visit):
    page = visit("both", "locator=one")
    assert ids(page) == [*SHOWN, "x", "p.10", "p1", "p.1"]
    choose(page, "Locator", "two")
    assert ids(page) == [*SHOWN, "p.10", "p1", "p.1"]
    assert entry(page, "hit").locator(".claimed").all_inner_texts() == ["rest"]
    assert "no row there: more" in page.inner_text("#count")
    choose(page, "Corpus", "more")
    assert (ids(page), page.input_value("#locator")) == (["x"], "one")


def test_an_exact_id_comes_first(visit):
    assert ids(visit("both", "search=p.1")) == ["p.1", "p1", "p.10"]
    assert ids(visit("both", "search=p1")) == ["p1", "p.1", "p.10"]
    assert ids(visit("both", "search=swap")) == ["swap"]
    assert ids(visit("both", "search=well+known+see")) == ["p.10"]


def test_part_of_an_id_is_no_match(tmp_path, show):
    run = new_run(tmp_path)
    texts = {f"n{number}": (["Just", "words"], [1]) for number in range(20)} | {"x": (["Catch", "1"], [1])}
    add_rows(run, write_corpus(tmp_path / "many.jsonl", texts), {"one": {}})
    page = show(run, search="1")
    assert ids(page) == ["x"] and ids(choose(page, "Search", "N1")) == ["n1"]


def test_a_comparison_that_a_corpus_cannot_have_is_dropped_aloud(visit):
    page = choose(visit("both", "locator=one&rival=two"), "Corpus", "more")
    assert page.is_visible("#stale") and "Disagrees with “two”" in page.inner_text("#stale")
    assert choose(page, "Corpus", "jokes").is_hidden("#stale")


def test_the_search_box_stays_put_while_the_list_shrinks(visit):
    page = visit("both", "locator=one")
    page.evaluate("document.getElementById('search').scrollIntoView()")
    before = page.locator("#search").bounding_box()
    page.locator("#search").press_sequentially("zzz")
    assert ids(page) == [] and page.locator("#search").bounding_box() == before


def test_a_phone_shows_a_long_name_beside_its_f1(run, show, tmp_path):
    add_rows(run, str(tmp_path / "jokes.jsonl"), {"a-very-long-name@with-a-long-tag+tuned": {}})
    page = show(run)
    column = next(at for at, heading in enumerate(texts_of(page, "thead th")) if "F1" in heading)
    for row in page.locator("tbody tr").all():
        name, f1 = (row.locator("th, td").nth(at).bounding_box() for at in (0, column))
        assert name["x"] >= 0 and name["width"] > 90 and f1["x"] + f1["width"] <= PHONE["width"]


def test_a_phone_breaks_a_name_only_between_its_words(run, show, tmp_path, page):
    names = ["pivot@semeval-twins+hidden-word", "my_package.models:PhonemeTagger@learning_rate=0.001"]
    add_rows(run, str(tmp_path / "jokes.jsonl"), {name: {} for name in names})
    broken_words = """() => {
        const broken = [], range = document.createRange();
        const texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
        while (texts.nextNode()) {
            for (const word of texts.currentNode.data.matchAll(/[a-z0-9]+/gi)) {
                range.setStart(texts.currentNode, word.index);
                range.setEnd(texts.currentNode, word.index + word[0].length);
                if (range.getClientRects().length > 1) broken.push(word[0]);
            }
        }
        return broken;
    }"""
    show(run, locator=names[1])
    for width in (360, PHONE["width"]):
        page.set_viewport_size(PHONE | {"width": width})
        assert page.evaluate(broken_words) == []
    assert set(names) < set(texts_of(page, "tbody th"))


def test_a_collapsed_table_says_that_it_leaks_and_names_no_winner(run, show):
    gold = run.gold("jokes")
    leaky = replace(gold, texts=[text._replace(twin_in_train=True) for text in gold.texts])
    assert "best token F1" in texts_of(show(run), "#leaderboard summary")[0]
    run.put(run.rows[0], leaky, run.predictions(run.rows[0]))
    page = show(run)
    page.reload()
    assert texts_of(page, "#leaderboard summary") == ["jokes (leaks) 7 texts (en)"]
    assert "★" not in page.inner_text("#leaderboard")


def test_a_pun_stands_beside_its_edits(visit):
    page = visit("both", "locator=one&rival=two&search=bees")
    assert (ids(page), texts_of(page, "#count")[0][:8]) == (["p.1"], "3 texts.")
    assert texts_of(page, ".twin .facts") == [
        "swap · no pun · edit of p.1 · synonym",
        f"sound · no pun · edit of p.1 · {MARKUP}",
    ]
    assert texts_of(page, "#texts .claimed") == ["sweetly", "hum", "softly", "Bees"]
    assert "rudely" not in page.inner_html("#texts")
    assert texts_of(page, ".twin")[-1] == "A twin is hidden as offensive."
    assert "rudely" in visit("both", "search=sweetly&offensive=1").inner_text("#texts")


@pytest.fixture
def naming(tmp_path, monkeypatch):
    """The row `one` names hidden words, and `two` none. Every text but `c` hides "needed"."""

    def hiding(item):
        return replace(item, example=replace(item.example, alternatives=["needed"] if item.id != "c" else []))

    patch_corpora(monkeypatch, lambda corpus: with_each_item(corpus, hiding))
    answers = {"a": (1, "needs"), "b": (1, MARKUP), "c": (1, "flower"), "e": (1, None)}
    answers |= {"f": (0, "elsewhere"), "g": (0, None)}
    corpus = write_corpus(tmp_path / "c.jsonl", {i: ([i, "kneaded"], [1]) for i in answers})
    run = new_run(tmp_path)
    add_rows(run, corpus, {"one": {}, "two": {i: [1] for i in answers}})
    found = [Prediction(i, 0, [at], at, sounds_like=word) for i, (at, word) in answers.items()]
    run.put(run.rows[0], run.gold("c"), [found])
    return run


def test_the_locators_hidden_word_stands_beside_the_gold_one(naming, show):
    assert texts_of(show(naming, locator="one"), ".named") == [
        "✓ hidden word: needs (gold: needed)",
        f"✗ hidden word: {MARKUP} (gold: needed)",
        "hidden word: flower",
        "✗ hidden word: none named (gold: needed)",
        "✗ hidden word: elsewhere (gold: needed)",
    ]


def test_filter_by_puns_that_were_found_but_misnamed_or_left_unnamed(naming, show):
    page = show(naming, locator="one", kind="misnamed")
    assert ids(page) == ["b"]
    assert ids(choose(page, "Kind of error", "unnamed (1)")) == ["e"]
    choose(page, "Locator", "two")
    assert "unnamed" in page.inner_text("#stale") and "named" not in page.inner_text("#kind")


def test_the_page_says_that_it_lists_the_first_of_several_seeds(run, show, page):
    assert texts_of(show(run), "#seeds") == []
    first, second = (run.predictions(run.row(name, "jokes"))[0] for name in ("one", "two"))
    run.put(run.row("one", "jokes") | {"seeds": 2}, run.gold("jokes"), [first, second])
    page.goto("about:blank")
    assert ids(show(run, locator="one", kind="f")) == ["alarm"]
    assert "the first seed's answers" in page.inner_text("#seeds")


def test_filter_by_a_breakdown(visit):
    page = visit("both", "locator=one")
    assert texts_of(page, "optgroup[label='Kind of edit'] option") == [MARKUP, "synonym"]
    page.get_by_label("Breakdown").select_option(label="synonym")
    assert ids(page) == ["swap"]
    assert texts_of(page, ".context .facts")[0] == "outside the filters · p.1 · pun: sweetly · last"
    choose(page, "Corpus", "jokes")
    assert (ids(page), texts_of(page, "optgroup option")) == (SHOWN, ["earlier", "last"])
    assert ids(choose(page, "Breakdown", "earlier")) == ["hit"]


def test_a_reload_and_back_keep_every_filter_and_typing_is_one_step(visit):
    page = visit("both", "corpus=twins&locator=one&rival=two&breakdown=edit:synonym&kind=f")
    linked = ["twins", "one", "f", "two", "edit:synonym", "", False]
    assert filters(page) == linked
    page.locator("#offensive").press("Space")
    page.locator("#search").press_sequentially("s &#ft")
    page.locator("#skip").press("Enter")
    page.reload()
    assert (filters(page), ids(page)) == ([*linked[:5], "s &#ft", True], [])
    page.go_back()
    assert (filters(page), ids(page)) == ([*linked[:6], True], ["swap"])
    page.go_back()
    assert filters(page) == linked


def test_counts_are_not_clipped(visit):
    page = visit("both")
    spare = """() => {
        const menu = document.getElementById("kind"), given = menu.offsetWidth;
        menu.add(new Option("wrong word (10,000)"));
        menu.style.width = "max-content";
        const needed = menu.offsetWidth;
        menu.style.width = "";
        return given - needed;
    }"""
    for width in (720, 360, PHONE["width"]):
        page.set_viewport_size(PHONE | {"width": width})
        assert page.evaluate(spare) >= 0


def test_the_official_f1_is_judged_by_the_answer_alone(tmp_path, monkeypatch, show):
    patch_corpora(monkeypatch, lambda corpus: replace(corpus, metric="answer"))
    run = new_run(tmp_path)
    corpus = write_corpus(tmp_path / "c.jsonl", {"a": (["x", "y"], [1]), "b": (["p", "q"], [1])})
    add_rows(run, corpus, {"one": {}})
    answers = [Prediction("a", 0, [0, 1], 1), Prediction("b", 0, [], NO_SUCH_WORD)]
    run.put(run.rows[0], run.gold("c"), [answers])
    assert texts_of(show(run), ".verdict") == [
        "✓ right one: y",
        "✗ wrong word one: no word of the text",
    ]


def test_a_long_list_is_drawn_in_parts(tmp_path, show):
    run = new_run(tmp_path)
    texts = {f"n{number}": (["Text", str(number)], [1]) for number in range(70)}
    add_rows(run, write_corpus(tmp_path / "long.jsonl", texts), {"one": {}})
    page = show(run)
    assert ids(page) == list(texts)[:50]
    page.get_by_role("button", name="Show more (20 left)").press("Enter")
    assert ids(page) == list(texts)
    assert "· n50 ·" in page.inner_text(":focus")
    assert page.is_hidden("#more")


def test_users_strings_stay_text_and_fit_a_narrow_screen(tmp_path, show):
    run = new_run(tmp_path)
    tokens = [MARKUP, "&amp;", "{{7*7}}", "\x1b[2J", "\u202eabc", "w" * 300]
    corpus = write_corpus(tmp_path / "odd.jsonl", {MARKUP: (tokens, [0])})
    add_rows(run, corpus, {MARKUP: {MARKUP: [0]}, "__proto__": {MARKUP: [1]}})
    failed = run.rows[0] | {"locator": "<b>\x1b", "status": "failed", "reason": MARKUP, "notice": MARKUP}
    run.put(failed, run.gold("odd"), [])
    page = show(run, locator=MARKUP, rival="__proto__")
    assert ids(page) == [MARKUP]
    assert (
        page.locator(".sentence").first.inner_text()
        == rf"{MARKUP} &amp; {{{{7*7}}}} \x1b[2J \u202eabc " + "w" * 300
    )
    assert page.locator("tbody th").first.inner_text() == page.inner_text(".warning") == MARKUP
    assert rf"<b>\x1b: failed. {MARKUP}" in page.inner_text("#leaderboard")
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)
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
    assert cause in texts_of(page, ".warning")[0]
    assert ids(page) == ["x"]
    assert "kneaded" not in page.content()
    assert texts_of(page, "details:first-of-type tbody th") == ["two", "one"]


def test_a_reordered_file_still_pairs_each_text_with_its_marks(run, show, tmp_path):
    path = tmp_path / "jokes.jsonl"
    path.write_text("\n".join(reversed(path.read_text(encoding="utf-8").splitlines())), encoding="utf-8")
    assert texts_of(show(run, locator="one", search="hit"), "#texts .gold.claimed") == ["kneaded"]


def test_a_page_without_any_texts_says_so(run, show, tmp_path):
    (tmp_path / "jokes.jsonl").unlink()
    with pytest.warns(CorpusWarning):
        assert "no texts to show" in texts_of(show(run), "#browser")[0]


def test_chinese_is_shown_and_searched_without_spaces(tmp_path, show):
    run = new_run(tmp_path)
    add_texts(run, "zh", {"a": ("新 iPhone 12 很 来 电 。", [4, 5], [5], []), "b": ("没 有", [], [], [])})
    page = show(run, search="很来电")
    assert texts_of(page, ".sentence") == ["新iPhone 12很来电。"]
    assert "pun: 来电" in texts_of(page, ".facts")[0]


def test_the_page_opens_on_the_users_row_and_not_on_a_better_published_one(run, show):
    next(row for row in run.rows if row["locator"] == "two")["published"] = True
    assert show(run).input_value("#locator") == "one"
