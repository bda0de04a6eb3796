import io
import json
import shutil
from dataclasses import asdict
from pathlib import Path

import pytest

import punbench
from corpora.documents.reading import read_text
from punbench.scanning import Scanner
from tests.fake_pivot import FakePivot

SAMPLES = Path(__file__).parents[2] / "corpora" / "inputs" / "documents"
PLAIN = "It is on the table.\n\n"
STORY = f"{PLAIN}The carpenter was bored.\n\nThe cobbler has a sole.\n\nThe grape let out a whine.\n\n"


@pytest.fixture
def scan(cli, pivot):
    shutil.copytree(SAMPLES, ".", dirs_exist_ok=True)
    Path("story.txt").write_text(STORY, "utf-8")
    return lambda *arguments: cli("scan", *arguments)


def hits(result, *fields):
    return [tuple(json.loads(line).get(field) for field in fields) for line in result.out.splitlines()]


def test_the_hits_of_all_files_come_likeliest_first(scan):
    result = scan("episode.srt", "headlines.csv", "story.md", "--column", "headline")
    assert result.out.splitlines() == [
        "episode.srt:8 00:00:04  0.95 likely  The crushed grape let out a little [whine]."
        "  (sounds like: wine)",
        "headlines.csv:4  0.95 likely  CRUSHED GRAPE LETS OUT A LITTLE [WHINE]  (sounds like: wine)",
        "story.md:5  0.95 likely  The crushed grape let out a little [whine].  (sounds like: wine)",
        "headlines.csv:3  0.90 likely  Tired Baker Says He [Kneads] A Holiday  (sounds like: needs)",
        "episode.srt:16 00:00:09  0.85 likely  I used to be a banker, but I lost [interest].",
        'story.md:12  0.85 likely  "I used to be a banker, but I lost [interest]," he told the first '
        "customer.",
    ]
    assert result.code == 0
    assert result.err == "Language: English (en), detected.\n6 hits in 13 passages: 6 likely.\n"


def test_json_has_the_fixed_fields_and_python_the_same_hits(scan):
    first, _ = map(json.loads, scan("episode.srt", "--json").out.splitlines())
    assert first == {
        "file": "episode.srt",
        "line": 8,
        "time": "00:00:04",
        "text": "The crushed grape let out a little whine.",
        "words": ["whine"],
        "spans": [[35, 40]],
        "sounds_like": "wine",
        "probability": 0.95,
        "locator": "pivot",
        "before": "",
        "after": "I used to be a banker, but I lost interest.",
        "section": None,
        "language": "en",
        "tier": "likely",
    }
    as_python = first | {"spans": [(35, 40)], "stands_in_for": ""}
    assert asdict(punbench.scan(Path("episode.srt"))[0]) == as_python
    assert asdict(punbench.scan(Path("episode.srt").read_text("utf-8"))[0]) == as_python | {"file": None}
    assert "time" not in json.loads(scan("story.txt", "--json").out)


def test_the_shipped_ranker_finds_the_headlines(scan):
    result = scan("headlines.csv", "--locator", "ranker", "--top", 2, "--json")
    assert sorted(hits(result, "line", "words", "sounds_like")) == [
        (3, ["Kneads"], "needs"),
        (4, ["WHINE"], "wine"),
    ]


def test_the_default_threshold_is_that_for_documents(scan):
    assert punbench.locate("The cobbler has a sole.").words == ["sole"]
    assert hits(scan("story.txt", "--json"), "words") == [(["whine"],)]
    assert hits(scan("story.txt", "--json", "--threshold", 0.5), "words") == [(["whine"],), (["sole"],)]
    none = scan("story.txt", "--threshold", 1)
    assert (none.code, none.out) == (0, "") and "0 hits in 4 passages" in none.err and "--top" in none.err


def test_top_gives_the_likeliest_with_exact_scores_however_unlikely(scan):
    result = scan("story.txt", "--json", "--top", 2)
    assert hits(result, "words", "sounds_like", "probability") == [
        (["whine"], "wine", 0.95),
        (["sole"], "soul", 0.6),
    ]
    assert len(hits(scan("story.txt", "--json", "--top", 9))) == 4


@pytest.mark.parametrize(("top", "threshold", "lines"), [(2, 0.2, [7, 5]), (9, 0.2, [7, 5, 3]), (2, 1, [])])
def test_top_and_a_threshold_are_both_obeyed(scan, top, threshold, lines):
    result = scan("story.txt", "--json", "--top", top, "--threshold", threshold)
    assert [line for (line,) in hits(result, "line")] == lines


def test_top_keeps_few_passages_and_names_few_hidden_words(pivot):
    scanner = Scanner("en", "", None, None, 2, "auto")
    scanner.add(None, read_text(PLAIN * 500 + STORY))
    assert [hit.words for hit in scanner.hits()] == [["whine"], ["sole"]]
    assert len(pivot[0].named) < 30


def test_a_file_that_cannot_be_read_loses_no_other_files_hits(scan):
    Path("bad.docx").write_bytes(b"PK\x03\x04 cut short")
    Path("empty.txt").touch()
    result = scan("absent.txt", "bad.docx", "story.txt", "empty.txt", "--json")
    assert (result.code, hits(result, "file")) == (2, [("story.txt",)])
    for line, start in zip(
        result.err.splitlines(),
        [
            "Error: absent.txt: No such",
            "Error: bad.docx: the file is damaged",
            "Warning: empty.txt",
        ],
        strict=True,
    ):
        assert line.startswith(start)


def test_each_file_is_read_in_its_language_or_refused_by_it(scan):
    Path("de.txt").write_text("Der Bäcker hat heute keine Zeit für seine Kunden.", "utf-8")
    Path("pt.txt").write_text("Qual inseto está muito gordo? O obesouro.", "utf-8")
    Path("story.txt").write_text(STORY + Path("de.txt").read_text("utf-8"), "utf-8")
    result = scan("de.txt", "pt.txt", "story.txt", "--locator", "ranker", "--top", 5)
    assert result.code == 2 and "de.txt: it is in German" in result.err
    assert "story.txt: left out 1 passage in another language. The first is at line 9" in result.err
    assert "[obesouro]" in result.out and "[whine]" in result.out


def test_a_given_language_that_is_not_read_is_refused_once(scan):
    result = scan("story.txt", "story.md", "--locator", "ranker", "--lang", "de")
    assert (result.code, result.err.count("Error")) == (2, 1)
    Path("season").mkdir()
    shutil.copy("episode.srt", "season")
    with pytest.raises(punbench.UnsupportedLanguage):
        punbench.scan(Path("season"), locator="ranker", lang="de")


def test_control_characters_stay_text(scan):
    Path("a\x1b[2J.txt").write_text("We \x1b]0;x\x07 escape \u202e from [bold]it\x9b.", "utf-8")
    for flags in ([], ["--json"]):
        result = scan("a\x1b[2J.txt", "b\x1b[2J.txt", "--lang", "en", *flags)
        assert "escape" in result.out and (result.out + result.err).replace("\n", "").isprintable()


def test_a_long_file_shows_its_progress(scan, monkeypatch):
    Path("long.txt").write_text(PLAIN * 512, "utf-8")
    monkeypatch.setattr("bench.cli.scan.LOG_EVERY_S", 0)
    assert scan("long.txt", "story.txt", "--json").err == "long.txt: 25%\nlong.txt: 50%\nlong.txt: 75%\n"
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    assert "━" in scan("long.txt").err


def test_ctrl_c_keeps_the_hits_so_far(scan, monkeypatch):
    locate = FakePivot.locate

    def interrupted(self, texts):
        if self.named:
            raise KeyboardInterrupt
        return locate(self, texts)

    monkeypatch.setattr(FakePivot, "locate", interrupted)
    result = scan("story.txt", "story.md", "--json")
    assert (result.code, hits(result, "file")) == (130, [("story.txt",)])


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("--top", 0), "--top"),
        (("--threshold", 2), "from 0 to 1"),
        (("--locator", "nope"), "Unknown locator"),
        (("--locator", "last-word", "--threshold", 0.5), "has no threshold"),
        (("--column", "text"), "--column is for tables"),
        (("headlines.csv", "--sheet", "Jokes"), "--sheet is for workbooks"),
        (("--encoding", "nope"), "Unknown --encoding"),
        (("--overwrite",), "--overwrite is for"),
        (("--out", "hits.pdf"), ".xlsx, .csv or .html"),
        (("--out", "story.md/hits.csv"), "Nothing can be written"),
        (("headlines.csv", "--out", "headlines.csv", "--overwrite"), "one of the files to scan"),
    ],
)
def test_bad_usage_is_refused(scan, flags, cause):
    result = scan("story.txt", *flags)
    assert (result.code, result.out) == (2, "") and cause in result.err


def test_python_tells_a_string_from_a_path(scan):
    with pytest.warns(UserWarning, match="give a pathlib.Path"):
        assert punbench.scan("story.txt") == []
    with pytest.raises(punbench.UsageError, match="no columns"):
        punbench.scan(STORY, column="text")
    with pytest.raises(TypeError, match="not list"):
        punbench.scan([STORY])


def piped(monkeypatch, stream):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(stream))


def test_standard_input_is_read_as_its_file_is(scan, monkeypatch):
    piped(monkeypatch, io.BytesIO(Path("episode.srt").read_text("utf-8").encode("utf-16")))
    assert hits(scan("-", "--json"), "file", "line") == [("-", 8), ("-", 16)]
    piped(monkeypatch, io.BytesIO(Path("headlines.csv").read_bytes()))
    assert hits(scan("-", "--column", "headline", "--json"), "line", "text") == [
        (4, "CRUSHED GRAPE LETS OUT A LITTLE WHINE"),
        (3, "Tired Baker Says He Kneads A Holiday"),
    ]
    piped(monkeypatch, io.BytesIO(STORY.encode()))
    assert "has no sheets" in scan("-", "--sheet", "Jokes").err


def test_an_endless_pipe_is_refused_at_the_limit(scan, monkeypatch):
    class Endless(io.BytesIO):
        def read(self, size):
            return b"y" * size

    piped(monkeypatch, Endless())
    monkeypatch.setattr("corpora.documents.reading.MAX_FILE_BYTES", 3_000_000)
    result = scan("-")
    assert result.code == 2 and "standard input: it is over the limit of 3,000,000 bytes" in result.err


def test_a_folder_is_scanned_whole_with_one_locator(scan, pivot):
    Path("season/extras").mkdir(parents=True)
    for name in ("e10.srt", "e2.srt", "extras/e1.SRT", ".e3.srt"):
        shutil.copy("episode.srt", Path("season", name))
    for name in ("e2.mkv", "e3.docx", "~$e4.docx"):
        Path("season", name).write_bytes(b"\0\1")
    result = scan("season", "season/e2.srt", "--json", "--threshold", 0.9)
    expected = [str(Path("season", name)) for name in ("e2.srt", "e10.srt", "extras/e1.SRT")]
    assert [file for (file,) in hits(result, "file")] == expected
    assert (result.code, len(pivot)) == (2, 1)
    passed_over, error = result.err.splitlines()
    assert "1 file of other kinds, such as .mkv" in passed_over and "e3.docx: the file is damaged" in error
    with pytest.warns(UserWarning) as warnings:
        assert [hit.file for hit in punbench.scan(Path("season"), threshold=0.9)] == expected
    assert "e3.docx" in str(warnings[-1].message)


def test_a_folder_without_documents_is_refused(scan):
    Path("empty").mkdir()
    result = scan("empty")
    assert result.code == 2 and "nothing to scan" in result.err


def test_a_hit_has_its_neighbours_and_its_heading(scan):
    assert hits(scan("story.md", "--json"), "section", "before", "after")[0] == (
        "The market",
        "Mr. Hale opened the stall at six, as he did on every working day.",
        "Nobody else had come yet.",
    )


def test_each_part_of_a_file_is_read_in_its_own_language(scan):
    Path("two.txt").write_text(
        Path("kinds/two-languages.txt").read_text("utf-8")
        + "\nDer Bäcker hat heute keine Zeit für seine Kunden, weil er müde ist.\n"
        + "\nQual inseto está muito gordo? O obesouro.\n",
        "utf-8",
    )
    result = scan("two.txt", "--json")
    assert hits(result, "words", "language") == [(["obesouro"], "pt"), (["whine"], "en")]
    assert result.err == ""  # the fake reads any language
    result = scan("two.txt", "--json", "--lang", "pt")
    assert hits(result, "language") == [("pt",), ("pt",)]
