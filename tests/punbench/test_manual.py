"""The manual's code runs, and prints what the manual shows."""

import re
import shlex
import sys
from pathlib import Path

import punbench
from bench.results import published
from bench.scoring import measures
from scripts import api_reference

ROOT = Path(__file__).parents[2]
README = (ROOT / "README.md").read_text("utf-8")


def code_blocks(page):
    """Each with its language."""
    return re.findall(r"^```(\w*)\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.DOTALL | re.MULTILINE)


def test_the_tutorial_prints_what_it_shows(public, cli, tmp_path, monkeypatch, capsys):
    (_, install), (_, locator), *commands, (_, program) = code_blocks("docs/tutorial.md")
    assert install.strip() in README
    (tmp_path / "mine.py").write_text(locator, encoding="utf-8")
    for _, block in commands:
        for line in block.replace("\\\n", "").splitlines():
            if line.removeprefix("$ ").startswith("punbench "):
                done = cli(*shlex.split(line.removeprefix("$ "))[1:])
                assert done.code == 0, done.err
            elif line != "...":
                # Columns are as wide as the longest published name.
                assert line.split() in map(str.split, done.out.splitlines()), done.out
    assert "\\begin{tabular}" in done.out and "Ours" in done.out
    assert all((tmp_path / name).exists() for name in ("dev/errors.html", "f1.pdf"))

    monkeypatch.syspath_prepend(tmp_path)
    try:
        exec(program, {"__name__": "__main__"})
    finally:
        sys.modules.pop("mine", None)
    assert re.search(r"^Mine & .*0\.382", capsys.readouterr().out, re.MULTILINE)


def test_the_python_reference_is_current_and_whole():
    page = api_reference.PAGE.read_text("utf-8")
    assert page == api_reference.page(), "Run `python -m scripts.api_reference`."
    assert set(punbench.__all__) - set(re.findall(r"^### (\w+)", page, re.MULTILINE)) == {"__version__"}


def test_the_locator_and_the_measure_that_contributors_are_shown_work():
    locator, _, measure, line = [code for kind, code in code_blocks("CONTRIBUTING.md") if kind == "python"]
    names = dict(vars(measures))
    exec(locator + measure, names)
    punbench.check_locator(names["Longest"])
    run = published.read("test")
    (row,) = [row for row in run.rows if (row["locator"], row["corpus"]) == ("last-word", "semeval-het")]
    counts = eval(f"{{{line}}}", names)["near_miss"].counts(run.gold("semeval-het"), run.predictions(row)[0])
    assert row["f1"] < counts[:, 0].mean() < 1


def test_the_readme_and_the_page_on_scan_show_the_same_hits():
    (shown,) = [code for kind, code in code_blocks("README.md") if kind == "console"]
    assert ("console", shown) in code_blocks("docs/scan.md")


def test_the_example_puts_a_new_row_beside_the_published_ones(public, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (example,) = re.findall(r"```python\n(.*?)```", README, re.DOTALL)
    assert len(list(filter(None, example.splitlines()))) <= 10
    exec(example, {"__name__": "__main__"})
    lines = capsys.readouterr().out.splitlines()
    assert any(line.startswith("| pivot (published) |") and "0.944" in line for line in lines)
    assert any(line.startswith("| Longest |") for line in lines)
    assert [path.name for path in tmp_path.iterdir()] == ["cache"]


def test_the_table_has_the_published_figures():
    scores = punbench.published().scores.set_index(["locator", "corpus"])
    columns = [
        ("f1", name) for name in ("semeval-hom", "semeval-het", "puntuguese-grouped", "pun-unintended")
    ]
    columns += [("false_alarms", "pun-unintended"), ("f1", "puntuguese")]
    rows = re.findall(r"^\| `([\w-]+)` \|[^|]*\| (0.*) \|$", README, re.MULTILINE)
    assert len(rows) >= 8
    for locator, figures in rows:
        assert figures.split(" | ") == [f"{scores[name][locator, corpus]:.3f}" for name, corpus in columns]
    on_twins = re.findall(r"^\| `(\w+@[\w+-]+)`[^|]*\| (0.*) \|$", README, re.MULTILINE)
    assert len(on_twins) == 4
    for locator, figures in on_twins:
        assert figures.split(" | ") == [
            f"{scores[name][locator, corpus]:.3f}" for name, corpus in columns[3:5]
        ]


def test_every_link_of_the_manual_leads_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings], (
                    page.name
                )
