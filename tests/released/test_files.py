"""Today's code opens what each release stored, and gives the same answers. `make_files.py` wrote it."""

import json
import lzma
import shutil
import sys
from pathlib import Path

import pytest

import punbench
from bench import escaping
from bench.report.grid import rate
from bench.results import migrations, predictions, store
from locators import registry
from locators.llm import replies

FIRST, LAST = RELEASES = [Path(__file__).with_name(commit) for commit in ("3753a91", "d8ef1b2")]
every_release = pytest.mark.parametrize("files", RELEASES, ids=lambda files: files.name)
# Only its folders and exports have a format of their own.
LATEST = Path(__file__).with_name("e1abaa8")
every_folder = pytest.mark.parametrize("files", [*RELEASES, LATEST], ids=lambda files: files.name)
MODELS = sorted(path.name for path in (LAST / "models").iterdir())
# Not the marks against the best row: those come from a procedure, which may improve.
FIGURES = ("n", "precision", "recall", "f1", "f1_ci", "coverage", "f1_by_seed", "f1_mean", "f1_sd")
FACTS = ("status", "reason", "seeds", "outside", "signature", "flags", "recipe")


def lines(text):
    return list(map(json.loads, text.splitlines()))


def rows(folder):
    stored = json.loads(Path(folder, "results.json").read_bytes())
    return {(row["locator"], row["corpus"]): row for row in stored["rows"]}


def assert_same_figures(row, released):
    if released.get("seeds", 1) > 1:  # those releases stated the first seed's figures, and today's are means
        assert row["f1_by_seed"] == released["f1_by_seed"] and row["f1"] == pytest.approx(released["f1_mean"])
        assert row.get("f1_sd", 0) == pytest.approx(released["f1_sd"], abs=1e-6)
        return
    for name in released.keys() & FIGURES:
        assert row[name] == pytest.approx(released[name], abs=1e-6), name
    for name, measure in released.get("measures", {}).items():
        assert row["measures"][name]["value"] == pytest.approx(measure["value"], abs=1e-6), name


def assert_same_predictions(path, released):
    """Those releases rounded the scores to six digits."""
    for now, then in zip(lines(path.read_text("utf-8")), lines(released.read_text("utf-8")), strict=True):
        assert now | {"scores": [float(f"{score:.6g}") for score in now["scores"]]} == then


def assert_answers_as_released(cli, files, name):
    folder = shutil.copytree(files / "models" / name, Path("model"))
    shutil.copy(files / "npmi.npz", ".")
    for packed in list(folder.glob("*.xz")):
        packed.with_suffix("").write_bytes(lzma.decompress(packed.read_bytes()))
    manifest = json.loads((folder / "locator.json").read_bytes())
    if "encoder" in manifest["settings"]:  # or it would take bf16 on some processors
        manifest["settings"] |= {"device": "cpu", "precision": "fp32"}
        (folder / "locator.json").write_text(json.dumps(manifest), encoding="utf-8")
    released = lines((files / "answers" / f"{name}.jsonl").read_text(encoding="utf-8"))
    result = cli("locate", "--json", "--model", folder, "--", *(then["text"] for then in released))
    assert result.code == 0, result.err
    for found, then in zip(lines(result.out), released, strict=True):
        assert (found["marked"], found["answer"]) == (then["marked"], then["answer"]), then["text"]
        assert found["scores"] == pytest.approx(then["scores"], abs=1e-4), then["text"]


@every_release
@pytest.mark.parametrize("name", MODELS)
def test_a_saved_model_answers_as_it_did(cli, files, name):
    assert_answers_as_released(cli, files, name)


@pytest.mark.parametrize("name", ["last-word", "ranker", "pivot", "gameiro", "moe-nogate"])
def test_it_still_does_when_its_locators_version_rises(cli, monkeypatch, name):
    cls = registry.locator_class(name)
    monkeypatch.setattr(cls, "version", cls.version + 1)
    assert_answers_as_released(cli, FIRST, name)


@every_folder
def test_a_runs_folder_is_scored_and_rendered_again_with_its_speed_records(cli, files):
    shutil.copytree(files / "run", "run")
    assert cli("verify", "run").code == cli("report", "run").code == 0
    now, released = rows("run"), rows(files / "run")
    assert now.keys() == released.keys()
    for key, row in released.items():
        assert_same_figures(now[key], row)
        assert all(now[key][name] == row[name] for name in row.keys() & FACTS), key
    page = Path("run/tables/sample-en.md").read_text(encoding="utf-8")
    assert all(escaping.markdown(name) in page for name, _ in released)
    [path] = (files / "run" / "speed").iterdir()
    [record] = json.loads(path.read_bytes())["records"]
    assert rate(record["texts_per_s"]) in page


def test_an_older_rows_repeats_are_known_and_its_figure_is_the_mean():
    scores = punbench.read(LATEST / "run").scores.query("corpus == 'sample-en'").set_index("locator")
    released = rows(LATEST / "run")["random", "sample-en"]
    assert scores.f1["random"] == pytest.approx(released["f1_mean"]) != released["f1"]
    untested = scores.index[scores.p_against_best.isna() & (scores.status == "ok")]
    assert set(untested) == {"random@seven", "own_seed:Mine"}


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no colon in a file's name")
def test_files_with_a_colon_in_their_names_open_and_are_renamed(cli):
    shutil.copytree(LATEST / "run", "run")
    portable = sorted(Path("run").rglob("*%3A*"))  # so that the repository can be cloned on Windows
    contents = [path.read_bytes() for path in portable]
    for path in portable:
        path.rename(path.with_name(path.name.replace("%3A", ":")))
    assert len(portable) == 2 and cli("verify", "run").code == cli("report", "run").code == 0
    assert [path.read_bytes() for path in portable] == contents and not list(Path("run").rglob("*:*"))


def test_answers_to_a_released_export_still_score(cli):
    texts = lines((LATEST / "folds/fold0/test.jsonl").read_text("utf-8"))
    Path("a.jsonl").write_text("\n".join(json.dumps({"id": t["id"], "marked": [1]}) for t in texts), "utf-8")
    found = json.loads(cli("score", "--corpus", "sample-en", "a.jsonl", "--json").out)
    assert (
        found["f1"] == pytest.approx(rows(LATEST / "run")["theirs", "sample-en"]["f1"])
        and found["coverage"] == 1
    )


@every_release
def test_an_older_answer_key_gains_the_position_and_the_hidden_words(cli, files):
    shutil.copytree(files / "run", "run")
    stored = Path("run/gold/sample-en.json").read_bytes()
    assert cli("verify", "run").code == 0
    flags = "--breakdown position --measures puns_found --locators last-word --corpora sample-en"
    printed = cli("table", "run", *flags.split()).out
    assert "| last-word | 0.000 (0.000 to 0.000) | 1.000 (1.000 to 1.000) |" in printed
    assert Path("run/gold/sample-en.json").read_bytes() == stored
    assert cli("report", "run").code == cli("verify", "run").code == 0
    assert rows("run")["last-word", "sample-en"]["breakdowns"]["position"]["last"]["puns_found"]["value"] == 1
    assert any(text.hidden for text in store.read(Path("run")).gold("sample-en").texts)
    assert not any("hidden_word" in row.get("measures", {}) for row in rows("run").values())


def test_an_older_folder_opens_without_its_corpus(cli):
    key = shutil.copytree(LAST / "run", Path("run")) / "gold/sample-en.json"
    key.write_bytes(
        stored := key.read_bytes().replace(
            b'{"name":"sample-en","language":null', b'{"name":"gone.csv","language":null'
        )
    )
    result = cli("report", "run")
    assert result.code == 0 and "sample-en gets no breakdown by position" in result.err
    assert key.read_bytes() == stored and cli("verify", "run").code == 0


def test_an_older_language_models_hidden_word_counts():
    line = (LAST / "llm/predictions.jsonl").read_bytes().splitlines()[0]
    (found,) = predictions.decode(line.replace(b'"sounds_like":null', b'"sounds_like":"tea"'))
    assert migrations.prediction(found).sounds_like == "tea"


@every_folder
def test_new_rows_join_the_released_folder(cli, files):
    shutil.copytree(files / "run", "run")
    command = ("run", "--locators", "last-word", "--corpora", "sample-en,sample-pt", "--out", "run")
    assert cli(*command).code == 0
    now, released = rows("run"), rows(files / "run")
    assert now.keys() == released.keys()
    for corpus in ("sample-en", "sample-pt"):
        row, old = now["last-word", corpus], released["last-word", corpus]
        assert_same_figures(row, old)
        assert row["recipe"] == old["recipe"]
        file = Path("run/predictions", corpus, "last-word.jsonl")
        assert_same_predictions(file, files / file)


def test_one_flag_gives_vechtomovas_released_answers(cli):
    flags = ("--corpora", "sample-en", "--set", "vechtomova.calibrated=false", "--tag", "literal")
    assert cli("run", "--locators", "vechtomova", *flags, "--out", "run").code == 0
    found = Path("run/predictions/sample-en/vechtomova@literal.jsonl")
    assert_same_predictions(found, FIRST / "run/predictions/sample-en/vechtomova.jsonl")


def test_replies_that_were_paid_for_are_not_asked_for_again(cli, server, monkeypatch):
    """Only the empty one is, which that release took for the model's own."""
    shutil.copytree(LAST / "llm/replies-1", "cache/replies-1")
    address, key_of = (LAST / "llm/address.txt").read_text(encoding="utf-8"), replies.key_of
    # The keys hold that mock's port. Today's mock has another.
    monkeypatch.setattr(replies, "key_of", lambda _, *request: key_of(address, *request))
    flags = "--locators llm --set llm.model=m --tag old --corpora sample-en --sample 6 --out run"
    assert cli("run", *flags.split()).code == 0 and len(server.bodies) == 1
    found = lines(Path("run/predictions/sample-en/llm@old.jsonl").read_text(encoding="utf-8"))
    released = lines((LAST / "llm/predictions.jsonl").read_text(encoding="utf-8"))
    answered = {then["id"]: then["marked"] for then in released if then["marked"]}
    assert len(answered) == len(found) - 1 >= 5
    assert answered.items() <= {now["id"]: now["marked"] for now in found}.items()
