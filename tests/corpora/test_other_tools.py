"""Files as annotation tools, R and other corpora write them. The samples are model-labelled."""

import csv
import io
import json
import random
import re
import warnings
from pathlib import Path
from typing import NamedTuple

import pytest

from corpora.corpus import CorpusError
from corpora.files import file, fixed
from corpora.files.columns import parse
from corpora.files.load import read_file
from corpora.limits import MAX_LINE_BYTES, MAX_PUNS, MAX_TOKENS

INPUTS = Path(__file__).with_name("inputs")


def loaded(path, columns="", language=None):
    """The corpus, and its warnings as one string."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        corpus = read_file(path, language, chosen=columns).corpus
    return corpus, "\n".join(str(warning.message) for warning in caught)


def puns(corpus):
    return [" ".join(item.example.tokens[i] for i in item.example.gold) for item in corpus.items]


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(content.encode())
        return tmp_path / name

    return save


TWELVE = "wilted shocking seams halibut granite drill buzziness booked sole draining whey space"
SIX = "sonho linha choque ponte rede galho"
GIVEN = {
    **dict.fromkeys(
        [
            "puns.csv",
            "location.tsv",
            "array.json",
            "spans.jsonl",
            "spans-utf16.csv",
            "ner_tags.jsonl",
            "iobes.conll",
        ],
        (TWELVE.split(), "^$"),
    ),
    "hashtag.conll": (["#fun=mc2", *TWELVE.split()], "^$"),
    "ranges.conll": (SIX.split(), "^$"),
    "missing-as-na.csv": ([*SIX.split(), "", ""], "^$"),
    "lemma.csv": ([*TWELVE.split(), "pits", "fired"], r"line 14 \(also 15\): in 2 texts, .*lemma"),
    "zh.csv": (["雨", "鱼", "时 间", "来 电", "面 子", "底"], "line 3: .*the last is taken"),
    "zh-twice.csv": (["鱼", "面", "底", "来 电"], "line 2: .*the last is taken"),
}


@pytest.mark.parametrize("name", GIVEN)
def test_the_sample_files(name):
    corpus, warned = loaded(INPUTS / name)
    assert puns(corpus) == GIVEN[name][0]
    assert re.search(GIVEN[name][1], warned)


def test_chinese_takes_the_last_character_and_names_its_language():
    corpus, _ = loaded(INPUTS / "zh-twice.csv")
    assert (corpus.items[0].example.gold, corpus.language) == ((16,), "zh")


class Joke(NamedTuple):
    id: int
    tokens: list
    gold: range

    @property
    def text(self):
        return " ".join(self.tokens)

    @property
    def pun(self):
        return " ".join(self.tokens[index] for index in self.gold)

    def offsets(self, first, last, codec="utf-32-le"):
        start, end = " ".join([*self.tokens[:first], ""]), " ".join(self.tokens[: last + 1])
        return [len(part.encode(codec)) // len(" ".encode(codec)) for part in (start, end)]

    def spans(self, shape, codec="utf-32-le"):
        return [shape(*self.offsets(self.gold[0], self.gold[-1], codec))] if self.gold else []

    def tags(self, single="B", first="B", last="I"):
        marks = [single] if len(self.gold) == 1 else [first, *"I" * (len(self.gold) - 2), last]
        return [f"{marks[i - self.gold[0]]}-PUN" if i in self.gold else "O" for i in range(len(self.tokens))]


def jokes(seed):
    generator = random.Random(seed)
    made = []
    for number in range(1, 9):
        tokens = [
            f"{stem}{number}" for stem in generator.sample(["é", "ab", "it's", "x-y", "Ω", "na", "o"], 5)
        ]
        start = generator.randrange(3)
        size = generator.randint(number == 1, 3)
        before = generator.choices(["🍇", '"', ",", "#", ";", "=", "[", "1"], k=generator.randrange(3))
        made.append(Joke(number, before + tokens, range(len(before) + start, len(before) + start + size)))
    return made


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def table(records, **options):
    records, out = list(records), io.StringIO()
    writer = csv.DictWriter(
        out, list(dict.fromkeys(name for record in records for name in record)), **options
    )
    writer.writeheader()
    writer.writerows(records)
    return out.getvalue()


def studio_spans(joke):
    return joke.spans(lambda a, b: {"start": a, "end": b, "text": joke.pun, "labels": ["Pun"]}, "utf-16-le")


def studio_task(joke):
    result = [{"value": span, "type": "labels"} for span in studio_spans(joke)]
    result.append({"value": {"choices": ["funny"]}, "type": "choices"})
    annotations = [{"result": [], "was_cancelled": True}, {"result": result}, {"result": result}]
    return {"id": joke.id, "annotations": annotations, "data": {"text": joke.text}, "predictions": []}


def studio_short(joke, write=list):
    label = {"label": write(studio_spans(joke))} if joke.gold else {}
    return {"text": joke.text, "id": joke.id, **label, "annotator": 1, "annotation_id": 100 + joke.id}


def own_tokens(joke):
    return [
        dict(zip(("start", "end"), joke.offsets(i, i), strict=True), id=i) for i in range(len(joke.tokens))
    ]


def objects(joke, start="start", end="end"):
    return joke.spans(lambda a, b: {start: a, end: b, "label": "PUN"})


def triples(joke):
    return joke.spans(lambda a, b: (a, b, "PUN"))


def as_r(text):
    return json.dumps(text, ensure_ascii=False) if text else "NA"


def classes(joke):
    return [["O", "B-PUN", "I-PUN"].index(tag) for tag in joke.tags()]


def conll(made, tags, line="{token}\t{tag}\n", head="# chapter 1\n# newdoc id = 1\n"):
    return "\n".join(
        head
        + "".join(
            line.format(n=n, token=token, tag=tag)
            for n, (token, tag) in enumerate(zip(j.tokens, tags(j), strict=True), 1)
        )
        for j in made
    )


UD = "{n}\t{token}" + "\t_" * 7 + "\t{tag}\n"
FORMS = {
    "array.json": lambda made: json.dumps([{"text": j.text, "location": j.pun} for j in made]),
    "indented.json": lambda made: json.dumps([{"Sentence": j.text, "pun": j.pun} for j in made], indent="\t"),
    "wrapped.json": lambda made: json.dumps({"data": [{"text": j.text, "pun": j.pun} for j in made]}),
    "jq.json": lambda made: "\n".join(json.dumps({"text": j.text, "pun": j.pun}, indent=2) for j in made),
    "doccano.jsonl": lambda made: lines({"id": j.id, "text": j.text, "label": triples(j)} for j in made),
    "doccano-old.jsonl": lambda made: lines({"data": j.text, "labels": triples(j)} for j in made),
    "doccano-relations.jsonl": lambda made: lines(
        {"text": j.text, "entities": objects(j, "start_offset", "end_offset"), "relations": []} for j in made
    ),
    "doccano.csv": lambda made: table({"text": j.text, "label": triples(j)} for j in made),
    "studio.json": lambda made: json.dumps(
        [*map(studio_task, made), {"data": {"text": "new"}, "annotations": []}]
    ),
    "studio-min.json": lambda made: json.dumps(
        [*map(studio_short, made + made), {"text": "new", "id": 0}], indent=2
    ),
    "studio.csv": lambda made: table(
        [*(studio_short(j, json.dumps) for j in made), {"text": "new", "id": 0}]
    ),
    "prodigy.jsonl": lambda made: lines(
        {"text": j.text, "tokens": own_tokens(j), "answer": answer}
        | ({"spans": objects(j)} if j.gold else {})
        for j in made
        for answer in ("accept", "ignore", "reject")
    ),
    "spacy-pairs.json": lambda made: json.dumps([(j.text, {"entities": triples(j)}) for j in made]),
    "spacy-pairs.jsonl": lambda made: lines((j.text, {"entities": triples(j)}) for j in made),
    "spacy-annotator.json": lambda made: json.dumps(
        {"classes": ["PUN"], "annotations": [*((j.text, {"entities": triples(j)}) for j in made), None]}
    ),
    "spacy-docs.jsonl": lambda made: lines(
        {"text": j.text, "ents": [], "spans": {"sc": objects(j)}, "tokens": own_tokens(j)} for j in made
    ),
    "hub.jsonl": lambda made: lines({"tokens": j.tokens, "ner_tags": classes(j)} for j in made),
    "hub-ignored.jsonl": lambda made: lines(
        {"tokens": j.tokens, "labels": [c or -100 for c in classes(j)]} for j in made
    ),
    "hub-spans.jsonl": lambda made: lines(
        {"text": j.text, "spans": {name: [s[name] for s in objects(j)] for name in ("start", "end")}}
        for j in made
    ),
    "pandas.csv": lambda made: table({"tokens": j.tokens, "tags": j.tags()} for j in made),
    "numpy.csv": lambda made: table(
        {"tokens": "[" + "\n ".join(map(repr, j.tokens)) + "]", "ner_tags": str(classes(j)).replace(",", "")}
        for j in made
    ),
    "offsets.csv": lambda made: table(
        {"text": " " + j.text} | (j.spans(lambda a, b: {"start": a + 1.0, "end": b + 1.0}) or [{}])[0]
        for j in made
    ),
    "joker.tsv": lambda made: table(
        ({"ID": j.id, "WORDPLAY": j.text, "LOCATION": j.pun} for j in made), delimiter="\t"
    ),
    "readr.csv": lambda made: table({"text": j.text, "pun": j.pun or "NA", "group": "NA"} for j in made),
    "write-table.tsv": lambda made: (
        '"text"\t"pun"\n' + "".join(f'"{j.id}"\t{as_r(j.text)}\t{as_r(j.pun)}\n' for j in made)
    ),
    "iobes.conll": lambda made: conll(made, lambda j: j.tags("S", "B", "E")),
    "bilou.conll": lambda made: conll(made, lambda j: j.tags("U", "B", "L"), "{token} {tag}\n", "# 1\n"),
    "digits.conll": lambda made: conll(
        made, lambda j: map(min, classes(j), [1] * 9), "{token} X _ {tag}\n", "# v = 1\n"
    ),
    "misc.conllu": lambda made: conll(
        made, lambda j: ["Pun=Yes|N=1" if c else "N=1" for c in classes(j)], UD
    ),
    "ner.conllu": lambda made: conll(made, lambda j: ["_" if t == "O" else f"NER={t}" for t in j.tags()], UD),
}


@pytest.mark.parametrize("name", FORMS)
def test_each_form_reads_back(saved, name):
    for seed in range(4):
        made = jokes(seed)
        corpus, _ = loaded(saved(name, FORMS[name](made)))
        assert [(i.id, i.example.tokens, i.example.gold) for i in corpus.items] == [
            (str(joke.id), tuple(joke.tokens), tuple(joke.gold)) for joke in made
        ]


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".json", ".jsonl", ".conll"])
@pytest.mark.filterwarnings("ignore")
def test_the_fixed_copy_is_the_same_corpus(saved, tmp_path, suffix):
    forms = ["doccano.jsonl", "studio.csv", "prodigy.jsonl", "iobes.conll"]
    twice = 'text,pun,group\n"=so, so",so,a\n"None\nat all",None,b\nNA!,NA,c\n[a] b,a,c\n'
    paths = [saved(name, FORMS[name](jokes(0))) for name in forms]
    for path in [*paths, saved("twice.csv", twice), INPUTS / "zh.csv"]:
        reading, copy = read_file(path), tmp_path / f"{path.stem}-fixed{suffix}"
        fixed.write(reading, copy)
        again, warned = loaded(copy)
        assert (again.items, again.folds, warned) == (reading.corpus.items, reading.corpus.folds, "")


def marked(text, *spans, **more):
    return {"text": text, "label": list(spans), **more}


FILLER = [marked(text, [0, 1], split=split) for text, split in (("x", "dev"), ("y", "test"))]
CHOICES = {
    "cut": (marked("So purr-fect", [3, 7, "PUN"]), "purr-fect", "in 1 text, a span cuts a token"),
    "elision": (marked("Voici l'avocat", [8, 14]), "l'avocat", "cuts a token"),
    "blanks": (marked("a big pun here", [5, 10]), "pun", "^$"),
    "two spans": (marked("a big pun here", [2, 5], [10, 14]), "big here", "^$"),
    "code points": (marked("🍇 a whine here", [4, 9]), "whine", "^$"),
    "UTF-16": (marked("🍇 a whine here", [5, 10]), "whine", "UTF-16"),
    "other label": (marked("Ann can whine", [0, 3, "PER"], [8, 13, "pun"]), "whine", "passed over"),
    "only label": (
        marked("Ann can whine", [8, 13, "Trocadilho"]),
        "whine",
        "'Trocadilho', which is read as PUN",
    ),
    "offsets choose": ({"text": "bark at bark x", "pun": "bark at", "start": 0, "end": 7}, "bark at", "^$"),
    "several words": ({"text": "a b c", "pun": ["a", "c"]}, "a c", "^$"),
    "na": ({"text": "Caiu na rede", "pun": "na"}, "na", "^$"),
    "NA": ({"text": "Caiu na rede", "pun": "NA"}, "", "NA is read as none"),
    "sodium": ({"text": "Any sodium? NA", "pun": "NA"}, "NA", "read as the text's word"),
    "NaN": ({"text": "My nan bakes", "pun": float("nan")}, "", "^$"),
    "nan": ({"text": "My nan bakes", "pun": "nan"}, "nan", "^$"),
    "dash": ({"text": "Plain - quite", "pun": "-"}, "", "^$"),
    "absent": ({"text": "As R omits it"}, "", "field is absent"),
    "Japanese": ({"text": "布団がふっとんだ。", "pun": "ふっとんだ"}, "ふ っ と ん だ", "^$"),
    "cut Chinese": ({"text": "他 很 有 时间 。", "pun": "时间"}, "时间", "^$"),
    "a Chinese word": ({"text": "The sign said 你好", "pun": "你好"}, "你好", "^$"),
    "beside no pun": (
        {"text": "The sign said 你好", "pun": ["", "sign", "said 你好"]},
        "sign said 你好",
        "^$",
    ),
    "part of one": ({"text": "The sign said 你好", "pun": "好"}, "好", "^$"),
}


@pytest.mark.parametrize("name", CHOICES)
def test_what_is_marked_and_what_is_said(saved, name):
    record, pun, warning = CHOICES[name]
    corpus, warned = loaded(saved("a.jsonl", lines([record | {"split": "train"}, *FILLER])))
    assert puns(corpus)[0] == pun
    assert re.search(warning, warned)


def test_offsets_choose_among_occurrences(saved):
    corpus, warned = loaded(saved("a.csv", "text,pun,start,end,split\nso so,so,0,2,test\n"))
    assert (corpus.items[0].example.gold, warned) == ((0,), "")


def test_a_windows_line_end_counts_twice_in_a_cell(saved):
    span = json.dumps([{"start": 5, "end": 8, "text": "pun"}])
    content = table([{"text": "one\r\npun", "label": span, "split": "test"}])
    assert puns(loaded(saved("a.csv", content))[0]) == ["pun"]


def test_in_r_only_a_bare_na_is_missing(saved):
    content = '"text";"pun";"split"\n"VAI NA FRENTE";NA;"test"\n"Caiu na rede";"NA";"test"\n'
    assert puns(loaded(saved("a.csv", content))[0]) == ["", "na"]
    assert puns(loaded(saved("b.csv", "text,pun,split\nna rede,NA,test\no sonho,SONHO,test\n"))[0]) == [
        "na",
        "sonho",
    ]


def test_conllu_keeps_the_words_as_written(saved):
    words = [
        ("1", "Vai", "_"),
        ("1.1", "ele", "_"),
        ("2-3", "na", "_"),
        ("2", "em", "B-PUN"),
        ("3", "a", "_"),
        ("4", "#", "_"),
    ]
    first = "".join(UD.format(n=n, token=token, tag=tag) for n, token, tag in words)
    second = "# split = test\n# pun = vai\n" + first.replace("B-PUN", "SpaceAfter=No")
    corpus, _ = loaded(saved("a.conllu", f"# split = test\n{first}\n{second}"))
    assert [(i.example.tokens, i.example.gold) for i in corpus.items] == [
        (("Vai", "na", "#"), (n,)) for n in (1, 0)
    ]


@pytest.mark.parametrize(
    ("name", "content", "columns"),
    [
        ("a.csv", "Part,Piada,pun,Word\ntest,a whine,1,whine\n", "text=piada, pun=WORD,split=part"),
        ("a.json", '[{"t": "a whine", "at": [[2, 7]], "split": "test"}]', {"text": "t", "pun": "at"}),
        ("a.jsonl", '{"w": ["a", "whine"], "y": [0, 1], "split": "test"}', "text=w,pun=y"),
        ("b.jsonl", '{"w": ["a", "whine"], "y": [0, 1], "split": "test"}', "tokens=w,labels=y"),
        ("a.conll", "# split = test\nO a DET\nB whine NOUN\n", "text=2,pun=1"),
    ],
)
def test_columns_by_any_name(saved, name, content, columns):
    corpus, _ = loaded(saved(name, content), columns)
    assert (corpus.items[0].example.tokens, puns(corpus)) == (("a", "whine"), ["whine"])


@pytest.mark.parametrize("columns", ["text", "txt=a", "text=", "pun=a,pun=b"])
def test_bad_columns(columns):
    with pytest.raises(CorpusError, match="Cannot read --columns"):
        parse(columns)


def task(*results):
    annotations = [{"result": [{"value": {"start": a, "end": b, "labels": ["Pun"]}}]} for a, b in results]
    return json.dumps([{"data": {"text": "a pun"}, "annotations": annotations}])


REFUSED = {
    "names.csv": ("My puns\nNo,Piada,Palavra\n1,a,a\n", "only 'no', 'piada', 'palavra'.*--columns"),
    "names.json": ('[{"piada": "a", "palavra": "a"}]', "record 1: .*'piada', 'palavra'.*--columns"),
    "detection.csv": ("text,label\n1 pun,1\n", "line 2: a field is missing: .* in 'text', 'label'"),
    "cut-cell.csv": ('text,label,annotation_id\na,"[[0, 1]]",1\nb,"[[0, 1",2\n', "line 3: 'label' holds"),
    "typo.jsonl": (
        '{"text": "a", "pun": "a"}\n{"text": "b", "pnu": "b"}',
        "line 2: the field 'pun' is missing",
    ),
    "stale.jsonl": (lines([marked("a pun", tokens=[{"start": 1, "end": 4}])]), "not at their offsets"),
    "comma.json": ('[\n{"text": "a", "pun": "a"},\n]', "line 3: not valid JSON"),
    "shifted.jsonl": (
        lines([marked("a pun here", {"start": 3, "end": 6, "text": "pun"})]),
        "covers 'un ', but .*'pun'",
    ),
    "outside.jsonl": (lines([marked("a pun", [2, 9])]), "from 2 to 9 covers nothing"),
    "negative.jsonl": (lines([marked("a pun", [-3, 5])]), "is not a span"),
    "labels.jsonl": (
        lines([marked("a b", [0, 1, "PER"], [2, 3, "PUNCHLINE"])]),
        "'PER', 'PUNCHLINE', and none is PUN",
    ),
    "classes.jsonl": (lines([{"tokens": ["a", "b"], "ner_tags": [2, 0]}]), "'2' is not a label"),
    "hidden.jsonl": (lines([{"tokens": ["a"], "ner_tags": [-1]}]), "'-1' is not a label"),
    "disagree.json": (task((0, 1), (2, 5)), "record 1: its annotators disagree"),
    "unannotated.json": (task(), "no texts .*annotation is absent"),
    "tag.conll": ("#fun\tB-PER\na\tO\n", "line 1: 'B-PER' is not a label"),
    "node.conllu": (
        UD.format(n=1, token="a", tag="_") + UD.format(n=1.1, token="b", tag="PUN"),
        "line 2: an empty node",
    ),
    "webanno.tsv": ("#FORMAT=WebAnno TSV 3.3\n\n#Text=a\n1-1\t0-1\ta\t_\n", "WebAnno's TSV is not read"),
    "train.spacy": ("", "DocBin is not read"),
    "spacy2.json": ('[{"id": 0, "paragraphs": []}]', "spaCy 2's training JSON"),
    "deep.json": ('[{"text": ' + "[" * 100_000, "too large or too deep"),
    "deep.csv": ("text,label\na," + "[" * 100_000, "line 2: a field is missing"),
    "large.json": (
        json.dumps([{"text": "a" * (MAX_LINE_BYTES + 1), "pun": ""}]),
        "record 1: .*1,000,000 bytes",
    ),
    "long.json": (json.dumps([marked("a " * (MAX_TOKENS + 1))]), "record 1: .*10,000 tokens"),
    "many.json": (json.dumps([marked("a", *[[0, 1]] * (MAX_PUNS + 1))]), "record 1: .*1,000 puns"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refusals(saved, name):
    content, cause = REFUSED[name]
    with pytest.raises(CorpusError, match=f"{name}.*{cause}"):
        loaded(saved(name, content))


def test_a_chosen_column_must_be_there(saved):
    with pytest.raises(CorpusError, match=r"pun as 'word'.*Choose from: 'text', 'pun'"):
        loaded(saved("a.jsonl", '{"text": "a", "pun": "a"}'), "pun=word")


def test_an_array_may_be_longer_than_a_line_but_has_its_own_limit(saved, monkeypatch):
    records = [{"text": f"a{n}", "pun": f"a{n}", "note": "x" * (MAX_LINE_BYTES // 2)} for n in range(3)]
    path = saved("a.json", json.dumps(records))
    assert puns(loaded(path)[0]) == ["a0", "a1", "a2"]
    monkeypatch.setattr(file, "MAX_FILE_BYTES", 1000)
    with pytest.raises(CorpusError, match="limit of 1,000 bytes"):
        loaded(path)


def test_all_bad_rows_are_in_one_message(saved):
    rows = ["1,a,a,train", "1,b,b,train", "2,c,c,tset", "3,ragged", *(f"x{n},a,b{n},test" for n in range(9))]
    with pytest.raises(CorpusError, match="12 bad rows, of which these are the first 10") as caught:
        loaded(saved("a.csv", "\n".join(["id,text,pun,split", *rows])))
    assert re.findall(r"line (\d+):", str(caught.value)) == [str(line) for line in range(3, 13)]
    assert re.search("is repeated.*unknown split.*has 2 fields.*'b0' is not in its text", str(caught.value))


def test_labels_the_wrong_way_round_are_refused_unless_confirmed(saved):
    records = ({"tokens": [f"{c}{n}" for c in "abcde"], "ner_tags": [1, 1, 1, 1, 0]} for n in range(10))
    path = saved("a.jsonl", lines(records))
    with pytest.raises(CorpusError, match=r"most tokens are marked.*--columns pun=ner_tags"):
        loaded(path)
    assert puns(loaded(path, "pun=ner_tags")[0])[0] == "a0 b0 c0 d0"
