"""Every form says the same in a corpus and in an answer file. The texts are model-labelled."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest

import punbench
from tests.corpora.test_other_tools import FORMS, INPUTS, jokes, lines, loaded, puns, table

TEXTS = {
    "a": ("The tired tailor only felt sew so .", 5),
    "b": ("Our beekeeper gave a stinging review .", 4),
    "c": ("The bus stops near the café .", None),
    "d": ("That fisherman is rather shellfish today .", 4),
}
RIGHT = ["sew", "stinging", "", "shellfish"]


class Joke:
    def __init__(self, key):
        self.id, (spaced, self.at) = key, TEXTS[key]
        self.tokens, self.text = spaced.split(), spaced.replace(" .", ".")
        self.pun = "" if self.at is None else self.tokens[self.at]
        self.labels = [int(index == self.at) for index in range(len(self.tokens))]
        self.tags = ["B-PUN" if label else "O" for label in self.labels]
        self.wrong = self.tokens[1]

    def spans(self, **more):
        start = self.text.find(self.pun)
        return [{"start": start, "end": start + len(self.pun), **more}] if self.pun else []

    def wrong_spans(self, **more):
        start = self.text.find(self.wrong)
        return [{"start": start, "end": start + len(self.wrong), **more}]

    def token_spans(self, past=1):
        return [[self.at, self.at + past]] if self.pun else []

    def pieces(self, start="", later="", ends=(), later_label=-100):
        """Words are cut after three letters."""
        found = []
        for token, label in zip(self.tokens, self.labels, strict=True):
            head = ("" if token == "." else start) + token[:3]
            found += [(head, label), (later + token[3:], later_label)] if token[3:] else [(head, label)]
        found = [(ends[0], -100), *found, (ends[1], -100)] if ends else found
        return {"id": self.id, "tokens": [piece for piece, _ in found], "labels": [x for _, x in found]}


JOKES = list(map(Joke, TEXTS))
FRAME = pd.DataFrame({"id": j.id, "text": j.text, "pun": j.pun or None} for j in JOKES)


def token_rows(make):
    return [make(j, index) for j in JOKES for index in range(len(j.tokens))]


def byte_level(joke):
    record = joke.pieces("Ġ", ends=("<s>", "</s>"))
    return record | {"tokens": [token.replace("é", "Ã©") for token in record["tokens"]]}


def with_word_ends(joke):
    record = joke.pieces()
    after = zip(record["tokens"], [*record["labels"][1:], 0], strict=True)
    return record | {"tokens": [token if label == -100 else f"{token}</w>" for token, label in after]}


def sheet(path):
    with pd.ExcelWriter(path) as book:
        pd.DataFrame([["Read me"]]).to_excel(book, sheet_name="notes", header=False, index=False)
        FRAME.to_excel(book, sheet_name="puns", startrow=2)


BOTH = {
    "wordpiece.jsonl": lines(j.pieces(later="##", ends=("[CLS]", "[SEP]")) for j in JOKES),
    "wordpiece-all-labelled.jsonl": lines(j.pieces(later="##", later_label=0) for j in JOKES),
    "sentencepiece.jsonl": lines(j.pieces("▁") for j in JOKES),
    "bytes.jsonl": lines(map(byte_level, JOKES)),
    "bpe.jsonl": lines(j.pieces(later="##") for j in JOKES).replace('", "##', '@@", "'),
    "word-ends.jsonl": lines(map(with_word_ends, JOKES)),
    "pieces.csv": table(j.pieces(later="##") for j in JOKES),
    "padded.jsonl": lines(r | {"labels": r["labels"] + [-100] * 3} for r in (j.pieces("▁") for j in JOKES)),
    "words-and-subword-labels.jsonl": lines(j.pieces() | {"tokens": j.tokens} for j in JOKES),
    "text-and-tags.tsv": table(({"text": j.text, "tags": " ".join(j.tags)} for j in JOKES), delimiter="\t"),
    "a-label-a-word.jsonl": lines({"text": j.text, "labels": j.labels[:-1]} for j in JOKES),
    "class-names.jsonl": lines(
        {"tokens": j.tokens, "labels": [f"LABEL_{x}" for x in j.labels]} for j in JOKES
    ),
    "token-rows.csv": table(
        token_rows(lambda j, i: {"sentence_id": j.id, "id": i, "token": j.tokens[i], "label": j.labels[i]})
    ),
    "kaggle.csv": table(
        token_rows(
            lambda j, i: {
                "Sentence #": "" if i else f"Sentence: {j.id}",
                "Word": j.tokens[i],
                "Tag": j.tags[i],
            }
        )
    ),
    "token-rows.jsonl": lines(token_rows(lambda j, i: {"id": j.id, "word": j.tokens[i], "pun": j.labels[i]})),
    "token-rows-by-text.csv": table(
        token_rows(lambda j, i: {"sentence": j.text, "word": f" {j.tokens[i]}", "label": j.tags[i]})
    ),
    "blocks.tsv": "token\ttag\n"
    + "\n".join("".join(f"{a}\t{b}\n" for a, b in zip(j.tokens, j.tags, strict=True)) for j in JOKES),
    "no-ids.txt": "\n".join(
        "".join(f"{a} {b}\n" for a, b in zip(j.tokens, j.tags, strict=True)) for j in JOKES
    ),
    "token-spans.jsonl": lines({"tokens": j.tokens, "spans": j.token_spans()} for j in JOKES),
    "last-token-within.jsonl": lines(
        {"text": j.text, "tokens": j.tokens, "ner": j.token_spans(0)} for j in JOKES
    ),
    "pipeline.csv": table(
        {"text": j.text, "entities": j.spans(entity_group="LABEL_1", word=f" {j.pun}", score="SCORE")}
        for j in JOKES
    ).replace("'SCORE'", "np.float32(0.9)"),
    "all-spans.jsonl": lines(
        {
            "text": j.text,
            "spans": [{"start": 0, "end": 3, "entity_group": "LABEL_0"}, *j.spans(entity="B-PUN")],
        }
        for j in JOKES
    ),
    "typed.jsonl": lines({"text": j.text, "spans": j.spans(type=j.id)} for j in JOKES),
    "index.csv": table(
        {"text": j.text} | {f"{name}_index": at for span in j.spans() for name, at in span.items()}
        for j in JOKES
    ),
    "agreeing.jsonl": lines({"text": j.text, "pun": j.pun, "spans": j.spans(), "label": 1} for j in JOKES),
    **{f"{orient}.json": FRAME.to_json(orient=orient) for orient in ("columns", "index", "split", "table")},
    "lists.json": json.dumps(FRAME.fillna("").to_dict("list")),
    "frame.parquet": FRAME.set_index("id").to_parquet,
    "lists.parquet": pd.DataFrame({"tokens": j.tokens, "ner_tags": j.labels} for j in JOKES).to_parquet,
    "spans.parquet": pd.DataFrame({"text": j.text, "spans": j.spans(label="PUN")} for j in JOKES).to_parquet,
    "book.xlsx": sheet,
}


def save(name, content):
    content(name) if callable(content) else Path(name).write_bytes(content.encode())
    return Path(name)


@pytest.fixture
def score(cli):
    rows = [{"id": j.id, "text": j.text, "pun": j.pun, "split": "test"} for j in JOKES]
    more = [{"id": part, "text": f"A {part} pun", "pun": "pun", "split": part} for part in ("train", "dev")]
    save("gold.csv", table(rows + more))

    def call(name, content, *flags):
        result = cli("score", "--corpus", "gold.csv", save(name, content), "--json", *flags)
        result.figures = json.loads(result.out) if result.code == 0 else {"f1": result.err}
        return result

    return call


def advice(message):
    """Each --columns that a refusal offers, as a user would type it."""
    return [shlex.split(found.rstrip(".")) for found in re.findall(r"--columns (?:'[^']+'|\S+)", message)]


@pytest.mark.parametrize("name", BOTH)
def test_each_form_is_a_corpus_and_an_answer(score, name):
    assert score(name, BOTH[name]).figures["f1"] == 1
    corpus, _ = loaded(Path(name))
    assert puns(corpus) == RIGHT
    assert [list(item.example.tokens) for item in corpus.items] == [j.tokens for j in JOKES]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", FORMS)
def test_each_tools_export_is_an_answer(cli, name):
    made = jokes(1)
    rows = [{"id": j.id, "text": j.text, "pun": j.pun, "split": "test"} for j in made]
    save("gold.jsonl", lines([*rows, {"id": "x", "text": "A pun", "pun": "pun", "split": "train"}]))
    # Beside faultless spans, its empty `ents` could be a system's answer.
    flags = ["--columns", "answer=spans"] if name == "spacy-docs.jsonl" else []
    result = cli("score", "--corpus", "gold.jsonl", save(name, FORMS[name](made)), "--json", *flags)
    assert result.code == 0, result.err
    assert json.loads(result.out)["f1"] == 1


ANSWERS = {
    "by-id.json": json.dumps({j.id: j.pun for j in JOKES}),
    "one-column.json": json.dumps({"prediction": {j.id: j.pun for j in JOKES}}),
    "unmarked-subwords.jsonl": lines(
        r | {"preds": [abs(x) and 1 for x in r["labels"]]} for r in (j.pieces() for j in JOKES)
    ),
    "by-index.json": FRAME.set_index("id")[["pun"]].to_json(),
    "headless-with-text.tsv": "".join(f"{j.id}\t{j.text}\t{j.pun}\t0.93\n" for j in JOKES),
    "headless-tags.txt": "".join(f"{j.id} {' '.join(j.tags)}\n" for j in JOKES),
    "beside-its-gold.csv": table({"id": j.id, "gold": j.wrong, "location": j.pun} for j in JOKES),
    "masked.jsonl": lines(
        {"id": r["id"], "labels": r["labels"], "preds": [abs(x) and 1 for x in r["labels"]]}
        for r in (j.pieces() for j in JOKES)
    ),
    "token-spans.jsonl": lines({"id": j.id, "prediction": j.token_spans()} for j in JOKES),
    "unknown-piece.jsonl": lines(j.pieces(later="##") for j in JOKES).replace('"Our"', '"[UNK]"'),
    "cut-short.jsonl": lines({"id": j.id, "tokens": j.tokens[:-1], "pred": j.labels[:-1]} for j in JOKES),
    "gold-and-predicted.csv": table(
        token_rows(lambda j, i: {"id": j.id, "word": j.tokens[i], "label": int(not i), "pred": j.tags[i]})
    ),
}


@pytest.mark.parametrize("name", ANSWERS)
def test_forms_that_only_answers_have(score, name):
    assert score(name, ANSWERS[name]).figures["f1"] == 1


def test_a_word_has_the_label_of_its_first_subword(score):
    records = (j.pieces(later="##", later_label=1) for j in JOKES)
    assert score("a.jsonl", lines(records)).figures["f1"] == 1


def test_a_first_subword_may_be_empty(score):
    record = {"id": "a", "tokens": [*JOKES[0].tokens[:5], "", "##sew", "so", "."]}
    record |= {"prediction": [0] * 5 + [1, 0, 0, 0], "labels": [0] * 6 + [-100, 0, 0]}
    assert score("a.jsonl", lines([record])).figures["precision"] == 1


def test_offsets_may_count_in_the_exported_tokens(cli):
    rows = [("x", "Well, well, sew!", "sew", "test"), ("y", "A pun", "pun", "train")]
    save("gold.csv", table(dict(zip(("id", "text", "pun", "split"), row, strict=True)) for row in rows))
    for start in (12, 14):
        save("a.jsonl", lines([{"id": "x", "prediction": [{"start": start, "end": start + 3}]}]))
        assert json.loads(cli("score", "--corpus", "gold.csv", "a.jsonl", "--json").out)["f1"] == 1


GIVEN = INPUTS / "answers"


@pytest.mark.parametrize(
    "name", ["labels.jsonl", "pieces.jsonl", "bio.tsv", "pipeline.csv", "line-break.csv"]
)
def test_the_sample_answers(cli, name):
    result = cli("score", "--corpus", GIVEN / "gold.csv", GIVEN / name, "--json")
    assert (json.loads(result.out)["f1"], result.err) == (1, "")


@pytest.mark.parametrize(
    ("name", "figures"),
    [("beside-gold.csv", {"predicted": 0, "pun": 1}), ("three-columns.tsv", {"2": 1, "3": 0})],
)
def test_the_sample_answers_beside_their_gold(cli, name, figures):
    command = ("score", "--corpus", GIVEN / "gold.csv", GIVEN / name, "--json")
    refused = cli(*command)
    assert (refused.code, refused.out) == (2, "")
    found = {flags[1]: json.loads(cli(*command, *flags).out)["f1"] for flags in advice(refused.err)}
    assert found == {f"answer={column}": f1 for column, f1 in figures.items()}


@pytest.mark.parametrize("column", ["predicted", "My system", "output"])
@pytest.mark.parametrize("answer", ["", "none", "nonsense", 3, "tailor"])
def test_the_gold_never_scores_in_place_of_a_poor_system(score, column, answer):
    content = table({"id": j.id, "text": j.text, "pun": j.pun, column: answer} for j in JOKES)
    refused = score("a.csv", content)
    assert sorted(flags[1] for flags in advice(refused.err)) == sorted(
        [f"answer={column.lower()}", "answer=pun"]
    )


@pytest.mark.parametrize(
    "content",
    [
        "",
        "id,prediction\n",
        "[]",
        pytest.param("a,sew" + "," * 500, id="too wide"),
        pytest.param(('{"id": "a", "pun": ' + "9" * 5000 + "}\n") * 2, id="huge number"),
        "a,soul\nb,sole\nd,shellfish\n",
        "a,yes\nb,soul\nc,sole\n",
        "Traceback (most recent call last):\n",
    ],
)
def test_what_is_no_answer_file_replaces_no_row(score, content):
    flags = ("--out", "board", "--name", "mine", "--skip-bad-rows")
    assert score("good.csv", "a,sew\nb,stinging\nd,shellfish\n", *flags).code == 0
    refused = score("bad.csv", content, *flags)
    assert (refused.code, refused.out) == (2, "") and "--numbers" not in refused.err
    assert punbench.read("board").scores["f1"].tolist() == [1]


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (table({"id": j.id, "guess": j.pun} for j in JOKES), "guess"),
        (table({"text": j.text, "My guess": j.pun} for j in JOKES), "My guess"),
        (lines({"key": j.id, "pun": j.pun} for j in JOKES), "key"),
    ],
)
def test_advice_to_name_a_column_works(score, content, name):
    ((flag, value),) = advice(score("a", content).err)
    assert score("a", content, flag, value.replace("NAME", name)).figures["f1"] == 1


def test_a_systems_verdicts_beside_the_gold_are_no_answers(score):
    content = table({"id": j.id, "pun": j.pun, "bert": int(j.id > "b")} for j in JOKES)
    assert "both 'pun' and 'bert'" in score("a.csv", content).err
    content = table({"id": j.id, "pun": j.pun, "bert": int(bool(j.pun)), "notes": ""} for j in JOKES)
    assert score("a.csv", content).figures["f1"] == 1


def test_conllevals_columns_are_two_answers(score):
    rows = (zip(j.tokens, j.tags, ["B-PUN", *"O" * 9], strict=False) for j in JOKES)
    content = "\n".join("".join(" ".join(row) + "\n" for row in text) for text in rows)
    offered = advice(score("a.txt", content).err)
    assert [score("a.txt", content, *flags).figures["f1"] for flags in offered] == [0, 1]


def test_ids_of_other_texts_are_refused(score):
    moved = zip("bcda", JOKES, strict=True)
    assert (
        "but its text is that of"
        in score("a.csv", table({"id": k, "text": j.text, "pun": j.pun} for k, j in moved)).err
    )


def test_a_skipped_answer_is_wrong_and_no_abstention(score):
    content = lines({"id": j.id, "prediction": j.labels[: 3 if j.id == "c" else None]} for j in JOKES)
    assert re.search("(?s)line 3: 7 tokens but 3 labels.*--skip-bad-rows", score("a.jsonl", content).err)
    result = score("a.jsonl", content, "--skip-bad-rows")
    assert (result.figures["precision"], result.figures["recall"]) == (
        3 / 4,
        1,
    ) and "1 bad rows" in result.err


def test_stored_answers_hold_no_text(score):
    assert score("mine.jsonl", BOTH["wordpiece.jsonl"], "--out", "board").code == 0
    stored = "".join(path.read_text("utf-8") for path in Path("board").rglob("*.json*"))
    assert '"marked"' in stored and not re.search("sew|tailor|sti##|##nging", stored)


SAMPLES = {
    "token-a-row.csv": (RIGHT, "en"),
    "answers/pieces.jsonl": (RIGHT[:3], "en"),
    "token-spans.json": (["current", "crumble", "", "thyme"], "en"),
    "typed-spans.csv": (["Сыр бор", "", "хлебное", "сети"], "ru"),
    "columns.json": (RIGHT, "en"),
    "turkish.csv": (["Işık", "İnce", "", "PİŞKİN"], "tr"),
    "portuguese.csv": (["sonho", "", "linha", "choque", "", "rede"], "pt"),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_the_sample_corpora(name):
    corpus, warned = loaded(INPUTS / name)
    assert (puns(corpus), corpus.language, warned) == (*SAMPLES[name], "")


def test_turkish_answers_match_in_their_own_case(cli):
    shutil.copy(INPUTS / "turkish.csv", "gold.csv")
    save("a.csv", "1,ışık\n2,ince\n4,pişkin\n")
    assert json.loads(cli("score", "--corpus", "gold.csv", "--folds", 3, "a.csv", "--json").out)["f1"] == 1


WRONG = [j.wrong for j in JOKES]
UNCLEAR = {
    "conlleval.txt": (
        (INPUTS / "gold-then-predicted.txt").read_text("utf-8"),
        [["so", "review", "library", "today"], RIGHT],
    ),
    "two-words.csv": (
        table({"text": j.text, "pun": j.pun, "location": j.wrong} for j in JOKES),
        [RIGHT, WRONG],
    ),
    "annotators.csv": (
        table({"text": j.text, "pun": j.pun, "pun 2": j.wrong} for j in JOKES),
        [RIGHT, WRONG],
    ),
    "span-groups.jsonl": (
        lines({"text": j.text, "spans": {"ann": j.spans(), "bob": j.wrong_spans()}} for j in JOKES),
        [RIGHT, WRONG],
    ),
    "two-forms.jsonl": (
        lines({"text": j.text, "pun": j.wrong, "spans": j.spans()} for j in JOKES),
        [WRONG, RIGHT],
    ),
    "two-tags.csv": (
        table(
            token_rows(lambda j, i: {"id": j.id, "word": j.tokens[i], "tag": j.tags[i], "tag2": int(i == 1)})
        ),
        [RIGHT, WRONG],
    ),
    "unit.jsonl": (
        lines(
            {"text": f"{x} {y} {z} e", "tokens": [x, y, z, "e"], "spans": [[2, 3]]}
            for x, y, z in ("abc", "fgh", "klm")
        ),
        [["b", "g", "l"], ["c", "h", "m"]],
    ),
    "emoji.jsonl": (
        lines(
            {"text": f"🍇{text}", "spans": [[4, 5]]} for text in ("年年有鱼啊", "我们来电了", "他没面子吧")
        ),
        [["鱼", "电", "子"], ["有", "来", "面"]],
    ),
    "kinds.jsonl": (
        lines(
            {"text": j.text, "spans": j.spans(label="idiom" if j.id == "a" else "homophonic")} for j in JOKES
        ),
        [RIGHT],
    ),
    "types.jsonl": (lines({"text": j.text, "spans": j.spans(label=f"Type {j.id}")} for j in JOKES), [RIGHT]),
}


@pytest.mark.parametrize("name", UNCLEAR)
def test_an_unclear_corpus_is_refused_with_advice_that_works(cli, name):
    content, readings = UNCLEAR[name]
    refused = cli("check", save(name, content), "--skip-bad-rows")
    assert refused.code == 2
    assert [puns(loaded(Path(name), value)[0]) for _, value in advice(refused.err)] == readings
    assert cli("check", name, *advice(refused.err)[0], "--out", "fixed.csv").code == 0
    assert puns(loaded(Path("fixed.csv"))[0]) == readings[0]


def test_token_rows_without_a_known_sentence_column(cli):
    save("a.csv", table(token_rows(lambda j, i: {"frase": j.id, "word": j.tokens[i], "tag": j.tags[i]})))
    assert advice(cli("check", "a.csv").err) == [["--columns", "id=NAME,"]]
    assert puns(loaded(Path("a.csv"), "id=frase")[0]) == RIGHT


def test_a_pun_that_is_flagged_but_not_marked_is_a_bad_row(cli):
    save("a.csv", table({"text": j.text, "pun": j.pun, "is_pun": True} for j in JOKES))
    assert "line 4: 'is_pun' says that it has a pun" in cli("check", "a.csv").err


def headlines(broken=()):
    """`last-word` finds the puns of the type Last, and no other."""
    for number in range(60):
        text, kind = f"a{number:02} b{number:02} c{number:02}", ["First", "Last", ""][number % 3]
        start = 99 if number in broken else 8 * (kind == "Last")
        spans = [{"start_index": start, "end_index": start + 3, "kind": kind}] if kind else ""
        yield {"headline": text, "annotations": spans, "desk": "sport" if number % 2 else "news"}


def test_bad_rows_are_left_out_and_counted(cli):
    save("a.csv", table(headlines(broken=(0, 1))))
    save("clean.csv", table(list(headlines())[2:]))
    assert "--skip-bad-rows" in cli("check", "a.csv").err
    assert re.search("Skipped +2 bad rows: line 2, 3", cli("check", "a.csv", "--skip-bad-rows").out)
    assert punbench.load("a.csv", skip_bad_rows=True).folds == punbench.load("clean.csv").folds
    assert cli("run", "--locators", "last-word", "--corpora", "a.csv", "--skip-bad-rows").code == 0
    assert json.loads(Path("reports/latest/gold/a.json").read_bytes())["skipped"] == 2
    stored = "reports/latest/predictions/a/last-word.jsonl"
    assert (
        json.loads(cli("score", "--corpus", "a.csv", stored, "--skip-bad-rows", "--json").out)["skipped"] == 2
    )
    assert not punbench.read("reports/latest").texts.empty
    for command in (["export"], ["train", "--locator", "last-word"]):
        assert cli(*command, "--corpus", "a.csv", "--out", command[0], "--skip-bad-rows").code == 0
    assert cli("audit", "--corpus", "a.csv", "--skip-bad-rows").code == 0
    save("b.csv", table(headlines(broken=range(60))))
    assert cli("check", "b.csv", "--skip-bad-rows").code == 2


def test_a_breakdown_slices_by_a_column_or_a_field_of_the_spans(cli):
    save("a.csv", table(headlines()))
    flags = ("--folds", 3, "--breakdown", "Kind,desk")
    assert cli("run", "--locators", "last-word", "--corpora", "a.csv", *flags).code == 0
    (row,) = json.loads(Path("reports/latest/results.json").read_bytes())["rows"]
    assert {kind: found["f1"]["value"] for kind, found in row["breakdowns"]["kind"].items()} == {
        "First": 0,
        "Last": 1,
    }
    assert list(row["breakdowns"]["desk"]) == ["news", "sport"]
    stored = "reports/latest/predictions/a/last-word.jsonl"
    assert re.search("kind: Last +f1 1.0000", cli("score", "--corpus", "a.csv", stored, *flags).out)
    assert "'desk'" in cli("score", "--corpus", "a.csv", stored, "--breakdown", "dsk").err


def test_a_files_language_is_detected_and_printed(cli):
    shutil.copy(INPUTS / "portuguese.csv", "a.csv")
    assert re.search(r"Language +Portuguese \(pt\), detected", cli("check", "a.csv").out)
    assert "(pt)" in cli("run", "--locators", "rarest-word", "--corpora", "a.csv").out
    stored = "reports/latest/predictions/a/rarest-word.jsonl"
    assert re.search("language +pt", cli("score", "--corpus", "a.csv", stored).out)
    assert "Portuguese" in cli("train", "--locator", "rarest-word", "--corpus", "a.csv", "--out", "model").out
    assert [punbench.load("a.csv", lang=tag).language for tag in (None, "EN", "pt-BR")] == ["pt", "en", "pt"]


def test_a_locator_skips_a_file_in_a_language_that_it_cannot_read(cli):
    texts = ["Der Bäcker hat heute keine Zeit", "Ich verstehe nur Bahnhof", "Das ist nicht mein Bier"]
    save("a.csv", table({"text": text, "pun": text.split()[-1]} for text in texts))
    assert re.search(
        "ranker on a skipped: .*'de'", cli("run", "--locators", "ranker", "--corpora", "a.csv").err
    )
