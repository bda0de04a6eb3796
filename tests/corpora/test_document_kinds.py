"""Each sentence is read whole, once and without markup, in the forms that people's files have.

The texts are model-written.
"""

import json
from pathlib import Path

import pytest

from corpora.documents.passages import passages
from corpora.documents.reading import read_document

KINDS = Path(__file__).with_name("inputs") / "documents" / "kinds"
RIGHT = json.loads((KINDS / "right.json").read_text("utf-8"))
FORMS = json.loads((KINDS.parents[1] / "document_forms.json").read_text("utf-8"))
WHINE = "The crushed grape let out a little whine."
SOLE = "The cobbler gave his sole to the job."
LEFT = "We left early."
RIDDLE = "Why did you leave the orchard? The work was fruitless."
MILL = "Then come and help me at the mill."
BANKER = "The old banker said that he had quite lost interest in the job, and went to live by the sea."


def texts(path, language="en", **options):
    return [passage.text for passage in passages(read_document(path, **options), language, may_change=True)]


@pytest.fixture
def read(tmp_path):
    def save_and_read(name, content, language="en"):
        (tmp_path / name).write_text(content, "utf-8")
        return texts(tmp_path / name, language)

    return save_and_read


def srt(*cues, length=2_000, gap=0):
    """A cue is its text, or its start, its end and its text."""
    blocks = []
    for number, cue in enumerate(cues):
        start = number * (length + gap)
        start, end, text = cue if isinstance(cue, tuple) else (start, start + length, cue)
        times = [f"00:{time // 60_000:02}:{time // 1000 % 60:02},{time % 1000:03}" for time in (start, end)]
        blocks.append(f"{number + 1}\n{times[0]} --> {times[1]}\n{text}\n")
    return "\n".join(blocks)


@pytest.mark.parametrize("name", RIGHT)
def test_the_files_of_each_kind(name):
    found = texts(KINDS / name, RIGHT[name]["language"])
    assert [text for text in found if text != "Herbs"] == RIGHT[name]["passages"]  # a box's title


@pytest.mark.parametrize("name", FORMS)
def test_the_forms_of_other_tools(tmp_path, name):
    form = FORMS[name]
    (tmp_path / name).write_bytes(form["content"].encode())
    found = [text for text in texts(tmp_path / name) if text not in form.get("may_stand_alone", ())]
    assert found == form["passages"]


def test_three_rows_that_are_written_over_in_turn(read):
    screens = [
        "The cobbler gave\nhis sole\nto the job.",
        "The crushed grape\nhis sole\nto the job.",
        "The crushed grape\nlet out\nto the job.",
        "The crushed grape\nlet out\na little whine.",
    ]
    assert read("a.srt", srt(*screens)) == [SOLE, WHINE]


def test_a_refrain_in_the_lower_row_is_read_each_time(read):
    verses = [WHINE, SOLE, MILL]
    found = read("a.srt", srt(*(f"{verse}\n{LEFT}" for verse in verses)))
    assert found == [WHINE, LEFT, SOLE, LEFT, MILL, LEFT]


@pytest.mark.parametrize("opening", ["<a ", "<a href='x ", "<!-- "])
def test_markup_that_is_never_closed_hides_no_text(read, opening):
    found = read("a.html", f"<p>{opening * 3}<p title='a < b'>{WHINE}</p>")
    assert found[-1] == WHINE


YOUTUBE = """WEBVTT
Kind: captions
Language: en

00:00:00.000 --> 00:00:02.000 align:start position:0%
\x20
the<00:00:00.500><c> cobbler</c><00:00:01.000><c> gave</c>

00:00:02.000 --> 00:00:02.010 align:start position:0%
the cobbler gave
\x20

00:00:02.010 --> 00:00:04.000 align:start position:0%
the cobbler gave
his<00:00:02.500><c> sole</c>

00:00:04.000 --> 00:00:04.010 align:start position:0%
his sole
\x20

00:00:04.010 --> 00:00:06.000 align:start position:0%
his sole
to<00:00:04.500><c> the</c><00:00:05.000><c> job</c>
"""
CAPTIONS = {
    "automatic captions": (YOUTUBE, ["the cobbler gave his sole to the job"]),
    "a roll-up whose last line grows": (
        srt(
            "The cobbler",
            "The cobbler gave his",
            "The cobbler gave his\nsole to",
            "The cobbler gave his\nsole to the job.",
            "sole to the job.\nWe left",
            "sole to the job.\nWe left early.",
        ),
        [SOLE, LEFT],
    ),
    "a roll-up with long gaps": (
        srt(
            "The cobbler gave",
            "The cobbler gave\nhis sole to the job.",
            f"his sole to the job.\n{LEFT}",
            gap=1500,
        ),
        [SOLE, LEFT],
    ),
    "a cue for each row of a roll-up": (
        srt(
            (0, 2000, "The cobbler gave"),
            (2000, 4000, "The cobbler gave"),
            (2000, 4000, "his sole"),
            (4000, 6000, "his sole"),
            (4000, 6000, "to the job."),
            (6000, 8000, "to the job."),
            (6000, 8000, LEFT),
        ),
        [SOLE, LEFT],
    ),
    "two letters at a time": (srt(*(SOLE[:end] for end in range(1, 39, 2)), LEFT, length=60), [SOLE, LEFT]),
    "a window that slides": (
        srt(*(" ".join(f"{SOLE} {LEFT}".split()[start : start + 4]) for start in range(8)), length=300),
        [SOLE, LEFT],
    ),
    "stops and capitals that come late": (
        srt("the cobbler", "the cobbler gave his.", "the cobbler gave his sole to", SOLE, "we left", LEFT),
        [SOLE, LEFT],
    ),
    "a word that is corrected": (
        srt("The cobbler", "The cobbler gave his soul", "The cobbler gave his sole to", SOLE, LEFT),
        [SOLE, LEFT],
    ),
    "steps with one start": (
        srt((0, 500, "The cobbler"), (0, 900, "The cobbler gave his"), (0, 2000, SOLE), (2000, 3000, LEFT)),
        [SOLE, LEFT],
    ),
    "a line that grows behind dots": (
        srt("The cobbler...", "The cobbler gave his sole...", SOLE, LEFT, length=900),
        [SOLE, LEFT],
    ),
    "a coloured word, with pauses": (
        srt(
            *(LEFT.replace(word, f'<font color="#0f0">{word}</font>') for word in LEFT.split()),
            length=300,
            gap=200,
        ),
        [LEFT],
    ),
    "several cues of a segment again": (
        srt((0, 2000, SOLE), (2000, 4000, LEFT), (0, 2000, SOLE), (2000, 4000, LEFT), (4000, 6000, WHINE)),
        [SOLE, LEFT, WHINE],
    ),
    "a cue of two lines cut at a change of shot": (
        srt(LEFT, *["The cobbler gave\nhis sole to the job."] * 2, WHINE, MILL, gap=1),
        [LEFT, SOLE, WHINE, MILL],
    ),
    "an answer that joins its question": (
        srt(
            LEFT,
            "- Why did you leave the orchard?",
            "- Why did you leave the orchard?\n- The work was fruitless.",
            MILL,
        ),
        [LEFT, RIDDLE, MILL],
    ),
    "a roll-up with names": (
        srt(
            ">> Reporter: THE COBBLER GAVE",
            ">> Reporter: THE COBBLER GAVE\nHIS SOLE TO THE JOB. >> WE",
            "HIS SOLE TO THE JOB. >> WE\nLEFT EARLY.",
        ),
        [SOLE.upper(), LEFT.upper()],
    ),
    "a phrase that two chunks share": (
        srt("The cobbler gave his sole to", "gave his sole to the job.", LEFT, WHINE),
        [SOLE, LEFT, WHINE],
    ),
    "a word a cue": (srt(*f"{SOLE} {LEFT}".split(), length=300), [SOLE, LEFT]),
    "people who repeat themselves": (
        srt("No.", "No.", f"ANN: {LEFT}", f"BOB: {LEFT}", SOLE, (20_000, 22_000, SOLE)),
        ["No.", "No.", LEFT, LEFT, SOLE, SOLE],
    ),
    "a knock-knock joke": (
        srt("Who's there?", "Lettuce.", "Lettuce who?", "Lettuce in."),
        ["Who's there? Lettuce.", "Lettuce who? Lettuce in."],
    ),
    "a word on both sides of a break": (
        srt("He said that", "that was the job that he had", "had before."),
        ["He said that that was the job that he had had before."],
    ),
}


@pytest.mark.parametrize(("content", "right"), CAPTIONS.values(), ids=CAPTIONS)
def test_captions_that_repeat_or_grow(read, content, right):
    assert read("a.srt", content) == right


def test_a_word_of_a_live_caption_is_where_it_first_appears():
    first = next(passages(read_document(KINDS / "growing-line.srt"), "en"))
    assert first.origin(first.text.index("sole"))[1:3] == (11, "00:00:02")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Speaker 1: ", "Speaker 2: "),
        ("[SPEAKER_00] ", "[SPEAKER_01] "),
        ("SPEAKER_00: ", "SPEAKER_01: "),
        ("(Speaker 1): ", "(Speaker 2): "),
        ("man: ", "woman 2: "),
        ("JOÃO: ", "D. INÊS: "),
        ("McCOY: ", "O'HARA & SON:\n"),
        ("Dr. Ana de Sá (she/her): ", "Tom: "),
        ("ana.sa: ", "Tom's iPad: "),
        ("-[Miller] ", "- CARTER [over radio]: "),
        ("(sighs) MILLER: ", "<i>CARTER:</i> (laughing) "),
        ("<v Ana Sá>", "<v.loud Tom>"),
        ("\u202b- ", "{\\an8}\u200f– "),
    ],
)
def test_speakers_in_subtitles(read, first, second):
    again = "" if "-" in first else first
    cues = [
        f"{first}Why did you leave",
        f"{again}the orchard?",
        f"{second}The work was fruitless.",
        first + MILL,
    ]
    assert read("a.srt", srt(*cues)) == [RIDDLE, MILL]


SAID = {
    "words before a colon": (
        srt("Remember: the grape let out a whine.", "I said this: We left early.", "It is 10:30 now."),
        ["Remember: the grape let out a whine.", "I said this: We left early.", "It is 10:30 now."],
    ),
    "the same in capitals": (srt("HE SAID THIS: THE JOB SUITS HIM."), ["HE SAID THIS: THE JOB SUITS HIM."]),
    "two speakers on a line": (
        srt("MILLER: Why did you leave the orchard? CARTER: The work was fruitless.", f"- {MILL} - {LEFT}"),
        [RIDDLE, MILL, LEFT],
    ),
    "a word from a listener": (
        srt("Ana: The cobbler gave", "Tom: Mm-hm.", "Ana: his sole to the job.", f"Tom: {LEFT}"),
        [SOLE, "Mm-hm.", LEFT],
    ),
    "sounds": (
        srt("[door\nslams]", "The cobbler (coughs) gave [THUD]", "♪♪", "his sole *sighs* to the job [bell]."),
        [SOLE],
    ),
    "speech in brackets": (
        srt("The baker (who kneaded a rest) went home.", f"({WHINE})", f"[{SOLE}]", LEFT),
        ["The baker (who kneaded a rest) went home.", WHINE, SOLE, LEFT],
    ),
    "a song": (srt("♪ His sole to the job ♪", LEFT), ["His sole to the job", LEFT]),
    "a name that stands once": (srt(f"Tom: {SOLE}", LEFT), [SOLE, LEFT]),
    "a sign": (srt("LONDON, 1942", SOLE), ["LONDON, 1942", SOLE]),
    "a long pause": (srt("The cobbler gave his", "sole to the job.", gap=12_000), [SOLE]),
    "a blank line in a cue": (
        "WEBVTT\n\n00:01.000 --> 00:02.000\nThe cobbler gave\n\nhis sole to the job.\n",
        [SOLE],
    ),
    "no times": (f"{SOLE} {LEFT}", [SOLE, LEFT]),
}


@pytest.mark.parametrize(("content", "right"), SAID.values(), ids=SAID)
def test_what_is_said_in_subtitles(read, content, right):
    assert read("a.srt", content) == right


@pytest.mark.parametrize(
    "form",
    [
        "[00:0{0}.000 --> 00:0{1}.000]  {3}\n",
        "0:00:0{0}.000,0:00:0{1}.000\n{3}\n\n",
        "0:0:{0}.0 --> 0:0:{1}.0\n{2}\n{3}\n\n",
        "[00:00:0{0}] {2}: {3}\n",
        "00:00:0{0} {2}: {3}\n",
        "{2}  0:0{0}\n{3}\n\n",
        "{2} (00:0{0}):\n{3}\n\n",
        "0:0{0}\n{3}\n",
        "[{2}] 10:02:0{0}\n{3}\n\n",
        "[{0}.00s -> {1}.00s] {3}\n",
    ],
)
def test_transcripts_with_times(read, form):
    rows = [("Ana Sá", "Why did you leave"), ("Ana Sá", "the orchard?"), ("Tom", "The work was fruitless.")]
    rows += [("Ana Sá", MILL), ("Tom", LEFT)]
    content = "".join(form.format(time, time + 1, *row) for time, row in enumerate(rows))
    assert read("a.txt", content) == [RIDDLE, MILL, LEFT]


@pytest.mark.parametrize("between", ["\n", "\n\n"])
@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("a.txt", "{NAME}: {}"),
        ("a.txt", "{NAME}. {}"),
        ("a.txt", "{NAME} [aside]. {}"),
        ("a.txt", "{NAME} (wearily): {}"),
        ("a.txt", "{NAME} — {}"),
        ("a.txt", "{NAME}, entrando — {}   [Exit."),
        ("a.txt", "{NAME}\t{}"),
        ("a.txt", "{NAME}:\n{}"),
        ("a.txt", "{NAME}\n\n{}"),
        ("a.txt", "          {NAME} (CONT'D)\n      (to himself)\n   {}"),
        ("a.txt", "{Name}: {}"),
        ("a.txt", "{Name} of old: {}"),
        ("a.txt", "{Name}\n{}"),
        ("a.txt", "_{Name}._ {} [_Exit._]"),
        ("a.md", "**{Name}:** {}"),
        ("a.md", "**{NAME}** *(smiling)*: {}"),
        ("a.md", "[{Name}]: {}"),
    ],
)
def test_speakers_in_plays_and_interviews(read, name, form, between):
    speeches = ["Why did you leave the orchard?", "The work was fruitless.", MILL, LEFT]
    pairs = zip(["Miller", "First Carter"] * 2, speeches, strict=True)
    content = between.join(form.format(speech, Name=who, NAME=who.upper()) for who, speech in pairs)
    assert read(name, content) == [RIDDLE, MILL, LEFT]


def test_the_action_of_a_screenplay_is_no_answer(read):
    page = f"MILLER: Why did you leave the orchard?\n\n{LEFT}\n\nCARTER: The work was fruitless.\n"
    assert read("a.txt", page) == [RIDDLE, LEFT]


def test_a_name_that_stands_once_is_read_by_itself(read):
    assert read("a.txt", f"Host: {LEFT}\nGuest: {SOLE}") == ["Host", LEFT, "Guest", SOLE]


def test_a_stage_direction_is_no_answer_and_no_part_of_a_sentence(read):
    play = """ACT I

MILLER. Why did you leave the orchard?

Enter the Carter, with a basket.

CARTER. The work [sighing], was fruitless. [He puts the basket
down on the floor.]

MILLER. Then come (he rises) and help
Me at the mill.
"""
    assert read("a.txt", play) == [
        "ACT I",
        "Why did you leave the orchard? The work, was fruitless.",
        "Enter the Carter, with a basket.",
        "He puts the basket down on the floor.",
        "Then come and help Me at the mill.",
    ]


@pytest.mark.parametrize(
    "lines",
    [
        ["Abdicate: To give up hope of a flat stomach.", "Relief: What trees do in spring."],
        ["Note: Water the beds.", "Warning: The grape will whine.", "Note: Shut the gate."],
        ["Tom said: Go.", "Ann asked: Where to.", "Tom said: Home."],
        ["Tom left.", "Yes.", "Ann stayed.", "Yes."],
        ["Dear Sir,", "I have lost interest.", "Yours truly,", "Tom"],
        ["i have quite lost interest in the bank", "the grape let out a whine"],
        ["Council approves a new bus timetable", "Tired baker says that he kneads a holiday", SOLE],
    ],
)
def test_paragraphs_that_only_look_like_a_play_or_one_sentence(read, lines):
    assert read("a.txt", "\n\n".join(lines)) == lines


@pytest.mark.parametrize(
    "gap",
    [
        "\n\n",
        "\n\f",
        "\n12\n",
        "\n\n- 12 -\n\n",
        "\n\nPage 3 of 40\n\n",
        "\n\n[Pg 12]\n\n",
        " [Pg 12]\n",
        "\n\n   xii\n\n",
        "\n\n12\n\n\fTHE OLD BANK\n\n",
        "\n12\n\fThe Old Bank\n",
        "\n\n\fTHE OLD BANK        13\n\n",
        "\n\n14    A Short Tale\n\n",
        "\n\n12 The old bank\n\n",
        "\n\n14\n\nTHE OLD BANK.\n\n",
        "\nTHE OLD BANK 13\n",
        "\fTHE OLD BANK 13\n",
        "\n\n----------\n\n",
        "\n\n--- Page 2 ---\n\n",
    ],
)
@pytest.mark.parametrize("cut", ["lost{}interest", "lost inter-{}est", "lost inter\u00ad{}est"])
def test_a_page_break_inside_a_sentence(read, cut, gap):
    content = f"{LEFT} " + BANKER.replace("lost interest", cut.format(gap))
    assert read("a.txt", content) == [LEFT, BANKER]


PAGES = {
    "a name after the break": (
        "It was late when the old banker came home from\n\n7\n\nLondon by train.",
        ["It was late when the old banker came home from London by train."],
    ),
    "a note at the foot of the page": (
        BANKER.replace("lost ", "lost\n\n* It was a small bank.\n\n12\n\n"),
        [BANKER, "It was a small bank."],
    ),
    "a picture": (
        BANKER.replace("lost ", f"lost\n\n[Illustration: {LEFT}]\n\n"),
        [BANKER, LEFT],
    ),
    "a header on each page": (
        f"{SOLE}\n\n1\n\fThe old bank\n\n{LEFT}\n\n2\n\fThe old bank\n\n{WHINE}",
        [SOLE, LEFT, WHINE],
    ),
    "a heading after a page's number": (f"{SOLE}\n\n12\n\nThe Market\n\n{LEFT}", [SOLE, "The Market", LEFT]),
    "a title with no sign of a page": (
        BANKER.replace("lost ", "lost\n\nThe Market\n\n"),
        [BANKER, "The Market"],
    ),
    "hyphens of lines that were joined": (BANKER.replace("interest", "inter- est"), [BANKER]),
    "the numbers of notes": (f"{SOLE}¹ {WHINE}[2]\n\n¹ {LEFT}", [SOLE, WHINE, LEFT]),
    "a quoted mail": ("> " + BANKER.replace("lost ", "lost\n> "), [BANKER]),
    "double spacing": (BANKER.replace("had ", "had\n\n").replace("and ", "and\n\n"), [BANKER]),
    "hyphens": (
        "The well\u2010\nread baker knead\u2010\ned the ﬁne dough with inter¬\nest and pa\u200btience.",
        ["The well-read baker kneaded the fine dough with interest and patience."],
    ),
    "a limerick under its title": (
        "The baker\nA baker who lived by the sea\nWas as tired as tired could be\nSo he said\n"
        "To his bread\nWhat I knead is a nice cup of tea.",
        [
            "The baker",
            "A baker who lived by the sea Was as tired as tired could be So he said To his bread "
            "What I knead is a nice cup of tea.",
        ],
    ),
    "couplets with numbers": (
        "The cobbler mended half the town\n  Before the sun went down.\nHe saved a thousand soles      5\n"
        "  By filling up their holes.",
        [
            "The cobbler mended half the town Before the sun went down.",
            "He saved a thousand soles By filling up their holes.",
        ],
    ),
    "a sentence of two stanzas": (
        "The cobbler mended half the town\nAnd never asked for pay\n\nTill all the soles that he had saved\n"
        "Got up and walked away.",
        [
            "The cobbler mended half the town And never asked for pay Till all the soles that he had saved "
            "Got up and walked away."
        ],
    ),
    "a paragraph for each verse": (
        "The cobbler mended half the town\n\nAnd saved a thousand soles.",
        ["The cobbler mended half the town And saved a thousand soles."],
    ),
    "small print at the end": (
        f"{SOLE}\n\nEnd of Project Gutenberg's A Tale\n\nYou may copy it.\n\n*END*THE SMALL PRINT!*END*",
        [SOLE],
    ),
    "a mark over two lines": (
        f"Legal words.\n\n*** START OF THIS PROJECT GUTENBERG EBOOK A VERY\nLONG TALE ***\n\n{SOLE}",
        [SOLE],
    ),
}


@pytest.mark.parametrize(("content", "right"), PAGES.values(), ids=PAGES)
def test_pages_and_verse(read, content, right):
    assert read("a.txt", content) == right


def test_portuguese_hyphens_at_the_ends_of_lines(read):
    content = "Ele acotovelou-\nse, pegou no guarda-\n-chuva e dis-\nse adeus."
    assert read("a.txt", content, "pt") == ["Ele acotovelou-se, pegou no guarda-chuva e disse adeus."]


@pytest.mark.parametrize(
    "form",
    [
        '??? note "Title"\n\n    {}',
        "!!! note\n    {}",
        '=== "Title"\n\n    !!! tip\n\n        {}\n\n    ```py\n    x = 1\n    ```',
        "- Title\n\n    !!! tip\n\n        {}",
        '::: {{.callout-tip title="x"}}\n## Title\n{}\n:::',
        ":::tip[Title]\n{}\n:::",
        "::: warning Title\n{}\n:::",
        "/// note | Title\n{}\n///",
        "```{{note}}\n{}\n```",
        "````{{admonition}} Title\n:class: tip\n{}\n```\ncode\n```\n````",
        "> [!tip]- Title\n> {}",
        "<details>\n<summary>Title</summary>\n{}\n</details>",
        '<Tabs>\n  <Tab value="a" icon={{<Star size={{2}} />}}>\n\n    {}\n\n  </Tab>\n</Tabs>',
        "import {{\n  Tabs,\n}} from 'tabs'\n\n{{/* A remark. */}}\n\n{}",
        '{{{{< note title="x" >}}}}\n{}\n{{{{< /note >}}}}',
        '{{% hint style="info" %}}\n{}\n{{% endhint %}}',
        "{}\n{{: .notice}}",
        "![{}](a.png){{#fig-a}}",
        'export const a = {{\n  b: 1,\n\n  c: 2\n}}\n\n<Note title="x > y">{}</Note>',
        "Title\n:   {}",
        "| Title |\n|---|\n| | {} |",
        "[^a]: {}",
        "[^a]:\n    {}",
        "\t{}",
        "```\n{}",
        "<!-- A remark.\n\nMore of it. --> {}",
        "%%\nA remark.\n%%\n{} ^a1b2c3",
        "$$\nx = 1\n$$\n{}",
        "> " * 40 + "{}",
        "<pre>\n{}\n</pre>",
    ],
)
def test_prose_inside_markdowns_dialects(read, form):
    found = read("a.md", f"{SOLE}\n\n{form.format(WHINE)}\n\n{LEFT}\n")
    assert [text for text in found if text != "Title"] == [SOLE, WHINE, LEFT]


def test_the_title_of_a_box_is_no_answer(read):
    page = RIDDLE.replace("? ", '?\n\n??? tip "See the answer."\n\n    ')
    assert read("a.md", page) == [RIDDLE, "See the answer."]


def test_no_depth_of_nesting_loses_text(read):
    deep, after = read("a.md", "> " * 150 + f"{WHINE}\n\n{LEFT}")
    assert deep.endswith(WHINE) and after == LEFT


@pytest.mark.parametrize(
    "word",
    [
        "==grape==",
        "[[grape]]",
        "[[Fruit#Kinds|grape]]",
        "[grape]{.smallcaps}",
        "[grape](a.md){target=_blank}",
        "[grape][1]",
        "grape [@hale2020, p. 3]",
        "grape<sup>2</sup>",
        "{--plum--}{++grape++}",
        "grape :grapes:",
        "<Term id={3}>grape</Term>",
        "grape %%or plum%%",
        "grape\\\n",
        "grape ![[grape.png]]",
    ],
)
def test_markup_inside_a_sentence(read, word):
    assert read("a.md", WHINE.replace("grape", word) + "\n\n[1]: https://example.org\n") == [WHINE]


MARKDOWN = {
    "a note inside a sentence": (WHINE.replace("grape", f"grape^[{LEFT}]"), [WHINE, LEFT]),
    "notes on following lines": (
        f"{WHINE}[^1]\n\n[^1]: Fruitless.\n[^2]: {LEFT}",
        [WHINE, "Fruitless.", LEFT],
    ),
    "a heading with a name": (f"# The market {{#sec-market}}\n\n{WHINE}", ["The market", WHINE]),
    "a few words in a box": ("!!! note\n\n    we left early\n\n    x = 1", ["we left early"]),
    "TOML": (f'+++\ntitle = "A tale"\n[extra]\ntags = [\n  "a",\n]\n+++\n{WHINE}', [WHINE]),
    "a rule before a colon": (
        f"---\nWarning: the grape may whine.\n\n---\n\n{LEFT}",
        ["Warning: the grape may whine.", LEFT],
    ),
    "signs that open nothing": (
        f"It cost $5, or $6 with <!-- on it.\n\nIt is 5%% of {{the}} sum.\n\nimport duties rose.\n\n{LEFT}",
        ["It cost $5, or $6 with <!-- on it.", "It is 5%% of {the} sum.", "import duties rose.", LEFT],
    ),
    "a block of lines": (
        "| The cobbler mended half the town\n|   And saved a thousand soles.",
        PAGES["a paragraph for each verse"][1],
    ),
}


@pytest.mark.parametrize(("content", "right"), MARKDOWN.values(), ids=MARKDOWN)
def test_more_of_markdown(read, content, right):
    assert read("a.md", content) == right


TRAIN = "O comboio saiu da estação às oito da manhã."
RAIN = "A chuva batia nas janelas da carruagem."
BILINGUAL = {
    "a paragraph each": (
        "a.txt",
        f"{TRAIN} Sim.\n\n{LEFT} {WHINE}\n\n{RAIN}",
        [("pt", TRAIN), ("pt", "Sim."), ("en", LEFT), ("en", WHINE), ("pt", RAIN)],
    ),
    "within a paragraph": ("a.txt", f"{TRAIN} {WHINE} {RAIN}", [("pt", TRAIN), ("en", WHINE), ("pt", RAIN)]),
    "names": (
        "a.txt",
        f"{TRAIN}\n\nEle leu The Wind in the Willows com a filha.",
        [("pt", TRAIN), ("pt", "Ele leu The Wind in the Willows com a filha.")],
    ),
    "in each cue": (
        "a.srt",
        srt(
            "The crushed grape\nO comboio saiu da estação",
            "let out a little whine.\nàs oito da manhã.",
            f"{SOLE}\n{RAIN}",
        ),
        [("en", WHINE), ("en", SOLE), ("pt", TRAIN), ("pt", RAIN)],
    ),
    "in cues of their own": (
        "a.srt",
        srt(
            (0, 2000, "The crushed grape"),
            (80, 2000, "O comboio saiu da estação"),
            (2000, 4000, "let out a little whine."),
            (2040, 4100, "às oito da manhã."),
        ),
        [("en", WHINE), ("pt", TRAIN)],
    ),
    "in two columns": (
        "a.md",
        f"| {WHINE} | {TRAIN} |\n|-|-|\n| {LEFT} | {RAIN} |",
        [("en", WHINE), ("pt", TRAIN), ("en", LEFT), ("pt", RAIN)],
    ),
}


@pytest.mark.parametrize(("name", "content", "right"), BILINGUAL.values(), ids=BILINGUAL)
@pytest.mark.parametrize("main", ["en", "pt"])
def test_each_part_is_in_its_own_language(tmp_path, name, content, right, main):
    (tmp_path / name).write_text(content, "utf-8")
    found = passages(read_document(tmp_path / name), main, may_change=True)
    assert [(passage.language, passage.text) for passage in found] == right


@pytest.mark.parametrize("said", ["If price < cost we sail, if price > cost we do not.", f"<< {WHINE} >>"])
def test_speech_between_angle_brackets_is_no_tag(read, said):
    (found,) = read("a.srt", srt(f'<font color="#ff0">{said}</font>'))
    assert said.strip("<> ") in found and "font" not in found


def test_cues_that_are_minutes_apart_are_not_one_sentence(read):
    cues = srt((0, 2_000, "Where were you"), (300_000, 302_000, "the grape let out a whine."))
    assert read("a.srt", cues) == ["Where were you", "the grape let out a whine."]
