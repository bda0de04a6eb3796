import pkgutil
import re
import tomllib
from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin

from corpora.limits import MAX_TOKENS
from locators import Location, registry, storage
from punbench import spacy_component

JOKE = "The crushed grape let out a little whine."


def pipeline(language="en", **config):
    nlp = spacy.blank(language)
    nlp.add_pipe("punbench", config=config)
    return nlp


def puns(doc):
    return [span.text for span in doc.spans["pun"]]


@pytest.fixture
def capitals(monkeypatch):
    """A pipeline that marks the words in capitals."""

    def locate(self, texts):
        marks = [[index for index, token in enumerate(text.tokens) if token.isupper()] for text in texts]
        return [Location([0] * len(text.tokens), marked) for text, marked in zip(texts, marks, strict=True)]

    monkeypatch.setattr(registry.locator_class("last-word"), "locate", locate)
    return pipeline(locator="last-word")


def test_the_pun_is_a_labelled_span_that_survives_storage():
    nlp = pipeline(locator="vechtomova")
    (doc,) = DocBin().from_bytes(DocBin(docs=[nlp(JOKE)]).to_bytes()).get_docs(nlp.vocab)
    assert [(span.text, span.label_) for span in doc.spans["pun"]] == [("whine", "PUN")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("  🐈 a  “PURR-FECT” day", ["PURR-FECT"]),
        ("they STICK AROUND and WAIT", ["STICK AROUND", "WAIT"]),
        ("I DON’T know", ["I DON’T"]),
        ("see A_b_C now", ["A_b_C"]),
        ("no pun", []),
        ("", []),
    ],
)
def test_runs_of_marked_words_are_fitted_to_spacys_tokens(capitals, text, expected):
    assert puns(capitals(text)) == expected


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_each_pun_of_a_long_doc_is_found_where_it_stands(ending):
    lines = ["  Mr. Hale opened the stall. The crushed grape let", "  out a little whine. We went home.", ""]
    lines += ["The tired baker says that he kneads a holiday.", "", ""]
    text = ending.join(lines) * 320
    doc = pipeline(locator="ranker", threshold=0.3)(text)
    assert len(doc) > MAX_TOKENS
    assert [span.start_char for span in doc.spans["pun"]] == [
        match.start() for match in re.finditer("whine|kneads", text)
    ]


def test_a_word_that_a_line_break_cut_is_one_span(capitals):
    assert puns(capitals("He was a banker, but he lost his INTER-\nEST in it.")) == ["INTER-\nEST"]


def test_a_doc_in_a_language_that_is_not_read_is_skipped_with_a_warning():
    german = "Der Bäcker hat heute keine Zeit für seine Kunden."
    with pytest.warns(UserWarning, match="German"):
        assert list(map(puns, pipeline("xx", locator="ranker").pipe([german, JOKE]))) == [[], ["whine"]]


def test_pipe_keeps_the_order():
    docs = pipeline(locator="last-word").pipe(["a b", "", "c d!", "e"], batch_size=3)
    assert list(map(puns, docs)) == [["b"], [], ["d"], ["e"]]


def test_the_language_is_the_pipelines():
    assert puns(pipeline("pt", locator="rarest-word")("the não")) == ["the"]
    assert puns(pipeline("en", locator="rarest-word")("the não")) == ["não"]


def test_a_saved_pipeline_finds_its_model_again(tmp_path):
    storage.save(registry.create("last-word"), "last-word", "en", tmp_path / "model")
    pipeline(model=str(tmp_path / "model")).to_disk(tmp_path / "pipeline")
    assert puns(spacy.load(tmp_path / "pipeline")("whine at the")) == ["the"]


def test_the_entry_point_names_the_factory():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text(encoding="utf-8"))
    target = project["project"]["entry-points"]["spacy_factories"]["punbench"]
    assert pkgutil.resolve_name(target) is spacy_component.make_component
