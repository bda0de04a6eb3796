"""A language is detected, never assumed. The sentences are model-labelled."""

import json

import pandas as pd
import pytest
import spacy

import punbench
from locators import registry, storage
from punbench import PunFinder, UnsupportedLanguage, spacy_component  # noqa: F401 (registers the factory)

ENGLISH = "The crushed grape let out a little whine."
PORTUGUESE = "Qual inseto está muito gordo? O obesouro."
OTHERS = {
    "German": "Der Bäcker hat heute keine Zeit für seine Kunden.",
    "Spanish": "El panadero dejó su trabajo porque perdió el sueño.",
    "French": "Le boulanger est encore dans le pétrin ce matin.",
}


@pytest.fixture(autouse=True)
def ranker_by_default(monkeypatch):
    """It reads the languages that pivot does, without an encoder."""
    monkeypatch.setattr("punbench.loading.DEFAULT_LOCATOR", "ranker")


def test_each_text_is_read_in_its_own_language(cli):
    shown = cli("locate", PORTUGUESE, ENGLISH)
    assert (
        shown.out
        == cli("locate", "--lang", "pt", PORTUGUESE).out + cli("locate", "--lang", "en", ENGLISH).out
    )
    assert shown.err == "Language: Portuguese (pt), detected.\nLanguage: English (en), detected.\n"
    assert json.loads(cli("locate", "--json", PORTUGUESE).out)["language"] == "pt"
    assert punbench.locate(PORTUGUESE) == punbench.locate(PORTUGUESE, lang="pt")


@pytest.mark.parametrize("name", OTHERS)
def test_a_language_that_is_not_read_is_refused_by_name(cli, name):
    shown = cli("locate", OTHERS[name], ENGLISH)
    assert shown.code == 2 and name in shown.err
    assert "[" not in shown.out.splitlines()[0] and "[whine]" in shown.out
    with pytest.raises(UnsupportedLanguage, match=name):
        punbench.locate(OTHERS[name])
    with pytest.warns(UserWarning, match=f"item 1: it is in {name}"):
        read, skipped = PunFinder().find_all([ENGLISH, OTHERS[name]])
    assert (read.words, skipped.words) == (["whine"], [])


def test_a_locator_for_any_language_gets_the_detected_one():
    found = punbench.locate(OTHERS["German"], locator="last-word")
    assert (found.language, found.words) == ("de", ["Kunden"])


@pytest.mark.parametrize("text", ["Hi", "sole", "Taxi!", "1984"])
def test_a_text_too_short_to_tell_is_in_a_language_that_is_read(text):
    assert punbench.locate(text).language in ("en", "pt")


def test_a_model_reads_its_own_language_unless_another_is_named(tmp_path):
    storage.save(registry.create("last-word"), "last-word", "pt", tmp_path / "model")
    finder = PunFinder(model=tmp_path / "model")
    assert finder.find("Taxi!").language == "pt"
    with pytest.raises(UnsupportedLanguage, match=r"English.*trained on pt"):
        finder.find(ENGLISH)


@pytest.mark.parametrize(("tag", "code", "text"), [("EN", "en", ENGLISH), ("pt-BR", "pt", PORTUGUESE)])
def test_a_tag_means_in_python_what_it_does_in_the_shell(tag, code, text):
    assert punbench.locate(text, lang=tag) == PunFinder(tag).find(text) == punbench.locate(text, lang=code)


def test_spacys_pipeline_for_any_language_detects_it():
    nlp = spacy.blank("xx")
    nlp.add_pipe("punbench")
    assert [doc.spans["pun"][0].text for doc in nlp.pipe([ENGLISH, PORTUGUESE])] == ["whine", "obesouro"]


def test_an_item_that_is_no_text_is_named():
    with pytest.raises(TypeError, match="Item 1 is no text, but 'nan'"):
        PunFinder(locator="last-word").find_all(pd.Series([ENGLISH, float("nan")]))
