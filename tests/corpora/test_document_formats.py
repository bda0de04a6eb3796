"""One story, however it is saved, wrapped, cut into cues or marked up. The texts are model-written."""

import html
import io
import random
import textwrap
import zipfile
from pathlib import Path

import pytest

from corpora.corpus import CorpusError
from corpora.documents.passages import passages
from corpora.documents.reading import read_document

SAMPLES = Path(__file__).with_name("inputs") / "documents" / "formats"
WHINE = "The crushed grape let out a little whine."
WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def zipped(members, method=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", method) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()


def in_runs(text, chance):
    """Word processors cut a paragraph anywhere, even within a word."""
    cuts = sorted(chance.sample(range(len(text)), 3))
    return [text[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]


def as_docx(story, chance):
    runs = [[f"<w:r><w:t>{html.escape(run)}</w:t></w:r>" for run in in_runs(text, chance)] for text in story]
    body = "".join(f"<w:p>{''.join(one)}</w:p>" for one in runs)
    return zipped({"word/document.xml": f"<w:document {WORD}><w:body>{body}</w:body></w:document>"})


def as_odt(story, chance):
    runs = [[f"<span>{html.escape(run)}</span>" for run in in_runs(text, chance)] for text in story]
    return zipped({"content.xml": "<text>" + "".join(f"<p>{''.join(one)}</p>" for one in runs) + "</text>"})


def as_rtf(story, chance):
    body = "".join("".join(f"{{\\i {run}}}" for run in in_runs(text, chance)) + "\\par\n" for text in story)
    escaped = "".join(sign if sign.isascii() else f"\\u{ord(sign)}?" for sign in body)
    return f"{{\\rtf1\\ansi {escaped}}}".encode()


def wrapped(text, chance):
    return textwrap.fill(text, chance.randint(25, 100), break_on_hyphens=False)


def as_html(story, chance):
    runs = [
        [f"<i>{html.escape(run)}</i>" for run in in_runs(wrapped(text, chance), chance)] for text in story
    ]
    return "".join(f"<p>{''.join(one)}\n" for one in runs).encode()


def as_epub(story, chance, **others):
    """Its chapters are stored in another order than they are read in."""
    items = "".join(f'<item id="c{at}" href="c%20{at}.xhtml"/>' for at in range(len(story)))
    spine = "".join(f'<itemref idref="c{at}"/>' for at in range(len(story)))
    return zipped(
        {f"book/c {at}.xhtml": as_html([text], chance) for at, text in reversed(list(enumerate(story)))}
        | {"META-INF/container.xml": '<container><rootfile full-path="book/a.opf"/></container>'}
        | {"book/a.opf": f"<package>{items}{spine}</package>"}
        | others
    )


def as_text(story, chance):
    width = chance.randint(25, 100)
    return "\n\n".join(textwrap.fill(text, width, break_on_hyphens=False) for text in story).encode()


def as_pages(story, chance):
    rows = as_text(map(tied, story), chance).decode().split("\n")
    size = chance.randint(4, 9)
    pages = ["\n".join(rows[start : start + size]) for start in range(0, len(rows), size)]
    return "".join(f"\fA Short Tale\n\n{page}\n\n{at}\n" for at, page in enumerate([*pages, ""], 1)).encode()


def tied(text):
    """At the start of a line, a dash would be a list's in markdown, and a speaker's in subtitles."""
    return text.replace(" - ", "\u00a0- ")


def as_markdown(story, chance):
    marks = ["{}"] * 8 + ["*{}*", "**{}**", "[{}](a.md)", "=={}==", "<b>{}</b>", "{}[^1]", "[[{}]]"]
    boxes = [("", "", ""), ("", "> ", ""), ("!!! note\n\n", "    ", ""), (":::tip\n", "", "\n:::")]
    blocks = []
    for text in story:
        words = [chance.choice(marks).format(word) if word.isalpha() else word for word in text.split()]
        opening, indent, closing = chance.choice(boxes)
        blocks.append(opening + textwrap.indent(wrapped(tied(" ".join(words)), chance), indent) + closing)
    return "\n\n".join(blocks).encode()


def caption_lines(story, chance):
    return textwrap.wrap(tied(" ".join(story)), chance.randint(20, 42), break_on_hyphens=False)


def timed(cues):
    times = [f"00:{second // 60:02}:{second % 60:02},000" for second in range(len(cues) + 1)]
    return "".join(
        f"{at + 1}\n{times[at]} --> {times[at + 1]}\n{cue}\n\n" for at, cue in enumerate(cues)
    ).encode()


def as_cues(story, chance):
    rows = caption_lines(story, chance)
    name = chance.choice(["", "Ana Sá: ", "[SPEAKER_00]: "])
    return timed([name + "\n".join(rows[at : at + 2]) for at in range(0, len(rows), 2)])


def as_roll_up(story, chance):
    rows = caption_lines(story, chance)
    height = chance.randint(2, 4)
    return timed(["\n".join(rows[max(at - height, 0) : at]) for at in range(1, len(rows) + 1)])


def as_roll_down(story, chance):
    rows = caption_lines(story, chance)
    height = chance.randint(2, 4)
    return timed(["\n".join(reversed(rows[max(at - height, 0) : at])) for at in range(1, len(rows) + 1)])


def as_growing(story, chance):
    rows = [row.split(" ") for row in caption_lines(story, chance)]
    return timed([" ".join(words[:size]) for words in rows for size in range(1, len(words) + 1)])


def as_ass(story, chance):
    rows = [
        f"Dialogue: 0,0:00:{at:02}.00,0:00:{at + 1:02}.00,Default,Ana,0,0,0,,{{\\i1}}{row}"
        for at, row in enumerate(caption_lines(story, chance))
    ]
    chance.shuffle(rows)
    return "\n".join(["[Script Info]", "[Events]", *rows]).encode()


WRITERS = {
    as_docx: ".docx",
    as_odt: ".odt",
    as_rtf: ".rtf",
    as_html: ".html",
    as_epub: ".epub",
    as_text: ".txt",
    as_pages: ".txt",
    as_markdown: ".md",
    as_cues: ".srt",
    as_roll_up: ".srt",
    as_roll_down: ".srt",
    as_growing: ".srt",
    as_ass: ".ass",
}
WHO = ["The old banker", "Mr. Hale", "I", "Ana Sá", "A well-read baker", "Nobody in London", "Tom’s aunt"]
DID = ["lost interest", "kneaded a rest", "met Dr. Lee", "paid 3.50 for tea", "said that he had had enough"]
HOW = ["", " on Monday", ", as I told João,", " - so they say -", " (who knows why) in May", " at the café"]
END = [".", "!", " and went home.", "; then it rained.", " with Ann and Tom."]


def sentences(chance):
    for who in chance.sample(WHO, chance.randint(3, 5)):
        sentence = f"{who} {chance.choice(DID)}{chance.choice(HOW)}{chance.choice(END)}"
        sentence = sentence.replace(" -.", ".").replace(" -!", "!").replace(" -;", ";")
        sentence = sentence.replace(",.", ".").replace(",!", "!").replace(",;", ";")
        yield f"“{sentence}”" if sentence.endswith(".") and chance.random() < 0.2 else sentence


@pytest.fixture
def read(tmp_path):
    def save_and_read(name, content):
        (tmp_path / name).write_bytes(content)
        return [passage.text for passage in passages(read_document(tmp_path / name), "en")]

    return save_and_read


@pytest.mark.parametrize("write", WRITERS)
def test_prose_gives_the_same_sentences_in_any_form(read, write):
    for seed in (*range(25), 99, 288, 296):  # the last three give very wide or very short lines
        chance = random.Random(seed)
        story = [list(sentences(chance)) for _ in range(3)]
        content = write([" ".join(paragraph) for paragraph in story], chance)
        assert read("story" + WRITERS[write], content) == [one for paragraph in story for one in paragraph], (
            seed
        )


@pytest.mark.parametrize("write", [as_docx, as_odt, as_epub, as_rtf, as_ass])
def test_a_format_shows_in_a_file_without_an_ending(read, write):
    assert read("story", write([WHINE], random.Random(0))) == [WHINE]


@pytest.mark.parametrize("name", ["tales.docx", "tales.odt", "tales.rtf"])
def test_a_word_processors_notes_and_boxes_are_read_and_its_comments_and_deletions_are_not(name):
    """LibreOffice saved these."""
    title, *others = passages(read_document(SAMPLES / name), "en")
    assert title.text == "Market tales"
    assert {passage.section for passage in others} == {"The first day."}
    assert [(passage.lines[0].number, passage.text) for passage in others] == [
        (2, "The first day."),
        (3, WHINE),
        (4, "It was a red one."),
        (5, "The café’s electrician was shocked by “João” 😀."),
        (6, "A box holds the thyme."),
        (7, "Tea"),
        (8, "Milk"),
        (9, "The banker lost interest."),
    ]


def test_a_web_page_gives_what_it_shows_with_its_lines(tmp_path):
    (tmp_path / "a.html").write_text(
        """<html><head><title>Tab</title><style>p {}</style><script>if (a<b) x("</p>")</script>
<body><nav><a href="/">Home</a></nav><![if IE]><![odd]>
<div><nav>A menu that is never closed</div>
<h2>The <em>market</em><a class="headerlink">¶</a></h2>
<p>The crushed gr<b
>ape</b><sup><a href="#n">1</a></sup> let<span epub:type="pagebreak">12</span>
out a little whine.<p>Fish &amp; chips<br><br>The cobbler mended half the town<br>And saved a sole.
<ul><li>Tea<li>Milk</ul><pre><code>x = 1</code></pre>
<iframe src="other.html"></iframe><img src="a.png" alt="A picture">""",
        "utf-8",
    )
    (tmp_path / "other.html").write_text("<p>Another file.", "utf-8")
    found = list(passages(read_document(tmp_path / "a.html"), "en"))
    assert [(one.origin(len(one.text) - 1).number, one.text) for one in found] == [
        (4, "The market"),
        (7, WHINE),
        (7, "Fish & chips"),
        (7, "The cobbler mended half the town And saved a sole."),
        (8, "Tea"),
        (8, "Milk"),
    ]
    assert {one.section for one in found} == {"The market"}


def test_ass_gives_each_line_once_without_comments_or_drawings(read):
    script = r"""[Events]
Comment: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,Check this.
Dialogue: 0,0:00:01.00,0:00:02.00,Sign,,0,0,0,,{\p1}m 0 0 l 9 9{\p0}
Dialogue: 0,0:00:01.00,0:00:03.00,Default,Ana,0,0,0,,{\blur3}The crushed\hgrape{a note}\Nlet out
Dialogue: 1,0:00:01.00,0:00:03.00,Default,Ana,0,0,0,,{\k9}The crushed grape\Nlet out
Dialogue: 0,0:00:02.00,0:00:05.00,Sign,,0,0,0,,{\pos(9,9)}BAKERY
Dialogue: Marked=0,0:00:03.00,0:00:04.00,Default,Ana,0,0,0,,a little whine.
"""
    assert read("a.ass", script.encode()) == [WHINE, "BAKERY"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.docx", as_docx([WHINE], random.Random(0))[:-30], "damaged"),
        ("a.docx", b"\xd0\xcf\x11\xe0 as Word saves it with a password", "password"),
        ("a.odt", zipped({"content.xml": "<p>Cut short"}), "'content.xml' cannot be read"),
        ("a.odt", zipped({"content.xml": "<p/>"}, zipfile.ZIP_BZIP2), "damaged"),
        ("a.zip", zipped({"a.srt": WHINE}), "Unpack it"),
        (
            "a.odt",
            zipped({"content.xml": '<!DOCTYPE p [<!ENTITY other SYSTEM "other.txt">]><p>&other;</p>'}),
            "cannot be read",
        ),
        (
            "a.epub",
            as_epub([WHINE], random.Random(0), **{"META-INF/encryption.xml": '<a URI="book/c%200.xhtml"/>'}),
            "DRM",
        ),
    ],
    ids=["cut", "locked", "bad XML", "bzip2", "ZIP", "entity", "DRM"],
)
def test_an_archive_that_cannot_be_read_is_refused_with_its_cause(read, name, content, cause):
    with pytest.raises(CorpusError, match=f"{name}: .*{cause}"):
        read(name, content)


def test_an_archive_is_refused_by_its_unpacked_size(read, monkeypatch):
    monkeypatch.setattr("corpora.documents.archive.MAX_FILE_BYTES", 100_000)
    with pytest.raises(CorpusError, match="unpacked, the file is over the limit of 100,000 bytes"):
        read("a.odt", zipped({"content.xml": f"<p>{' ' * 100_000}</p>"}))
