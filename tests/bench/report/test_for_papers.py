"""LaTeX that needs no editing, and `plot`."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from bench import UsageError
from bench.report import publish
from bench.report.pictures import comparable_speeds
from bench.report.throughput import Figure
from bench.results import published
from bench.scoring.table import score_all
from tests.bench.made_up import folder, key, table

ONE, TWO = key("one"), key("two", plain=10)
ODD = "β≥0.5 Δ→Ω Α"


@pytest.fixture
def made():
    return folder(
        *((name, gold, counts, {}) for gold in (ONE, TWO) for name, counts in (("a", [36]), ("b", [16])))
    )


def caption(latex):
    return re.search(r"\\caption\{(.*)\}", latex)[1]


def test_three_measures_on_two_corpora_are_one_float_with_intervals_only_if_asked_for(made):
    latex = table(made, measures="precision,recall,f1", format="latex")
    assert latex.count(r"\caption") == 1 and " to 0." not in latex
    assert r" & \multicolumn{3}{c}{one} & \multicolumn{3}{c}{two} \\" in latex
    assert "(0.800 to 0.975)" in table(made, measures="precision,recall,f1", format="latex", intervals=True)
    assert "(0.800 to 0.975)" in table(made, corpora="one", measures="recall,f1", format="latex")
    assert " to 0." not in table(made, corpora="one", intervals=False)


def test_against_shows_the_change_and_p_as_markdown_does(made):
    change, p = re.search(
        r"\| b \|.*\| (-0.500 .*) \| (.*) \|", table(made, corpora="one", against="a")
    ).groups()
    latex = table(made, corpora="one", against="a", format="latex")
    assert f"& {change.replace('-', '$-$')} & {p.replace('&lt;', r'@')}".replace("@", r"\textless{}") in latex
    assert "higher/lower than a " in caption(latex)


def test_the_label_percentages_the_mean_and_the_speed(made):
    made.rows[0] |= {"texts_per_s": 1234.5, "device": "cpu"}
    latex = table(
        made,
        measures="recall",
        format="latex",
        label="tab:main",
        percent=True,
        mean=True,
        speed=True,
        intervals=False,
    )
    assert r"\label{tab:main}" in latex and "in percent" in caption(latex)
    assert r"a & \textbf{90.0} & 1,230 & \textbf{90.0} & not measured & 90.0 \\" in latex
    assert "| a | ★ 0.900 | ★ 0.800 | 1.000 | 0.850 |" in table(made, mean=True)


@pytest.mark.parametrize(
    "options",
    [
        {"label": "tab:x"},
        {"label": "}", "format": "latex"},
        {"percent": True, "format": "csv"},
        {"mean": True, "corpora": "one"},
    ],
)
def test_an_option_that_cannot_be_obeyed_is_refused(made, options):
    with pytest.raises(UsageError):
        table(made, **options)


def test_a_caption_is_short_and_the_rest_stands_in_comments():
    latex = table(
        published.read(),
        ["pivot", "moe", "vechtomova-best", "ranker"],
        ["semeval-het", "puntuguese"],
        format="latex",
    )
    assert len(caption(latex).split()) <= 70
    assert all(words in caption(latex) for words in ("twins in train", "reimplemented", "may have shaped"))
    assert re.search(r"^% .*features of vechtomova-best were chosen", latex, re.MULTILINE)


def test_a_caption_says_that_the_teams_of_2017_had_no_training_data():
    def printed(*rows):
        return caption(table(published.read(), list(rows), ["semeval-het"], format="latex"))

    assert "without training data" in printed("last-word", "UWaterloo")
    assert "without training data" not in printed("last-word")


def test_a_caption_says_which_figures_are_cross_validated():
    def printed(*corpora):
        return caption(table(published.read(), ["last-word"], list(corpora), format="latex"))

    assert "texts, cross-validated" in printed("semeval-het")
    assert "partly cross-validated" in printed("semeval-het", "pun-unintended")
    assert "cross-validated" not in printed("pun-unintended")


def test_a_long_name_breaks_between_its_words(made):
    name = "an encoder with phonetic features and contrastive pretraining"
    assert name in table(made, rename={"a": name}, format="latex")
    assert r"x\hspace{0pt}x" in table(made, rename={"a": "x" * 90}, format="latex")


def test_greek_letters_and_signs_are_set_as_mathematics(made):
    latex = table(made, rename={"a": ODD}, format="latex")
    assert r"$\beta$$\geq$0.5 $\Delta$$\rightarrow$$\Omega$ $\mathrm{A}$ &" in latex


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_the_tables_compile_and_fit_a_two_column_article(made, tmp_path):
    rename = {"a": ODD, "b": "under_score & 100% " * 4}
    tables = [table(made, rename=rename, format="latex", measures="precision,recall,f1", mean=True)]
    tables.append(table(made, corpora="one", against="b", format="latex"))
    head = r"\documentclass[twocolumn,11pt]{article}\usepackage{booktabs}\textwidth=455pt\begin{document}."
    (tmp_path / "paper.tex").write_text("\n".join([head, *tables, r"\end{document}"]), "utf-8")
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "paper"], cwd=tmp_path, capture_output=True, check=False
    )
    assert done.returncode == 0 and b"Overfull" not in done.stdout, done.stdout


@pytest.mark.with_plots
def test_a_plot_fits_one_column_in_type_of_7_points_and_replaces_only_our_own(cli, made):
    from matplotlib.text import Text

    from bench.report import plots
    from bench.report.selection import select

    publish(made, plots=False)
    for name, start in {"f.pdf": b"%PDF", "f.svg": b"<?xml", "f.PNG": b"\x89PNG"}.items():
        for _ in range(2):
            assert (
                cli("plot", made.folder, "--corpora", "two", "--measure", "false_alarms", "--out", name).code
                == 0
            )
        assert Path(name).read_bytes().startswith(start)
    Path("mine.png").write_bytes(b"mine")
    for flags in (
        "--out mine.png",
        "--out f.jpg",
        "--out g.png --measure span_f1",
        "--out g.png --rename a=中",
    ):
        assert cli("plot", made.folder, *flags.split()).code == 2
    assert Path("mine.png").read_bytes() == b"mine" and not Path("g.png").exists()

    with plots.styled():
        figure = plots.intervals(
            select(made, (), (), ["f1"], {"a": "WWW@" * 30, "two": "x" * 90}), "f1", percent=True
        )
        figure.draw_without_rendering()
    assert min(text.get_fontsize() for text in figure.findobj(Text)) >= 7
    drawn = [text.get_text().replace("\n", "") for text in figure.findobj(Text)]
    assert "WWW@" * 30 in drawn and "80.0" in drawn
    inside = figure.get_tightbbox()
    assert figure.get_figwidth() <= 3.05 and inside.x0 >= 0 and inside.x1 <= figure.get_figwidth()


def test_only_speeds_of_one_device_share_an_axis():
    speeds = {
        "a": Figure(1, "", "one"),
        "b": Figure(2, "", "one"),
        "c": Figure(3, "", "other"),
        "d": Figure(4, ""),
    }

    class Timed:
        def timings(self, row):
            return {"CPU": speeds[row["locator"]], "GPU": None}

    tables = score_all(folder(*((name, ONE, [20], {}) for name in speeds)))
    assert [(one.device, one.speeds) for one in comparable_speeds(tables, Timed())] == [
        ("one", {"a": 1, "b": 2})
    ]
