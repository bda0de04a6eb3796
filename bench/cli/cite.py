"""The command `cite`."""

from typing import Annotated

from typer import Option

from bench.cli.common import Folder


def cite(
    folder: Folder,
    locators: Annotated[str, Option(help="Rows or 2017 teams, with commas. Default: every row.")] = "",
    corpora: Annotated[str, Option(help="Tables' names, with commas. Default: all.")] = "",
) -> None:
    """Print BibTeX for chosen rows, their corpora, their encoders and punbench."""
    from bench.report import citations
    from bench.results import store

    print(citations.cite(store.read(folder), locators, corpora), end="")
