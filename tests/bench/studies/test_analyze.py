"""`analyze`, on three texts whose figures are worked by hand."""

import csv
import json
from pathlib import Path

import pytest

from bench.results import store
from bench.results.predictions import Prediction
from bench.studies.analysis import aspects

INSTALLED = aspects.pipeline
TEXTS = {
    "a": ("We saw a whine", [0, 0, 0, 1]),
    "b": ("<b>|x ate TrataRuga now", [0, 0, 1, 1]),
    "c": ("Nothing happens in London", [0, 0, 0, 0]),
}
# Two members' scores. Their mean marks a3, b0, b2 and c3.
MEMBERS = {
    "a": [[0, 0, 0, 0.9], [0, 0, 0.6, 0.9]],
    "b": [[0.8, 0, 0.9, 0.6], [0.8, 0, 0.3, 0.1]],
    "c": [[0, 0, 0, 0.7], [0, 0, 0, 0.7]],
}


def prediction(name, gated):
    if gated and name == "c":
        return Prediction(name, 0, [], None, [0] * 4, {"gate": 0.1})
    scores = [sum(pair) / 2 for pair in zip(*MEMBERS[name], strict=True)]
    marked = [place for place, score in enumerate(scores) if score >= 0.5]
    details = {"members": MEMBERS[name], "experts": [[[0], [0], [0], [1]], [[0, 1]] * 4]}
    return Prediction(name, 0, marked, marked[-1], scores, details | ({"gate": 0.9} if gated else {}))


@pytest.fixture
def folder(cli, monkeypatch):
    """A run whose moe rows are the invented ones above."""
    lines = [{"id": i, "tokens": t.split(), "labels": y, "split": "test"} for i, (t, y) in TEXTS.items()]
    lines += [
        {"id": f"t{n}", "tokens": [f"w{n}", "z"], "labels": [n % 2, 0], "split": "train"} for n in range(8)
    ]
    Path("three.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines), encoding="utf-8")
    assert cli("run", "--locators", "last-word", "--corpora", "three.jsonl", "--out", "run").code == 0
    run = store.read(Path("run"))
    row, gold = run.rows[0], run.gold("three")
    for name in ("moe", "moe-nogate"):
        run.put(
            row | {"locator": name, "runs": name},
            gold,
            [[prediction(text.id, name == "moe") for text in gold.texts]],
        )
    run.save()
    monkeypatch.setattr(aspects, "pipeline", lambda language: None)
    return Path("run")


def test_errors_are_broken_down_and_tokens_stay_text(cli, folder):
    result = cli("analyze", folder, "--locators", "moe-nogate")
    assert result.out == (folder / "analysis/analysis.md").read_text("utf-8")
    for line in (
        "| pun | 2 (66.7%) | 1 (33.3%) | 0.500 | 0.667 | 0.571 |",
        "| not pun | 2 (22.2%) | 7 (77.8%) | 0.875 | 0.778 | 0.824 |",
        "| false positives | 2 | 5.5 |\n| false negatives | 1 | 3.0 |\n| all pun tokens | 3 | 5.7 |",
        "| internal capital: no | 2 (100.0%) | 22.2% | 1 (100.0%) | 50.0% | 2 (66.7%) |",
        "| position: first quarter | 1 (50.0%) | 33.3% | 0 (0.0%) | - | 0 (0.0%) |",
        "| position: last quarter | 1 (50.0%) | 100.0% | 1 (100.0%) | 50.0% | 2 (66.7%) |",
        r"| token: &lt;b&gt;\|x | 1 (50.0%) | 100.0% | 0 (0.0%) | - | 0 (0.0%) |",
        "| phoneme: /aʊ/ | 0 (0.0%) | - | 1 (50.0%) | 100.0% | 1 (",
        "python -m spacy download en",
    ):
        assert line in result.out
    assert "### last-word" not in result.out and "Table 5" not in result.out


def test_csv_and_latex_have_the_same_figures(cli, folder):
    sheet, latex = (
        cli("analyze", folder, "--locators", "moe-nogate", "--format", kind).out for kind in ("csv", "latex")
    )
    cells = {(r["table"], r["row"], r["column"]): r for r in csv.DictReader(sheet.splitlines())}
    missed = cells["Errors", "position: last quarter", "FN"]
    assert (missed["locator"], missed["value"], missed["share"]) == ("moe-nogate", "1", "1.0")
    assert cells["Errors", "position: last quarter", "FN rate"]["value"] == "0.5"
    assert cells["LW and LS on top", "last sequence", "puns alone (95%)"]["high"] == "1.0"
    assert r"position: last quarter & 1 (50.0\%) & 100.0\% & 1 (100.0\%) & 50.0\% & 2 (66.7\%)" in latex
    assert r"\label{tab:errors-moe-nogate-three}" in latex and "<b>" not in latex and latex.isascii()


def test_lw_and_ls_are_scored_on_all_texts_and_on_the_puns_alone(cli, folder):
    lines = cli("analyze", folder, "--locators", "moe-nogate").out.splitlines()
    cells = {line.split(" | ")[0]: [cell[:5] for cell in line.split(" | ")[1:]] for line in lines}
    assert (cells["| as marked"], cells["| last sequence"]) == (["0.571", "0.667"], ["0.667", "0.800"])


def test_the_gate_the_members_and_the_experts(cli, folder):
    out = cli("analyze", folder, "--locators", "moe").out
    for line in (
        "| pun | 2 (100.0%) | 0 (0.0%) |\n| not pun | 0 (0.0%) | 1 (100.0%) |\n\nIts accuracy is 1.000.",
        "| member 1 | 0.750 | 1.000 | 0.857 | 0.750 |",
        "| member 2 | 0.333 | 0.333 | 0.333 | 0.286 |",
        "| ensemble | 0.667 | 0.667 | 0.667 | 0.571 |",
        "all members wrong | 0 (0.0%) |\n| S2: right, and some members wrong | 2 (66.7%) |",
        "all members right | 0 (0.0%) |\n| S4: wrong, and some members right | 1 (33.3%) |",
        "S2 less S4, is +1. Against its mean member, the ensemble gets +0.5 tokens right.",
        "| 1.0 | 6 | 1 (16.7%) | 100.0% | 50.0% |\n| 1.1 | 2 | 2 (100.0%) | 100.0% | 100.0% |",
        "| 2.1 | 8 | 3 (37.5%) | 33.3% | 33.3% |",
    ):
        assert line in out
    assert (folder / "analysis/three.moe.png").read_bytes().startswith(b"\x89PNG")


def test_members_are_marked_at_the_rows_own_threshold(cli, folder):
    run = store.read(folder)
    run.rows[-1]["assignments"] = ["threshold=0.85"]
    run.save()
    assert "| member 1 | 1.000 | 0.667 | 0.800 |" in cli("analyze", folder, "--locators", "moe-nogate").out


def test_the_leaderboards_f1_is_named_apart_from_token_f1(cli, public):
    cli("run", "--locators", "last-word", "--corpora", "pun-unintended")
    out = cli("analyze").out
    assert "Its answer F1, the leaderboard's measure, is 0.301." in out
    assert "| R | token F1 |" in out and "| F1 |" not in out


def test_a_hand_edit_to_the_page_is_kept(cli, folder):
    page = folder / "analysis/analysis.md"
    page.parent.mkdir()
    page.write_text(edited := "# Error analysis\n\nMy note", "utf-8")
    assert "edited by hand" in cli("analyze", folder, "--locators", "last-word").err
    assert (folder / ".previous/edited-1/analysis/analysis.md").read_text("utf-8") == edited


def test_a_wrong_name_or_a_changed_corpus_is_refused(cli, folder):
    result = cli("analyze", folder, "--locators", "meo")
    assert result.code == 2 and "It has: last-word, moe, moe-nogate" in result.err
    assert "It has: three." in cli("analyze", folder, "--corpora", "tree").err
    assert "markdown, latex, csv" in cli("analyze", folder, "--format", "word").err
    Path("three.jsonl").write_text(Path("three.jsonl").read_text("utf-8").replace("whine", "wine"), "utf-8")
    result = cli("analyze", folder)
    assert result.code == 2 and "has changed" in result.err
    assert not (folder / "analysis").exists()


def test_puntuguese_is_broken_down_by_type_and_variety(cli, public):
    cli("run", "--locators", "last-word", "--corpora", "puntuguese")
    out = cli("analyze").out
    assert "| all pun tokens | 907 |" in out
    assert "| pun type: homophone+homograph |" in out and "| variety: European" in out


def test_an_installed_pipeline_adds_parts_of_speech_and_entities(cli, folder, monkeypatch):
    model = pytest.importorskip("en_core_web_sm")
    monkeypatch.setattr(aspects, "pipeline", INSTALLED)
    out = cli("analyze", folder, "--locators", "last-word").out
    assert "| part of speech: PROPN | 1 (100.0%) |" in out and "| named entity: GPE | 1 (100.0%) |" in out
    assert model.__version__ in out


def test_a_row_with_seeds_shows_their_mean(cli, folder):
    run = store.read(Path("run"))
    row = run.row("last-word", "three")
    (first,) = run.predictions(row)
    run.put(row | {"seeds": 2}, run.gold("three"), [first, [Prediction(found.id, 0) for found in first]])
    run.save()
    printed = cli("analyze", "run", "--locators", "last-word").out
    # The first seed marks three tokens, of which two are among the three gold ones. The second marks none.
    assert "is 0.333 ± 0.471 over 2 seeds" in printed
    assert "| pun | 1 (33.3%) | 2 (66.7%) | 0.333 | 0.333 | 0.333 |" in printed
