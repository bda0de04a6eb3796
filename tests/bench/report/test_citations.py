import re
import shutil
import subprocess
from pathlib import Path

import pytest

import bench
from bench import UsageError
from bench.cli.cite import cite as command
from bench.report import bibtex
from bench.report.citations import cite, in_prose
from bench.report.references import ENCODERS, PUNBENCH, REFERENCES
from bench.results import published
from corpora import catalog
from locators.registry import LOCATORS
from tests.bench.made_up import folder, key

SEMEVAL = "miller-2017-semeval"
PUNTUGUESE = "inacio-2024-puntuguese"
MINE = "@misc{me-2031,\n\tauthor = {Me},\n\ttitle = {{My} Method},\n\tnote = {me@example.org}}"


@pytest.fixture(scope="module")
def parts():
    return {part: published.read(part) for part in ("test", "dev")}


def keys(text):
    return re.findall(r"^@\w+\{([^,]+),", text, re.MULTILINE)


def of_rows(*rows):
    """Each is a name and its fields."""
    gold = key("jokes")
    return cite(folder(*((name, gold, [1], fields) for name, fields in rows)))


@pytest.mark.parametrize(
    ("part", "row", "corpus", "expected"),
    [
        ("test", "last-word", "semeval-hom", {SEMEVAL}),
        ("dev", "last-word", "semeval-hom", {SEMEVAL, "sun-2022-cup"}),
        ("dev", "last-word", "puntuguese-grouped", {PUNTUGUESE}),
        ("test", "gameiro-ls", "semeval-het", {SEMEVAL, "gameiro-2024-sequence", "liu-2019-roberta"}),
        ("test", "moe", "puntuguese", {PUNTUGUESE, "anchieta-token-level", "conneau-2020-xlmr"}),
        ("test", "last-word", "pun-unintended", {"zangari-2025-unintended"}),
        ("test", "ranker", "pun-unintended", {"zangari-2025-unintended", SEMEVAL}),
        (
            "test",
            "pivot@puntuguese-grouped+semeval-joint",
            "",
            {PUNTUGUESE, SEMEVAL, "conneau-2020-xlmr"},
        ),
        ("test", "UWaterloo", "", {SEMEVAL, "vechtomova-2017-uwaterloo"}),
        ("test", "Duluth (2017)", "", {SEMEVAL}),
        (
            "test",
            "gameiro-2024-albertina-ptpt",
            "",
            {PUNTUGUESE, "gameiro-2024-sequence", "rodrigues-2023-albertina"},
        ),
    ],
)
def test_a_row_cites_what_it_used_and_no_more(parts, part, row, corpus, expected):
    assert sorted(keys(cite(parts[part], row, corpus))) == sorted({"punbench", *expected})


def test_the_command_prints_each_reference_once(parts, capsys):
    command(published.folder())
    printed = capsys.readouterr().out
    assert printed == cite(parts["test"]) and printed.isascii()
    assert len(keys(printed)) == len(set(keys(printed))) == len(in_prose(parts["test"])) + 1


def test_what_the_user_must_add_is_said(parts):
    text = cite(parts["test"], "ranker,last-word,Duluth", "semeval-het")
    assert "% For ranker, please add the sources" in text and "no reference for Duluth (2017)" in text
    assert text.startswith("% Please add the year")


def test_a_choice_without_a_score_is_refused(parts):
    with pytest.raises(UsageError, match="no row 'nobody'"):
        cite(parts["test"], "nobody")
    with pytest.raises(UsageError, match="None of these rows has a score"):
        cite(parts["test"], "UWaterloo", "puntuguese")


def test_a_failed_row_is_not_cited():
    gold = key("sample-en")
    run = folder(("last-word", gold, [1], {}), ("pcpr", gold, [], {"status": "failed", "reason": "No."}))
    assert keys(cite(run)) == ["punbench"] and "no reference" not in cite(run)


def test_encoders_are_found_in_the_facts_and_what_is_unknown_is_said():
    text = of_rows(
        ("mine:A", {"facts": {"backbone": "bert-base-cased@abc"}, "signature": "punbench:0.0.7|"}),
        ("pivot@x", {"facts": {"encoder": "org/other", "masked_model": "FacebookAI/roberta-base@e2"}}),
        ("llm", {"device": "server", "facts": {"model": "tiny"}}),
    )
    assert keys(text) == ["punbench", "devlin-2018-bert", "liu-2019-roberta"] and "Version 0.0.7" in text
    assert text.endswith("% punbench has no reference for jokes, mine:A, org/other and tiny.\n")


def test_a_users_citation_stands_once_and_cannot_break_the_file():
    text = of_rows(
        ("a", {"citation": MINE}),
        ("a@x", {"citation": f"\n  {MINE}\n@book{{second, title={{\x1b}}}}"}),
        ("b", {"citation": "@misc{ME-2031, title={Another}}"}),
        ("c", {"citation": "@misc{open, title={Never closed}"}),
        ("d", {"citation": "Me (2031),\nme@example.org"}),
    )
    assert keys(text) == ["punbench", "me-2031", "second"] and "\x1b" not in text
    assert "Left out, since another entry has its key: ME-2031" in text
    assert "% This citation is not BibTeX: Me (2031), me(at)example.org" in text
    assert not re.search("^%.*@", text, re.MULTILINE)


def test_every_key_has_its_reference_and_every_reference_a_use():
    used = {*ENCODERS.values(), catalog.DEV_SET_CITATION}
    used |= {entry.citation for entry in catalog.CORPORA.values() if entry.citation}
    for paper in (entry.paper for entry in LOCATORS.values() if entry.paper):
        used |= {paper.citation, *paper.outside_rows.values()}
    assert used == REFERENCES.keys()


def test_a_reference_in_prose():
    assert bibtex.sentence(REFERENCES["gameiro-2024-sequence"]) == (
        "Patrícia Gameiro, Marcio Lima Inácio, Hugo Gonçalo Oliveira and Ana Alves. 2024. Sequence Labeling "
        "for Pun Location and Detection in Portuguese. In EPIA Conference on Artificial Intelligence, pages "
        "254–266."
    )


def test_punbench_is_cited_as_its_citation_file_says():
    stated = (Path(bench.__file__).parents[1] / "CITATION.cff").read_text(encoding="utf-8").lower()
    author, title = bibtex.sentence(PUNBENCH).lower().rstrip(".").split(". ")
    assert f'title: "{title}"' in stated and f"name: {author}" in stated


@pytest.mark.skipif(not shutil.which("bibtex"), reason="needs BibTeX")
def test_bibtex_reads_every_entry_without_a_warning(tmp_path):
    ours = [bibtex.entry(name, reference) for name, reference in REFERENCES.items()]
    text = "\n".join([*ours, of_rows(("mine:A@x", {"citation": MINE}), ("b@y", {}))])
    (tmp_path / "refs.bib").write_text(text, encoding="ascii")
    (tmp_path / "paper.aux").write_text("\\citation{*}\n\\bibstyle{abbrv}\n\\bibdata{refs}\n", "ascii")
    done = subprocess.run(["bibtex", "paper"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and "Warning" not in done.stdout
    assert (tmp_path / "paper.bbl").read_text("ascii").count("\\bibitem") == len(REFERENCES) + 2
