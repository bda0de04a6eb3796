import re
from pathlib import Path

import punbench

ROOT = Path(__file__).parents[2]
README = (ROOT / "README.md").read_text("utf-8")


def test_the_example_puts_a_new_row_beside_the_published_ones(public, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (example,) = re.findall(r"```python\n(.*?)```", README, re.DOTALL)
    assert len(list(filter(None, example.splitlines()))) <= 10
    exec(example, {"__name__": "__main__"})
    lines = capsys.readouterr().out.splitlines()
    assert any(line.startswith("| pivot (published) |") and "0.947" in line for line in lines)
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
    assert len(on_twins) == 3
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
