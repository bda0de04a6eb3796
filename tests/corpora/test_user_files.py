import csv
import io
import json
import re
import unicodedata

import pytest

from corpora import catalog
from corpora.corpus import CorpusError, CorpusWarning
from corpora.files import file
from corpora.limits import MAX_LINE_BYTES, MAX_TOKENS

# (text with its tokens parted by spaces, pun)
JOKES = [
    ("The tired baker , alas , kneaded rest", "kneaded"),
    ("Não perdeu a linha no café", "café"),
    ('" Plain " days pass ; nothing happens', ""),
    ("Our owl gives two hoots", "hoots"),
    ("# glue sellers stick around", "stick around"),
]
EXPECTED = [
    (str(number), tuple(text.split()), gold)
    for number, ((text, _), gold) in enumerate(zip(JOKES, [(6,), (5,), (), (4,), (3, 4)], strict=True), 1)
]


def jsonl(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def table(separator=",", header=("text", "pun"), rows=JOKES):
    out = io.StringIO()
    csv.writer(out, delimiter=separator, lineterminator="\n").writerows([header, *rows])
    return out.getvalue()


def conll(line="{token}\t{label}\n"):
    return "\n".join(
        "".join(
            line.format(number=i + 1, token=token, label="B-PUN" if i in gold else "O")
            for i, token in enumerate(tokens)
        )
        for _, tokens, gold in EXPECTED
    )


def xml(head='<?xml version="1.0" encoding="utf-8"?>\n<!DOCTYPE corpus SYSTEM "puns.dtd">\n'):
    texts = "".join(
        f'<text id="{name}">\n'
        + "".join(f'<word id="{name}_{i}">{token}</word>\n' for i, token in enumerate(tokens))
        + "</text>\n"
        for name, tokens, _ in EXPECTED
    )
    return f'{head}<corpus lang="en">\n{texts}</corpus>\n'


GOLD = "".join(f"{name}\t{name}_{i}\n" for name, _, gold in EXPECTED for i in gold)
CLEAN = {
    "text.jsonl": jsonl({"text": text, "pun": pun} for text, pun in JOKES),
    "tokens.jsonl": jsonl(
        {"tokens": tokens, "labels": [int(i in gold) for i in range(len(tokens))]}
        for _, tokens, gold in EXPECTED
    ),
    "a.csv": table(),
    "a.tsv": table("\t"),
    "a.conll": conll(),
    "a.xml": xml(),
}


@pytest.fixture
def load(tmp_path):
    def write_and_load(name, content, gold=GOLD, **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        if name.endswith(".xml") and gold is not None:
            path.with_suffix(".gold").write_text(gold, encoding=options.get("encoding", "utf-8"))
        return catalog.load(str(path), **options)

    return write_and_load


@pytest.fixture
def refusal(load):
    def message(*arguments, **options):
        with pytest.raises(CorpusError) as caught:
            load(*arguments, **options)
        assert str(caught.value).isprintable()
        return str(caught.value)

    return message


def contents(corpus):
    return [(item.id, item.example.tokens, item.example.gold) for item in corpus.items]


def ids(corpus):
    (fold,) = corpus.folds
    return [[item.id for item in part] for part in (fold.train, fold.dev, fold.test)]


def unlike(number):
    return " ".join(f"{letter}{number}" for letter in "abcdefgh")


SAVED = {
    "as it is": lambda text: text,
    "byte-order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "no last line end": lambda text: text.rstrip("\n"),
    "empty lines": lambda text: text + "\n  \n\n",
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
}


@pytest.mark.parametrize("change", SAVED)
@pytest.mark.parametrize("name", CLEAN)
def test_every_format_however_saved_gives_one_result(load, name, change):
    corpus = load(name, SAVED[change](CLEAN[name]), gold=SAVED[change](GOLD))
    assert contents(corpus) == EXPECTED
    assert corpus.folds == load("clean.csv", table()).folds
    assert (corpus.language, corpus.metric) == ("en", "token")


WRITTEN = {
    "semicolons.csv": table(";"),
    "tabs.csv": table("\t"),
    "bars.csv": table("|"),
    "commas.tsv": table(),
    "capitals.CSV": table(header=("TEXT ", " Pun")),
    "title.csv": 'My "puns, with text\n\nsep=;\n' + table(";"),
    "empty-rows.csv": table(rows=[("", ""), *JOKES[:2], (), *JOKES[2:]]),
    "columns.csv": table(header=("", "pun", "note", "text"), rows=[("7", p, "x", t) for t, p in JOKES]),
    "line-break.csv": table().replace("alas ,", "alas\n,"),
    "unquoted.tsv": "text\tpun\n" + "".join(f"{text}\t{pun}\n" for text, pun in JOKES),
    "capitals.jsonl": jsonl({"Text": text, "PUN": pun or None} for text, pun in JOKES),
    "spaces.conll": conll("{token}  NOUN {label} \n"),
    "numbered.conll": conll("{number}\t{token}\t{label}\n"),
    "comments.conll": "-DOCSTART- -X- O\n\n# my puns\n" + conll(),
}


@pytest.mark.parametrize("name", WRITTEN)
def test_other_ways_to_write_a_file(load, name):
    assert contents(load(name, WRITTEN[name])) == EXPECTED


def test_stray_quotes_in_plain_tsv_swallow_no_rows(load):
    corpus = load("a.tsv", 'pun\ttext\none\t"one opens\ntwo\ttwo between\nthree\tthree closes"\n')
    assert [item.example.gold for item in corpus.items] == [(1,), (0,), (0,)]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
@pytest.mark.parametrize("name", CLEAN)
def test_another_encoding_is_refused_until_it_is_named(load, refusal, name, encoding):
    content = CLEAN[name].encode(encoding)
    assert re.search(f"{name}: .*not UTF-8.*--encoding", refusal(name, content))
    assert contents(load(name, content, encoding=encoding)) == EXPECTED


@pytest.mark.parametrize("encoding", ["klingon", "hex"])
def test_an_unknown_encoding(refusal, encoding):
    assert f"Unknown --encoding '{encoding}'" in refusal("a.csv", table(), encoding=encoding)


@pytest.mark.parametrize(
    ("text", "pun", "marked"),
    [
        ("A little WHINE.", "whine", ["WHINE"]),
        ("A little whine.", " “whine.” ", ["whine"]),
        ("Simply purr-fect", "purr", ["purr-fect"]),
        ("A purr, simply purr-fect", "purr", ["purr"]),
        ("The ewe’s turn", "ewe's", ["ewe’s"]),
        ("The ewe’s turn", "ewe", ["ewe’s"]),
        ("Um pé de meia", "pe\u0301 de", ["pé", "de"]),
        ("Thank 🐑", "🐑", ["🐑"]),
    ],
)
def test_finding_the_pun(load, text, pun, marked):
    example = load("a.csv", table(rows=[(text, pun), *JOKES])).items[0].example
    assert [example.tokens[index] for index in example.gold] == marked


def test_a_word_that_occurs_twice_is_taken_last_with_one_warning(load):
    with pytest.warns(CorpusWarning, match=r"a\.csv, line 7 \(also 8\): .*the last is taken") as caught:
        corpus = load("a.csv", table(rows=[*JOKES, ("Bark at the bark", "bark"), ("so so", "so")]))
    assert corpus.items[5].example.gold == (3,)
    assert len(caught) == 1


ONE = '{"text": "a pun", "pun": "pun"}\n'
BOMB = '<!DOCTYPE corpus [\n<!ENTITY a "ha">\n<!ENTITY b "&a;&a;&a;">]>\n'
REFUSED = {
    "absent.csv": ('Title\n\ntext,pun\n"two\nlines",\nA spun yarn,pun\n', "line 6: the pun 'pun' is not in"),
    "absent.jsonl": (ONE + '{"text": "a", "pun": "\\u001b[2J"}', r"line 2: the pun '\\x1b\[2J' is not in"),
    "repeated.csv": ("id,text,pun\nx,a,a\ny,b,\nx,c,\n", "line 4: the id 'x' is repeated from line 2"),
    "repeated.conll": ("# id = x\na 1\n\n# id = x\nb 0\n", "line 4: the id 'x' is repeated from line 1"),
    "some-ids.csv": ("id,text,pun\nx,a,a\n,b,\n", "line 3: this text has no id"),
    "long-row.csv": ("text,pun\nWell, well,\n", "line 2: the row has 3 fields and the header has 2"),
    "short-row.tsv": ("text\tpun\na\ta\nb\n", "line 3: the row has 1 fields"),
    "quote.csv": ('text,pun\na,a\n"b,\nc,\n', "line 3: a quoted field does not end"),
    "headless.csv": ("a pun,pun\n", "no header with the columns 'text' and 'pun'"),
    "twice.csv": ("text,pun,Pun\na b,a,b\n", "line 2: two columns are named 'pun'"),
    "empty-text.csv": ("text,pun\n ,pun\n", "line 2: the text is empty"),
    "no-puns.csv": ("text,pun\nplain,\n", "no text has a pun"),
    "table.txt": ("Text\tPun\nOwls give two hoots\thoots\n", "end in .tsv"),
    "no-texts.jsonl": ("\n", "no texts"),
    "too-few.jsonl": (ONE * 9, "too few different texts"),
    "broken.jsonl": (ONE + "{'text': 1}", "line 2: not valid JSON"),
    "deep.jsonl": ("[" * 100_000, "line 1: not valid JSON"),
    "array.json": ("[7]", "record 1: not a JSON object"),
    "no-pun.jsonl": ('{"text": "a"}', "line 1: a field is missing"),
    "index.jsonl": ('{"text": "a", "pun": 0}', "line 1: 'pun' holds '0', and not the pun's words"),
    "string.jsonl": ('{"tokens": "ab", "labels": [0, 1]}', "line 1: 1 tokens but 2 labels"),
    "ragged.jsonl": ('{"tokens": ["a"], "labels": [0, 1]}', "line 1: 1 tokens but 2 labels"),
    "label.jsonl": ('{"tokens": ["a"], "labels": [NaN]}', "line 1: 'nan' is not a label"),
    "surrogate.jsonl": ('{"id": "\\ud800", "text": "a", "pun": "a"}', "line 1: half of a"),
    "ragged.conll": ("a O\nb\n", "line 2: expected 2 columns and found 1"),
    "label.conll": ("a O\nb B-PER\n", "line 2: 'B-PER' is not a label"),
    "split.csv": ("text,pun,split\na,a,tset\n", "line 2: unknown split 'tset'"),
    "some-splits.csv": ("text,pun,split\na,a,train\nb,,\n", "line 3: this text has no split"),
    "no-test.csv": ("text,pun,split\na,a,train\n", "no text has the split 'test'"),
    "languages.csv": ("text,pun,language\na,a,en\nb,,pt\n", "line 3: the language changes"),
    "language.csv": ("text,pun,language\na,a,mixed\n", "line 2: 'mixed' is not a language code"),
    "sheet.xlsx": ("", "not Excel that can be read"),
    "sheet.numbers": ("", r"unknown kind of file.*\.csv"),
    "broken.xml": ("<corpus>\n<text id='1'>\n</corpus>", "line 3: not well-formed XML"),
    "no-id.xml": ("<corpus>\n<text/></corpus>", "line 2: <text> has no id"),
    "loose-word.xml": ("<corpus><word id='1'/></corpus>", "line 1: <word> is outside"),
    "word-twice.xml": (xml().replace('"1_1"', '"1_0"'), "line 6: the word id '1_0' is repeated"),
    "entities.xml": (xml(BOMB), "line 2: the file declares an XML entity"),
    "undefined.xml": (xml().replace("é", "&eacute;"), r"line \d+: .*undefined entity"),
    "long-line.jsonl": (ONE + "é" * (MAX_LINE_BYTES // 2 + 1), "line 2: .*limit of 1,000,000 bytes"),
    "long-text.csv": ("text,pun\n" + "a-very-long-word " * (MAX_TOKENS + 1) + ",", "line 2: .*10,000 tokens"),
    "long-text.conll": ("a O\n" * (MAX_TOKENS + 1), "line 1: .*10,000 tokens"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_the_file_and_the_cause(refusal, name):
    content, cause = REFUSED[name]
    assert re.search(f"{name}[,:] .*{cause}", refusal(name, content))


def test_a_text_at_the_limit_is_read(load):
    corpus = load("a.csv", table(rows=[("word " * MAX_TOKENS, ""), *JOKES]))
    assert len(corpus.items[0].example.tokens) == MAX_TOKENS


def test_xml_size_limit(refusal, monkeypatch):
    monkeypatch.setattr(file, "MAX_FILE_BYTES", 100)
    assert "limit of 100 bytes" in refusal("a.xml", xml())


def test_xml_needs_a_gold_file_that_fits(refusal):
    assert "Put a.gold beside it" in refusal("a.xml", xml(), gold=None)
    assert "a.gold, line 2: '2 1' names no word" in refusal("a.xml", xml(), gold="1 1_0\n2 1\n")


def test_xml_with_one_pun_word_in_every_text_is_scored_by_answer(load):
    gold = "".join(f"{name} {name}_0\n" for name, _, _ in EXPECTED)
    assert load("a.xml", xml(), gold=gold).metric == "answer"


def test_language_is_the_argument_then_the_files_own(load):
    content = table(header=("text", "pun", "language"), rows=[(*joke, "pt-BR") for joke in JOKES])
    assert load("a.csv", content).items[0].example.language == "pt"
    assert load("a.csv", content, language="DE").language == "de"
    assert load("a.xml", xml().replace('lang="en"', 'lang="fr"')).language == "fr"


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("my.puns.csv", "my.puns"),
        ("=<b>my puns\x1b (2).csv", "b-my-puns-2"),
        ("Puntuguese.csv", "Puntuguese-file"),
        ("...csv", "corpus"),
    ],
)
def test_the_name_is_a_safe_folder_name(load, file, name):
    assert load(file, table()).name == name


def test_the_seeded_split_keeps_near_duplicates_and_groups_together(load):
    rows = []
    for number in range(50):
        rows += [
            (f"{number}.pun", f"{unlike(number)} pun", "pun", f"g{number}"),
            (f"{number}.twin", f"{unlike(number)} plain", "", ""),
            (f"{number}.kin", unlike(number + 100), "", f"g{number}"),
        ]
    parts = ids(load("a.csv", table(header=("id", "text", "pun", "group"), rows=rows)))
    assert [len(part) for part in parts] == [105, 15, 30]
    assert [len({name.partition(".")[0] for name in part}) for part in parts] == [35, 5, 10]


def test_a_lopsided_split_is_warned_of(load):
    with pytest.warns(CorpusWarning, match="most texts are near-duplicates"):
        load("a.csv", table(rows=JOKES + [JOKES[0]] * 20))


def test_a_given_split_is_kept(load):
    rows = [
        (*joke, split)
        for joke, split in zip(JOKES, ["Test", "train", "validation", "train", "test"], strict=True)
    ]
    assert ids(load("a.csv", table(header=("text", "pun", "split"), rows=rows))) == [
        ["2", "4"],
        ["3"],
        ["1", "5"],
    ]


def test_dev_is_carved_from_train_where_the_split_has_none(load):
    rows = [(unlike(n), f"a{n}", "train" if n < 20 else "test") for n in range(25)]
    train, dev, test = ids(load("a.csv", table(header=("text", "pun", "split"), rows=rows)))
    assert (len(train), len(dev), test) == (18, 2, ["21", "22", "23", "24", "25"])
    with pytest.warns(CorpusWarning, match="none can serve as dev"):
        load("b.csv", table(header=("text", "pun", "split"), rows=rows[19:]))


def test_an_exported_fold_reads_back(load):
    (fold,) = catalog.load("sample-pt").folds
    parts = {"train": fold.train, "dev": fold.dev, "test": fold.test}
    records = (
        {
            "id": item.id,
            "tokens": item.example.tokens,
            "labels": [int(i in item.example.gold) for i in range(len(item.example.tokens))],
            "group": item.example.group,
            "split": split,
            "language": "pt",
        }
        for split, part in parts.items()
        for item in part
    )
    (read,) = load("fold-0.jsonl", jsonl(records)).folds
    for split, part in parts.items():
        assert [(i.id, i.example.text, i.example.gold, i.example.group) for i in getattr(read, split)] == [
            (i.id, i.example.text, i.example.gold, i.example.group) for i in part
        ]
