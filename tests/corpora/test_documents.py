"""What `scan` reads in each kind of file. The texts are model-written."""

import json
import tracemalloc
from pathlib import Path

import pandas as pd
import pytest

from corpora.corpus import CorpusError, CorpusWarning
from corpora.documents.passages import passages, passages_of
from corpora.documents.reading import read_document, read_text

SAMPLES = Path(__file__).with_name("inputs") / "documents"
WHINE = "The crushed grape let out a little whine."
RIGHT = {
    "episode.srt": [
        (7, WHINE),
        (12, "I used to be a banker, but I lost interest."),
        (20, "Is the car outside? It is parked by the gate."),
    ],
    "headlines.csv": [
        (2, "Council Approves New Bus Timetable"),
        (3, "Tired Baker Says He Kneads A Holiday"),
        (4, "CRUSHED GRAPE LETS OUT A LITTLE WHINE"),
        (6, "Shop Opens Second Branch In May"),
    ],
    "story.md": [
        (1, "The market"),
        (3, "Mr. Hale opened the stall at six, as he did on every working day."),
        (4, WHINE),
        (5, "Nobody else had come yet."),
        (11, '"I used to be a banker, but I lost interest," he told the first customer.'),
        (12, "She paid and went home."),
    ],
}


def numbered(path, **options):
    return [(one.origin(0).number, one.text) for one in passages(read_document(path, **options), "en")]


def texts(document, language="en"):
    return [passage.text for passage in passages_of(document, language)]


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


@pytest.mark.parametrize("name", RIGHT)
@pytest.mark.parametrize(
    ("ending", "saved_as", "encoding"),
    [("\n", "utf-8", ""), ("\r\n", "utf-8-sig", "utf-8"), (" \r", "utf-16", ""), ("\n", "utf-32", "utf-32")],
)
def test_the_samples_as_editors_save_them(saved, name, ending, saved_as, encoding):
    content = (SAMPLES / name).read_text("utf-8").replace("\n", ending).encode(saved_as)
    assert numbered(saved(name.upper(), content), column="Headline", encoding=encoding) == RIGHT[name]


@pytest.mark.parametrize("saved_as", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize(
    "text", ["O café não é bom.", "— Olá! “Até já”…", "It’s a little whine.", "CONTRAÇÃO DE ACANHAS"]
)
def test_the_usual_encodings_need_no_flag(saved, text, saved_as):
    assert " ".join(one for _, one in numbered(saved("a.txt", text.encode(saved_as)))) == text


def test_valid_utf_8_with_a_rare_sign_is_not_taken_for_cp1252(saved):
    text = "The shop█ is shut."
    assert numbered(saved("a.txt", text.encode())) == [(1, text)]


def test_a_stray_zero_and_a_terminals_colours_are_no_part_of_the_text(saved):
    assert numbered(saved("a.txt", WHINE.replace("grape", "\x1b[32mgrape\x1b[0m\0"))) == [(1, WHINE)]


def test_a_named_encoding_is_obeyed(saved):
    path = saved("a.txt", "Привет.".encode("cp1251"))
    assert numbered(path, encoding="cp1251") == [(1, "Привет.")]
    with pytest.raises(CorpusError, match="not UTF-8"):
        read_document(path, encoding="utf-8")


@pytest.mark.parametrize("name", ["episode.srt", "story.md"])
def test_a_string_is_read_as_its_file_is(name):
    text = "\ufeff" + (SAMPLES / name).read_text("utf-8").replace("\n", "\r\n")
    assert read_text(text) == read_document(SAMPLES / name)


def test_a_gutenberg_book_is_unwrapped_without_its_licence(saved):
    book = """The Project Gutenberg eBook of Grapes
*** START OF THE PROJECT GUTENBERG EBOOK GRAPES ***

CHAPTER I

The Market
It was at 5 p.m. on a Monday that Dr. J. R. Smith, who was very well-
read, came down to the market in the rain and lost _all_ of his inter-
est in it. "Go home." He did not.

"Why did you leave the bank?" she asked.

"I lost interest."

"Who?"

CHAPTER II

*** END OF THE PROJECT GUTENBERG EBOOK GRAPES ***
Updated editions will replace the previous one.
"""
    assert numbered(saved("book.txt", book)) == [
        (4, "CHAPTER I"),
        (6, "The Market"),
        (
            7,
            "It was at 5 p.m. on a Monday that Dr. J. R. Smith, who was very well-read, "
            "came down to the market in the rain and lost all of his interest in it.",
        ),
        (9, '"Go home."'),
        (9, "He did not."),
        (11, '"Why did you leave the bank?" she asked. "I lost interest."'),
        (15, '"Who?"'),
        (17, "CHAPTER II"),
    ]


def test_a_wrapped_line_may_start_with_a_capital():
    assert texts("I told it all to\nMr. Hale and he said that the grape that\nI saw let out a whine.") == [
        "I told it all to Mr. Hale and he said that the grape that I saw let out a whine."
    ]


@pytest.mark.parametrize(
    "lines",
    [
        ["Council Approves Bus Timetable", "Is This The End?", "Baker Kneads A Holiday", "Shop Opens"],
        ["i lost interest", "the grape let out a whine", "he kneads a holiday"],
        ["Time flies like an arrow. Fruit flies like a banana.", "Who has no eyes? A fsh", WHINE],
    ],
)
def test_a_list_of_one_text_a_line_is_not_joined(lines):
    assert texts("\n".join(lines)) == lines


@pytest.mark.parametrize(
    ("document", "language"),
    [
        ("Q: What do you call a fake noodle?\nA: An impasta.", "en"),
        ("What do you call a bear with no teeth?\nA gummy bear", "en"),
        ("Why did he quit?\n\nHe lost interest.", "en"),
        ("— Qual inseto está gordo? — perguntou ele.\n\n— O obesouro.", "pt"),
    ],
)
def test_a_short_question_stays_with_its_answer(document, language):
    assert texts(document, language) == [" ".join(document.split())]


def test_a_long_question_stands_alone():
    question = f"Why is it {'so very ' * 20}late?"
    assert texts(f"{question} He slept.") == [question, "He slept."]


def test_a_text_without_stops_or_spaces_is_cut_and_loses_nothing():
    for document in ("word " * 3_000, "a" * 5_000):
        cut = texts(document)
        assert max(map(len, cut)) <= 1_000
        assert "".join(cut).replace(" ", "") == document.replace(" ", "")


def test_markdown_gives_its_prose_alone(saved):
    page = """---
title: A little whine
---

Some *stressed* and **bold** words `with
code` stand by a [long
link](http://example.org "title") ![picture](a.png) today.[^1]

> [!NOTE]
> The crushed grape let out
> a little whine.

- [x] Fish &amp; chips
- Tea

| joke |
| --- |
| The baker kneads dough |

    indented code

<!-- a comment
of two lines -->
<div align="center">
  <b>Text in HTML</b> is read.<script>code()</script>
</div>

~~~python
print("no")
~~~
"""
    path = saved("page.md", page)
    assert numbered(path) == [
        (5, "Some stressed and bold words stand by a long link today."),
        (10, WHINE),
        (13, "Fish & chips"),
        (14, "Tea"),
        (16, "joke"),
        (18, "The baker kneads dough"),
        (25, "Text in HTML is read."),
    ]
    first = next(passages(read_document(path), "en"))
    assert [first.origin(first.text.index(word)).number for word in ("words", "stand", "today")] == [5, 6, 7]


def timed(path):
    return [(one.origin(0).time, one.text) for one in passages(read_document(path), "en")]


def test_srt_gives_what_is_said(saved):
    cues = """1
00:00:01,000 --> 00:00:03,500 X1:0 X2:5 Y1:3 Y2:4
{\\an8}<font color="#ff0">- Go away</font>
<b>- He lost interest.</b>

2
00:00:04,000 --> 00:00:05,000
JOHN: (sighs) I was going to...

3
00:00:05,000 --> 00:00:06,000
...tell you.

4
00:00:07,000 --> 00:00:08,000

5
00:00:08,000 --> 00:00:09,000
♪ Who is there? ♪

6
01:00:30,000 --> 01:00:31,000
It is late.
"""
    assert timed(saved("a.srt", cues)) == [
        ("00:00:01", "Go away"),
        ("00:00:01", "He lost interest."),
        ("00:00:04", "I was going to... tell you."),
        ("00:00:08", "Who is there?"),
        ("01:00:30", "It is late."),
    ]


def test_webvtt_gives_what_is_said_once(saved):
    cues = """WEBVTT
Kind: captions

STYLE
::cue { color: red }

intro
00:04.000 --> 00:06.000 align:start position:10%
<v Ann>The crushed grape</v>

NOTE This is not said.

00:06.000 --> 00:08.000
The crushed grape
<c.yellow>let out</c> a little <00:07.000>whine.

00:09.000 --> 00:10.000
<v.loud Bob>Fish &amp; chips.
"""
    assert timed(saved("a.vtt", cues)) == [("00:00:04", WHINE), ("00:00:09", "Fish & chips.")]


@pytest.mark.parametrize(
    ("name", "write", "line"),
    [
        ("a.csv", lambda frame, path: frame.to_csv(path, sep=";", index=False), 2),
        ("a.tsv", lambda frame, path: frame.to_csv(path, sep="\t"), 2),
        ("a.xlsx", lambda frame, path: frame.to_excel(path, index=False), 2),
        ("a.parquet", lambda frame, path: frame.to_parquet(path), 1),
        ("a.jsonl", lambda frame, path: frame.to_json(path, orient="records", lines=True), 1),
        ("a.json", lambda frame, path: frame.to_json(path), 1),
    ],
)
def test_a_column_of_any_table_is_read_cell_by_cell(tmp_path, name, write, line):
    write(pd.DataFrame({"text": "Other", "Title": ["Who is it?", None, WHINE]}), tmp_path / name)
    assert numbered(tmp_path / name, column="Title") == [(line, "Who is it?"), (line + 2, WHINE)]


def test_a_bad_row_is_left_out_with_a_warning(saved):
    row = json.dumps({"text": WHINE})
    with pytest.warns(CorpusWarning, match="line 2: not valid JSON"):
        assert numbered(saved("a.jsonl", f"{row}\nbroken\n{row}\n")) == [(1, WHINE), (3, WHINE)]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0", "not text.*--encoding"),
        ("a.pdf", "%PDF", "save it as .docx"),
        ("a.txt", "%PDF-1.7", "PDF is not read"),
        ("a.ttml", "<tt/>", "Save it as SRT"),
        ("a.ass", "Dialogue: 0,soon,later,Default,,0,0,0,,Hi.", "times of line 1 cannot be read"),
        ("a.csv", "date,title\n1,Hi\n", "'title'.*--column NAME"),
        ("a.jsonl", '{"title": "Hi"}\n', "'title'.*--column NAME"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(saved, name, content, cause):
    with pytest.raises(CorpusError, match=f"{name}.*{cause}"):
        read_document(saved(name, content))


@pytest.mark.parametrize("name", ["a.txt", "a.md", "a.srt", "a.vtt", "a.csv"])
def test_an_empty_file_has_no_passages_and_an_absent_one_is_named(saved, tmp_path, name):
    with pytest.raises(CorpusError, match=f"{name}: No such file"):
        read_document(tmp_path / name)
    assert read_document(saved(name, "")) == []


def test_passages_are_cut_as_they_are_asked_for():
    def peak(paragraphs):
        tracemalloc.start()
        assert sum(1 for _ in passages(paragraphs, "en")) == len(paragraphs)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    paragraphs = read_text(f"{WHINE}\n\n" * 2_000)
    peak(paragraphs[:1])  # loads the splitter
    assert peak(paragraphs) < 2_000 * len(WHINE)
