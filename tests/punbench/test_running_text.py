"""What `scan` and the spaCy component show a locator, and the tiers of their hits."""

import csv
from pathlib import Path

import pytest
import spacy

import punbench
from locators import registry, storage
from locators.ranker import Ranker
from punbench import scan_output, spacy_component  # noqa: F401, since the import registers the component
from tests.fake_pivot import FakePivot

STORY = "The carpenter was bored.\n\nThe cobbler has a sole.\n\nThe grape let out a whine.\n"
RIDDLE = "Qual inseto está muito gordo? O obesouro.\n"


@pytest.fixture(autouse=True)
def two_tiers(pivot, monkeypatch):
    monkeypatch.setattr(FakePivot, "possible_threshold", 0.5)


def tiers(text=STORY, **options):
    return [(hit.words, hit.tier) for hit in punbench.scan(text, **options)]


def shown(locator):
    return [" ".join(text.before) for text in locator.texts]


def spans(text, language="en", **config):
    nlp = spacy.blank(language)
    nlp.add_pipe("punbench", config=config)
    doc = nlp(text)
    return [span.text for span in doc.spans["pun"]]


def test_likely_hits_come_first_and_possible_ones_after_them():
    assert tiers() == [(["whine"], "likely"), (["sole"], "possible")]


@pytest.mark.parametrize("options", [{"top": 3}, {"threshold": 0.2}, {"top": 9, "threshold": 0.2}])
def test_no_option_changes_a_hits_tier(options):
    assert tiers(**options) == [(["whine"], "likely"), (["sole"], "possible"), (["bored"], "unlikely")]


def test_a_likely_hit_takes_in_no_word_that_is_only_possible():
    assert tiers("His sole reply was a whine.") == [(["whine"], "likely")]
    assert tiers("His sole reply was a whine.", threshold=0.5) == [(["sole", "whine"], "likely")]


def test_a_likely_hit_comes_before_a_possible_one_of_another_language(monkeypatch):
    def pretrained(language, **machine):
        locator = FakePivot()
        locator.document_threshold = {"en": 0.9, "pt": 0.99}[language]
        return locator

    monkeypatch.setattr("locators.pivot.locator.Pivot.pretrained", pretrained)
    assert tiers(f"{RIDDLE}\nThe crushed grape let out a little whine when we stepped on it.") == [
        (["whine"], "likely"),
        (["obesouro"], "possible"),
    ]


class TwoLanguages:
    threshold = 0.8
    possible_threshold = 0.4

    def fit(self, train, dev): ...

    def mark_from(self, threshold):
        self.threshold = threshold

    def locate(self, texts):
        marked = [0] if self.threshold <= 0.5 else []
        return [punbench.Location([0.5] + [0.0] * (len(text.tokens) - 1), marked) for text in texts]


@pytest.mark.parametrize("options", [{}, {"threshold": 0.2}])
def test_one_locator_has_the_same_tiers_in_its_second_language(tmp_path, monkeypatch, options):
    monkeypatch.setattr(registry, "locator_class", lambda name: TwoLanguages)
    (tmp_path / "a.txt").write_text("The crushed grape let out a little whine.", encoding="utf-8")
    (tmp_path / "b.txt").write_text(RIDDLE, encoding="utf-8")
    found = tiers(tmp_path, locator="last-word", **options)
    assert found == [(["The"], "possible"), (["Qual"], "possible")]


def test_a_trained_model_has_its_own_threshold_for_likely(tmp_path):
    ranker = Ranker.pretrained("en", documents=True)
    ranker.document_threshold = ranker.possible_threshold = None
    scores = sorted(hit.probability for hit in punbench.scan(STORY, locator="ranker", top=3))
    ranker.mark_from((scores[1] + scores[2]) / 2)
    storage.save(ranker, "ranker", "en", tmp_path / "model")
    assert [tier for _, tier in tiers(model=tmp_path / "model")] == ["likely"]
    everything = tiers(model=tmp_path / "model", threshold=0)
    assert [tier for _, tier in everything] == ["likely", "unlikely", "unlikely"]


def test_whatever_a_locator_without_thresholds_marks_is_likely():
    assert not hasattr(registry.locator_class("last-word"), "mark_from")
    assert {tier for _, tier in tiers(locator="last-word")} == {"likely"}


def test_a_passage_is_shown_after_the_one_before_and_its_hit_has_only_its_own_text(pivot):
    likely, _ = punbench.scan(STORY)
    assert shown(pivot[0]) == ["", "The carpenter was bored .", "The cobbler has a sole ."]
    assert (likely.text, likely.spans) == ("The grape let out a whine.", [(20, 25)])


def test_the_passage_before_crosses_batches_but_not_files(pivot, tmp_path):
    for name in ("a.txt", "b.txt"):
        (tmp_path / name).write_text("It is on the table.\n\n" * 200, encoding="utf-8")
    punbench.scan(tmp_path)
    assert [number for number, before in enumerate(shown(pivot[0])) if not before] == [0, 200]


def test_a_tables_rows_do_not_lead_up_to_each_other(pivot, tmp_path):
    (tmp_path / "jokes.csv").write_text("text\nIt is late.\nWe came. We saw. We left.\n", encoding="utf-8")
    punbench.scan(tmp_path / "jokes.csv", lang="en")
    assert shown(pivot[0]) == ["", "", "We came .", "We saw ."]


def test_a_passage_in_another_language_is_no_setup(pivot):
    punbench.scan(f"The carpenter was bored with all of his work in the shop.\n\n{RIDDLE}")
    assert [shown(locator) for locator in pivot] == [[""], [""]]


def test_the_sheet_and_the_page_have_the_tiers(tmp_path):
    punbench.scan(STORY, out=tmp_path / "hits.csv")
    with (tmp_path / "hits.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["tier"] for row in csv.DictReader(file)] == ["possible", "likely"]
    assert scan_output.is_ours(tmp_path / "hits.csv")
    punbench.scan(STORY, out=tmp_path / "hits.html")
    page = (tmp_path / "hits.html").read_text(encoding="utf-8")
    assert page.index('data-tier="possible">\n') < page.index('data-tier="likely">\n')


def test_the_command_counts_each_tier(cli):
    Path("story.txt").write_text(STORY, encoding="utf-8")
    result = cli("scan", "story.txt", "--lang", "en")
    assert result.out.splitlines()[1] == (
        "story.txt:3  0.60 possible  The cobbler has a [sole].  (sounds like: soul)"
    )
    assert result.err == "2 hits in 3 passages: 1 likely, 1 possible.\n"


def test_the_component_reads_as_scan_does_and_marks_the_likely_hits(pivot):
    assert spans(STORY) == ["whine"]
    punbench.scan(STORY)
    assert pivot[0].texts == pivot[1].texts and pivot[0].hurries
    assert spans(STORY, threshold=0.5) == ["sole", "whine"]


def test_the_component_reads_each_part_of_a_doc_in_its_language(pivot):
    assert spans(f"{STORY}\n{RIDDLE}", "xx") == ["whine", "obesouro"]
    assert {text.language for locator in pivot for text in locator.texts} == {"en", "pt"}


def test_documents_and_jokes_each_get_their_own_weights(monkeypatch):
    asked = []

    def pretrained(language, documents):
        asked.append(documents)
        return FakePivot()

    monkeypatch.setattr("locators.pivot.locator.Pivot.pretrained", pretrained)
    punbench.scan(STORY)
    spans(STORY)
    punbench.locate(STORY)
    assert asked == [True, True, False]
