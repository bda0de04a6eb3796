"""A file is read one way, or refused. A lost cell is never "no pun". The texts are model-labelled."""

# ruff: noqa: F811

import ast
import io
import json
import os
import re
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from bench.scoring.answers import read_answers
from corpora.corpus import CorpusError, CorpusWarning
from corpora.documents.table import read_column
from corpora.files import file, formats
from corpora.files.load import read_file
from tests.corpora.test_one_reader import FRAME, JOKES, RIGHT, advice, save, score  # noqa: F401
from tests.corpora.test_other_tools import INPUTS, lines, loaded, puns, table

GIVEN = INPUTS / "misread"
SIX = ["kneaded", "", "interest", "thyme", "", "pier"]
ROWS = [[j.text, j.pun] for j in JOKES]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def refusal(path, columns=""):
    with pytest.raises(CorpusError) as caught:
        loaded(Path(path), columns)
    return str(caught.value)


def bad_rows(path, columns=""):
    return [int(number) for number in re.findall(r"(?:line|row|record) (\d+):", refusal(path, columns))]


def ids(path):
    return [item.id for item in loaded(Path(path))[0].items]


def book(rows, *merged):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append([cell or None for cell in row])
    for cells in merged:
        workbook.active.merge_cells(cells)
    workbook.save("a.xlsx")
    return Path("a.xlsx")


def scanned(content, name="standard input", **options):
    found = read_column(Path(name), content, **options)
    return [" ".join(line.text for line in paragraph.lines) for paragraph in found]


def test_the_formats_import_nothing_that_knows_of_puns():
    allowed = ("corpora.files.file", "corpora.files.records", "corpora.files.formats")
    for path in Path(formats.__file__).parent.glob("*.py"):
        nodes = ast.walk(ast.parse(path.read_text("utf-8")))
        modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
        assert all(name.startswith(allowed) for name in modules if name.startswith("corpora.files")), path


@pytest.mark.parametrize(
    ("name", "columns", "right"),
    [
        ("with-offsets.conll", "", ["thyme", "suited", "grind", "point", "sole", "fruitless"]),
        ("merged-pun-cells.xlsx", "", ["interest", "interest", "", "thyme", "pier"]),
        (
            "two-row-header.xlsx",
            "text=sentence,pun=pun_word",
            ["sole", "", "fruitless", "steaks", "", "rose"],
        ),
        ("two-row-header.xlsx", "", ["sole", "", "fruitless", "steaks", "", "rose"]),
        ("merged-title.xlsx", "", SIX),
        ("classlabel-sorted.parquet", "", SIX),
        ("with-images.parquet", "", ["whine", "interest", "kneaded", ""]),
        ("own-tag.conll", "types=PUNCHLINE", SIX),
        ("keyed-by-id.json", "", SIX),
        ("no-pun-but-a-word.csv", "has_pun=none", ["draining", "opens", "rose", "stops", "stinging"]),
    ],
)
def test_the_sample_corpora(name, columns, right):
    corpus, warned = loaded(GIVEN / name, columns)
    assert (puns(corpus), warned) == (right, "")


@pytest.mark.parametrize(
    ("name", "rows"), [("no-pun-but-a-word.csv", [3, 5]), ("formula-and-error.xlsx", [3, 4])]
)
def test_the_samples_with_bad_rows(name, rows):
    assert bad_rows(GIVEN / name) == rows


# Whether a text has a pun


@pytest.mark.parametrize(
    ("name", "yes", "no"),
    [("has pun", "Yes", "No"), ("label", 1, 0), ("Pun?", "y", "n"), ("kind", "homographic", "non-pun")],
)
def test_a_row_that_says_no_pun_and_marks_one_is_bad(name, yes, no):
    rows = [{"text": j.text, "pun": j.pun, name: yes if j.pun else no} for j in JOKES]
    assert puns(loaded(save("a.csv", table(rows)))[0]) == RIGHT
    rows[0][name] = "NA"
    rows[2]["pun"] = "stops"
    assert bad_rows(save("a.csv", table(rows)), "pun=pun") == [4]


def test_a_verdict_that_is_neither_does_not_pass_for_no():
    rows = [{"text": j.text, "pun": j.pun, "is_pun": "maybe"} for j in JOKES]
    assert bad_rows(save("a.csv", table(rows))) == [4]


def test_a_denied_answer_is_refused_with_both_readings(cli):
    command = ("score", "--corpus", INPUTS / "answers/gold.csv", GIVEN / "denied-answers.csv", "--json")
    offered = advice(cli(*command).err)
    assert [json.loads(cli(*command, *flags).out)["f1"] for flags in offered] == [1, 0.8]


def test_a_verdict_that_agrees_with_the_answers_is_no_obstacle(score):
    content = table({"id": j.id, "has_pun": bool(j.pun), "prediction": j.pun} for j in JOKES)
    assert score("a.csv", content).figures["f1"] == 1


# Cells


@pytest.mark.parametrize("lost", ["#REF!", "#VALUE!", "=A1"])
@pytest.mark.parametrize("column", range(4))
def test_an_unreadable_cell_spoils_its_row_only_if_it_is_needed(lost, column):
    rows = [["text", "pun", "id", "note"], *([j.text, j.pun, j.id, "x"] for j in JOKES)]
    rows[2][column] = lost
    paths = [book(rows)]
    if lost != "=A1":
        paths.append(save("a.csv", "".join(",".join(row) + "\n" for row in rows)))
    for path in paths:
        if column == 3:
            assert puns(loaded(path)[0]) == RIGHT
        else:
            assert bad_rows(path) == [3]


def test_a_formula_gives_its_stored_value_and_a_typed_na_is_no_pun():
    path = book([["text", "pun"], [JOKES[0].text, "=1"], [JOKES[1].text, "=2"], [JOKES[2].text, "#N/A"]])
    with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as before, zipfile.ZipFile(path, "w") as after:
        for name in before.namelist():
            content = before.read(name)
            for formula, value in ((b"1", b"sew"), (b"2", b"")):
                content = re.sub(
                    rb"><f>%s</f>.*?</c>" % formula, b' t="str"><f>0</f><v>%s</v></c>' % value, content
                )
            after.writestr(name, content)
    assert puns(loaded(path)[0]) == ["sew", "", ""]


def test_a_lost_column_is_not_passed_over_for_another():
    path = book([["text", "pun", "pun_2"], *([j.text, "=C2", j.wrong] for j in JOKES)])
    assert bad_rows(path) == [2, 3, 4, 5]


def test_half_a_span_is_a_bad_row():
    rows = [{"text": j.text} | (j.spans() or [{"end": 3}])[0] for j in JOKES]
    assert bad_rows(save("a.csv", table(rows))) == [4]


def test_merged_cells_that_are_no_shared_value_are_bad_rows():
    assert "A3:B3" in refusal(book([["text", "pun"], ROWS[0], ["Chapter two", ""], *ROWS[1:]], "A3:B3"))
    assert bad_rows(book([["text", "pun"], ROWS[0], ["", "so"], *ROWS[1:]], "A2:A3")) == [3]


def test_a_row_that_is_merged_whole_counts_once():
    path = book([["text", "pun"], ["", ""], ROWS[0], ["", ""], *ROWS[1:]], "A1:A2", "B1:B2", "A3:A4", "B3:B4")
    assert puns(loaded(path)[0]) == RIGHT


@pytest.mark.parametrize(
    "top",
    [
        "Data,,Annotation\nid,text,pun\n",
        "id,text,Labels\n,,pun\n",
        "id,text,pun\nid,text,pun\n",
        "Joke\n\nid,text,pun\n",
    ],
)
def test_a_heading_is_not_the_header(top):
    content = top + "".join(f"{j.id},{j.text},{j.pun}\n" for j in JOKES)
    assert scanned(content.encode()) == [j.text for j in JOKES]
    if "Labels" not in top:
        assert (puns(loaded(save("a.csv", content))[0]), ids("a.csv")) == (RIGHT, list("abcd"))


def test_a_first_row_is_not_taken_for_a_header():
    content = b",kind,headline\n0,joke,Owls give hoots\n1,news,Trains leave\n"
    assert scanned(content) == ["Owls give hoots", "Trains leave"]


def test_a_table_without_a_header_is_read_by_its_numbers():
    path = save("a.csv", "".join(f"{j.text};{j.pun}\n" for j in JOKES))
    assert puns(loaded(path, "text=1,pun=2")[0]) == RIGHT


def test_scan_reads_a_workbook_from_a_pipe_and_decodes_its_line_ends():
    path = book([["text"], ["Owls give_x000D_\nhoots"], ["Trains leave"]])
    assert scanned(path.read_bytes()) == ["Owls give hoots", "Trains leave"]


def test_scan_repeats_no_merged_text_and_counts_what_is_lost():
    path = book(
        [["text", "n"], ["Owls hoot", "a"], ["", "b"], ["#REF!", "c"], ["Trains leave", "d"]], "A2:A3"
    )
    with pytest.warns(CorpusWarning, match="A4 holds the error"):
        assert scanned(path.read_bytes()) == ["Owls hoot", "Trains leave"]


# CoNLL


def conll(line, tag="B-PUN"):
    def of(joke, index, token):
        start = len(" ".join([*joke.tokens[:index], ""]))
        label = tag if joke.labels[index] else "O"
        return line.format(id=joke.id, n=index + 1, a=start, b=start + len(token), token=token, tag=label)

    return "\n".join("".join(of(j, *pair) + "\n" for pair in enumerate(j.tokens)) for j in JOKES)


@pytest.mark.parametrize(
    "line",
    [
        "{a}\t{b}\t{token}\t{tag}",
        "{a}-{b} {token} {tag}",
        "{token} {a} {b} {tag}",
        "{n}\t{a}:{b}\t{token}\t{tag}",
        "doc_{id} {n} {token} NN {tag}",
        "{id}_{n}\t{token}\t{tag}",
        "start={a}|end={b}\t{token}\t{tag}",
        "{n}\t{a}\t{b}\t{token}\t_\t_\t_\t_\t_\t{tag}",
    ],
)
def test_numbers_offsets_and_ids_are_not_the_tokens(line):
    corpus, _ = loaded(save("a.conll", conll(line)))
    assert (puns(corpus), [list(item.example.tokens) for item in corpus.items]) == (
        RIGHT,
        [j.tokens for j in JOKES],
    )


def test_offsets_alone_are_no_text():
    assert "no column before the last holds words" in refusal(save("a.conll", conll("{a}-{b} {tag}")))


def test_comments_say_which_column_is_the_text_and_whether_it_has_a_pun():
    texts = re.sub(r"noun(?= [a-m])", "verb", conll("noun {token} {tag}")).split("\n\n")
    content = "\n\n".join(f"# text = {j.text}\n{text}" for j, text in zip(JOKES, texts, strict=True))
    assert puns(loaded(save("a.conll", content))[0]) == RIGHT
    assert bad_rows(save("a.conll", f"# pun = no\n{content}")) == [1]


def test_tags_before_the_tokens_are_refused_with_both_readings():
    content = re.sub(r"NN(?= [a-m])", "VB", conll("NN {token} {tag}"))
    offered = [value for _, value in advice(refusal(save("a.conll", content)))]
    assert offered == ["text=1", "text=2"]
    assert puns(loaded(Path("a.conll"), "text=2")[0]) == RIGHT


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.conll", conll("{token}\t{tag}", "B-JOKE")),
        (
            "a.jsonl",
            lines({"tokens": j.tokens, "tags": ["JOKE" if x else "O" for x in j.labels]} for j in JOKES),
        ),
    ],
)
def test_the_advice_on_an_unknown_label_works(name, content):
    ((_, value),) = advice(refusal(save(name, content)))
    assert puns(loaded(Path(name), value)[0]) == RIGHT


def test_a_label_that_the_types_leave_out_is_told():
    path = save("a.conll", conll("{token}\t{tag}", "JOKE").replace("JOKE", "JOEK", 1))
    assert "'JOEK' is not among the types" in loaded(path, "types=joke")[1]


def test_the_advice_on_swapped_classes_sets_them_right():
    path = save("a.jsonl", lines({"tokens": j.tokens, "ner_tags": [1 - x for x in j.labels]} for j in JOKES))
    assert puns(loaded(path, advice(refusal(path))[0][1])[0]) == RIGHT


# What a file states


def test_a_parquet_index_gives_the_ids_and_the_split():
    corpus, _ = loaded(GIVEN / "split-in-index.parquet")
    (fold,) = corpus.folds
    assert [[item.id for item in part] for part in (fold.train, fold.dev, fold.test)] == [
        ["a", "b"],
        ["c"],
        ["d"],
    ]


@pytest.mark.parametrize(
    ("index", "right"),
    [
        (pd.RangeIndex(5, 9, name="id"), "5678"),
        (pd.Index(list("wxyz")), "wxyz"),
        (pd.Index([9, 3, 7, 5], name="joke_no"), "9375"),
        (pd.Index([9, 3, 7, 5]), "1234"),
    ],
)
def test_an_index_is_the_ids_unless_it_is_pandas_own(index, right):
    FRAME.drop(columns="id").set_axis(index).to_parquet("a.parquet")
    assert ids("a.parquet") == list(right)


@pytest.mark.parametrize("wrap", [lambda x: [x], lambda x: {"_type": "List", "feature": x}])
def test_the_names_of_classes_count_in_any_column(wrap):
    def classes(*names):
        return {"_type": "ClassLabel", "names": names}

    features = {"tags": wrap(classes("PUN", "O")), "split": classes("test", "train", "dev")}
    data = {"tokens": [j.tokens for j in JOKES], "tags": [[1 - x for x in j.labels] for j in JOKES]}
    data |= {"split": [1, 2, 0, 0], "sound": [b"\xff"] * 4}
    stated = {"huggingface": json.dumps({"info": {"features": features}})}
    pq.write_table(pa.table(data, metadata=stated), "a.parquet")
    corpus, _ = loaded(Path("a.parquet"))
    assert (puns(corpus), [item.id for item in corpus.test_items()]) == (RIGHT, ["3", "4"])


def test_the_keys_of_an_object_are_the_ids(cli):
    done = cli("score", "--corpus", GIVEN / "keyed-by-id.json", GIVEN / "keyed-by-id-answers.csv", "--json")
    assert json.loads(done.out)["f1"] == 1
    keyed = {j.id: {"text": j.text, "pun": j.pun} for j in JOKES}
    assert ids(save("a.json", json.dumps({"data": keyed}))) == list("abcd")
    for orient in ("columns", "index", "split"):
        assert ids(save("a.json", FRAME.set_index("id").to_json(orient=orient))) == list("abcd")
        assert ids(save("a.json", FRAME.drop(columns="id").to_json(orient=orient))) == list("1234")
    assert "the key 'a' is repeated" in refusal(save("a.json", json.dumps(keyed).replace('"b"', '"a"')))


def test_a_key_without_a_record_is_a_bad_row():
    keyed = {j.id: {"text": j.text, "pun": j.pun} for j in JOKES} | {"b": None}
    assert bad_rows(save("a.json", json.dumps(keyed))) == [2]


def test_joined_files_may_name_their_texts_differently():
    rows = ({"text" if j.id < "c" else "sentence": j.text, "pun": j.pun} for j in JOKES)
    assert puns(loaded(save("a.jsonl", lines(rows)))[0]) == RIGHT


def test_lists_of_unequal_length_are_not_filled_with_no_pun():
    content = json.dumps({"text": [j.text for j in JOKES], "pun": RIGHT[:2]})
    assert "differ in length" in refusal(save("a.json", content))


@pytest.mark.parametrize(("given", "right"), [("0.0 1.0 2.0 10.0", "0 1 2 10"), ("1.0 1.1 2.0 2.1",) * 2])
def test_ids_that_a_spreadsheet_saved_with_a_fraction(given, right):
    rows = ({"id": name, "text": j.text, "pun": j.pun} for name, j in zip(given.split(), JOKES, strict=True))
    assert ids(save("a.csv", table(rows))) == right.split()


# Two readings


def test_offsets_that_fit_two_texts_are_refused_with_both_readings(cli):
    command = ("score", "--corpus", GIVEN / "quoted-gold.csv", GIVEN / "two-readings.csv", "--json")
    refused = cli(*command)
    assert "'par' or 'hit'" in refused.err
    assert [json.loads(cli(*command, *flags).out)["f1"] for flags in advice(refused.err)] == [0, 1]


def test_two_columns_that_mark_two_places_of_one_word_differ():
    rows = ({"tokens": [word, "and", word], "labels": [1, 0, 0], "tags": [0, 0, 1]} for word in "xyz")
    assert "both 'labels' and 'tags'" in refusal(save("a.jsonl", lines(rows)))


def test_a_column_that_reads_less_cleanly_is_still_a_rival():
    def cut(joke):
        return [{"start": span["start"], "end": span["end"] - 1} for span in joke.wrong_spans()]

    rows = ({"text": j.text, "pun": j.pun, "spans": cut(j)} for j in JOKES)
    assert "both 'pun' and 'spans'" in refusal(save("a.jsonl", lines(rows)))


def test_named_entities_are_no_rival():
    rows = ({"text": j.text, "ents": j.wrong_spans(label="PER"), "spans": j.spans()} for j in JOKES)
    assert puns(loaded(save("a.jsonl", lines(rows)))[0]) == RIGHT


# Yes or no


@pytest.fixture
def answers():
    save("gold.csv", table({"id": j.id, "text": j.text, "pun": j.pun, "split": "test"} for j in JOKES))
    corpus = read_file(Path("gold.csv")).corpus

    def read(content, numbers="", skip=False):
        return list(read_answers(save("answers", content), corpus, numbers, None, skip).values())

    return read


SAID = [True, False, False, True]


def said(line, yes, no, header=""):
    return header + "".join(
        line.format(j.id, yes if x else no) + "\n" for j, x in zip(JOKES, SAID, strict=True)
    )


@pytest.mark.parametrize(
    "content",
    [
        said("{} {}", 1, 0),
        said("{}\t{}", "Yes", "No"),
        said("{},{}", "pun", "no pun", "id,prediction\n"),
        said("{},{},0.9", "TRUE", "FALSE", "id,has_pun,confidence\n"),
        said("{},1,{}", 1, 0, "id,label,pred\n"),
        said('{{"id": "{}", "label": {}}}', "true", "false"),
        json.dumps(dict(zip("abcd", SAID, strict=True))),
    ],
)
def test_yes_or_no_answers(answers, content):
    assert [(found.has_pun, list(found.marked)) for found in answers(content)] == [(x, []) for x in SAID]


@pytest.mark.parametrize(
    "content",
    [said("{} {}", 1, 1), said("{},{}", 1, 0, "id,word\n"), said('{{"id": "{}", "answer": {}}}', 1, 0)],
)
def test_zero_and_one_that_could_count_words_need_the_flag(answers, content):
    with pytest.raises(CorpusError, match=r"--numbers yes-no.*--numbers 0"):
        answers(content)
    assert answers(content, "yes-no")[0].has_pun is True
    assert (answers(content, "0")[0].marked, answers(content, "0")[0].has_pun) == ([1], None)


def test_an_answer_that_is_neither_is_a_bad_row_and_wrong(answers):
    content = "a,yes\nb,yes\nc,unsure\nd,yes\n"
    with pytest.raises(CorpusError, match=r"line 3: .*Write yes or no"):
        answers(content)
    with pytest.warns(CorpusWarning):
        assert answers(content, skip=True)[2].has_pun is True


def test_no_pun_among_words_is_no_verdict(answers):
    found = answers("a,sew\nb,no pun\nc,no pun\nd,no pun\n")
    assert [(x.marked, x.has_pun) for x in found[:2]] == [([5], None), ([], None)]


def test_the_gold_verdicts_never_score_beside_a_systems(answers):
    content = table({"id": j.id, "label": int(bool(j.pun)), "bert": 1} for j in JOKES)
    with pytest.raises(CorpusError, match="both 'label' and 'bert'"):
        answers(content)


# Limits


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.conll"])
@pytest.mark.parametrize(("limit", "unit"), [("MAX_FILE_BYTES", "bytes"), ("MAX_ROWS", "rows")])
def test_every_format_has_a_limit_on_its_size(monkeypatch, name, limit, unit):
    monkeypatch.setattr(file, limit, 100)
    assert f"limit of 100 {unit}" in refusal(save(name, "{}\n" * 101))


def test_a_far_cell_is_refused_before_room_is_made_for_it():
    workbook = openpyxl.Workbook()
    workbook.active["XFD5000"] = "x"
    workbook.save("a.xlsx")
    assert "limit of 20,000,000 cells" in refusal("a.xlsx")


def test_a_pipe_is_read_no_further_than_the_limit(monkeypatch):
    monkeypatch.setattr(file, "MAX_FILE_BYTES", 100)
    reading, writing = os.pipe()
    with os.fdopen(reading) as stdin, os.fdopen(writing, "wb", buffering=0) as never_ending:
        monkeypatch.setattr("sys.stdin", stdin)
        never_ending.write(b"a,sew\n" * 20)
        with pytest.raises(CorpusError, match="limit of 100 bytes"):
            file.read_bytes(Path("-"))
