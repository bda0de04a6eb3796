"""`scan --out`: the sheet and the page that a translator works from."""

import csv
import shutil
from pathlib import Path

import pytest

import punbench

FORMULA = "=1+1 is the café’s little whine."
MARKUP = "<script>alert(1)</script> will escape \x07."
STORY = f"The Market\n\nThe baker kneads a rest. It was late.\n\n{FORMULA}\n\nWe left. {MARKUP}\n"
EPISODE = "1\n00:00:04,000 --> 00:00:06,000\nThe banker lost interest.\n"
PHONE = {"width": 360, "height": 640}


@pytest.fixture
def scan(cli, pivot):
    Path("season").mkdir()
    Path("season/a.txt").write_text(STORY, "utf-8")
    Path("season/b.srt").write_text(EPISODE, "utf-8")
    Path("season/c.txt").write_text("It is on the table.", "utf-8")
    return lambda *arguments: cli("scan", "season", "--lang", "en", *arguments)


def csv_rows(name):
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_a_csv_has_the_hits_in_the_documents_order(scan):
    result = scan("--out", "new/hits.csv")
    assert (result.code, len(result.out.splitlines())) == (0, 4)
    assert Path("new/hits.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    header, *rows = csv_rows("new/hits.csv")
    assert [row[header.index("marked word")] for row in rows] == ["kneads", "whine", "escape", "interest"]
    assert dict(zip(header, rows[1], strict=True)) == {
        "file": str(Path("season/a.txt")),
        "line": "5",
        "time": "",
        "section": "The Market",
        "before": "It was late.",
        "text": f"'{FORMULA}",
        "after": "We left.",
        "marked word": "whine",
        "hidden word": "wine",
        "probability": "0.95",
        "tier": "likely",
        "language": "en",
        "notes": "",
    }
    assert rows[3][header.index("time")] == "00:00:04"


def test_a_workbook_has_the_same_cells_and_no_formula(scan):
    openpyxl = pytest.importorskip("openpyxl")
    scan("--out", "hits.csv")
    punbench.scan(Path("season"), lang="en", out="hits.xlsx")
    rows = list(openpyxl.load_workbook("hits.xlsx").active.iter_rows())
    assert [[str(cell.value or "") for cell in row] for row in rows] == [
        [cell.removeprefix("'") for cell in row] for row in csv_rows("hits.csv")
    ]
    assert {cell.data_type for row in rows for cell in row} == {"s", "n"}


def test_a_file_is_replaced_only_when_asked(scan, pivot):
    Path("hits.csv").write_text("my notes", "utf-8")
    result = scan("--out", "hits.csv")
    assert (result.code, pivot) == (2, []) and "--overwrite" in result.err
    with pytest.raises(punbench.UsageError, match="may hold notes"):
        punbench.scan(STORY, out="hits.csv")
    assert Path("hits.csv").read_text("utf-8") == "my notes"
    assert scan("--out", "hits.csv", "--overwrite").code == 0
    assert len(csv_rows("hits.csv")) == 5


def test_a_scan_that_read_nothing_replaces_nothing(cli, pivot):
    Path("hits.csv").write_text("my notes", "utf-8")
    assert cli("scan", "absent.txt", "--out", "hits.csv", "--overwrite").code == 2
    assert Path("hits.csv").read_text("utf-8") == "my notes"


def test_a_file_that_appears_during_the_scan_is_left_alone(scan, monkeypatch):
    monkeypatch.setattr("tests.fake_pivot.FakePivot.hurry", lambda _: Path("hits.csv").write_bytes(b"mine"))
    result = scan("--out", "hits.csv")
    assert (result.code, Path("hits.csv").read_bytes()) == (2, b"mine") and "[whine]" in result.out


def test_earlier_results_in_a_folder_are_not_scanned(scan):
    for name in ("hits.html", "hits.csv", "hits.xlsx", "again.html"):
        result = scan("--out", f"season/{name}")
        assert (result.code, len(result.out.splitlines())) == (0, 4)


def test_the_page_in_a_browser(scan, monkeypatch):
    monkeypatch.setattr("tests.fake_pivot.FakePivot.document_threshold", 0.92)
    monkeypatch.setattr("tests.fake_pivot.FakePivot.possible_threshold", 0.8)
    playwright = pytest.importorskip("playwright.sync_api", reason="needs playwright")
    if not (program := shutil.which("chromium")):
        pytest.skip("needs Chromium on PATH: apt-get install chromium")
    Path("season", f"{'long' * 30}.pdf").touch()
    scan("--out", "hits.html")
    requests = []
    complaints = []
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program, args=["--disable-gpu"])
        page = browser.new_page(offline=True, viewport=PHONE)
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error.message))
        page.goto(Path("hits.html").absolute().as_uri())
        marks = page.locator("mark:visible")
        assert marks.all_inner_texts() == ["kneads", "whine", "escape", "interest"]
        assert page.locator(".passages").nth(1).inner_text().split("\n") == [
            "It was late.",
            FORMULA,
            "We left.",
        ]
        assert page.locator(".text").nth(2).inner_text() == MARKUP.replace("\x07", "\\x07")
        assert "PDF is not read" in page.locator(".notice").inner_text()
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]

        for key in ("Tab", "ArrowDown"):
            page.keyboard.press(key)
        assert marks.all_inner_texts() == ["kneads", "whine", "escape"]
        for key in ("Tab", "Tab", "End", *["ArrowLeft"] * 5):
            page.keyboard.press(key)
        assert marks.all_inner_texts() == ["whine", "escape"]

        page.emulate_media(media="print")
        assert not page.locator("#filters").is_visible()
        assert page.locator("#count").inner_text() == "2 of 4 hits, with a probability of 0.95 or more."

        page.emulate_media(media="screen")
        page.select_option("#tier", "likely")
        assert marks.all_inner_texts() == ["whine", "escape"]
        page.select_option("#tier", "possible")
        assert marks.all_inner_texts() == []
        page.fill("#least", "0")
        assert marks.all_inner_texts() == ["kneads"]
    assert (len(requests), complaints) == (1, [])
