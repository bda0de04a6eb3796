"""pivot is the default, and ranker stands in where pivot's encoder cannot be had."""

import json

import pytest
import spacy

import punbench
from punbench import spacy_component  # noqa: F401 (registers the factory)

JOKE = "The crushed grape let out a little whine."
STANDS_IN = "ranker stands in for pivot.*encoder cannot be downloaded"


def through_spacy(text):
    nlp = spacy.blank("en")
    nlp.add_pipe("punbench")
    doc = nlp(text)
    return [span.text for span in doc.spans["pun"]]


WAYS = {
    "locate": lambda text: punbench.locate(text).words,
    "PunFinder": lambda text: punbench.PunFinder().find_all([text])[0].words,
    "scan": lambda text: punbench.scan(text, threshold=0.5)[0].words,
    "spaCy": through_spacy,
}


@pytest.mark.parametrize("way", WAYS)
def test_pivot_is_the_default(pivot, way):
    assert WAYS[way](JOKE) == pivot[0].named == ["whine"]


@pytest.mark.parametrize("way", WAYS)
def test_ranker_stands_in_with_a_warning(no_encoder, way):
    with pytest.warns(UserWarning, match=STANDS_IN):
        assert WAYS[way](JOKE) == ["whine"]


@pytest.mark.filterwarnings("default")
@pytest.mark.parametrize("command", [("locate", "--input"), ("scan", "--top", 1)])
def test_the_commands_say_that_ranker_stands_in(cli, tmp_path, no_encoder, command):
    (tmp_path / "joke.txt").write_text(JOKE, "utf-8")
    result = cli(*command, "joke.txt", "--json")
    record = json.loads(result.out)
    assert (result.code, record["locator"], record["stands_in_for"]) == (0, "ranker", "pivot")
    assert result.err.startswith("Warning: ranker stands in for pivot")


@pytest.mark.parametrize("flags", [("--locator", "pivot"), ("--set", "pivot.precision=fp32")])
def test_nothing_stands_in_for_a_pivot_that_was_asked_for(cli, no_encoder, flags):
    result = cli("locate", *flags, JOKE)
    assert (result.code, result.out) == (2, "") and "cannot be downloaded" in result.err


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        (JOKE, 'The pun is on "whine", which sounds like "wine". The chance of a pun is 95%.'),
        ("I lost interest.", '"interest", which has two meanings here. The chance of a pun is 85%.'),
        ("I am bored.", "No word is likely enough to be a pun. The chance of a pun is 30%."),
        ("It is late.", "The chance of a pun is under 1%."),
        ("It is an obesouro.", 'which has the word "besouro" in it. The chance of a pun is 97%.'),
        ("We escape.", 'sounds like "\\x1b[2J". The chance of a pun is 99%.'),
    ],
)
def test_explain_reads_as_a_sentence(cli, pivot, text, sentence):
    assert cli("locate", "--lang", "en", "--explain", text).out.endswith(f"{sentence}\n")


def test_only_scan_lets_pivot_give_rough_scores(pivot):
    punbench.locate(JOKE, threshold=0.9)
    punbench.scan(JOKE)
    assert [loaded.hurries for loaded in pivot] == [False, True]
