"""A row of results.json: one locator on one corpus. docs/formats.md describes each field."""

from typing import Any, NotRequired, Required, TypedDict

# Of results.json, with its predictions.
FORMAT = 4
# The `device` of a row whose locator is remote.
SERVER = "server"


class Measured(TypedDict):
    value: float
    ci: list[float]
    sd: NotRequired[float]  # over the seeds, where those changed an answer


class Scores(TypedDict, total=False):
    """What is computed from the predictions, each time that a folder is scored."""

    n: int
    precision: Any  # these four are None in a row that is not `ok`
    recall: Any
    f1: Any
    f1_ci: Any
    coverage: float
    p_against_best: float | None  # None without a test
    tied_with_best: bool | None
    measures: dict[str, Measured]
    breakdowns: dict[str, dict[str, dict[str, Measured]]]
    f1_by_seed: list[float]
    f1_mean: float
    f1_sd: float
    precision_sd: float
    recall_sd: float


class Rerun(TypedDict):
    """A later attempt that gave no score, and so did not take the row's place."""

    status: str
    reason: str
    signature: str


class Row(Scores, total=False):
    """A dictionary at run time, as it is in the file."""

    locator: Required[str]
    corpus: Required[str]
    status: Required[str]
    signature: Required[str]
    texts_per_s: Required[float | None]
    fit_s: Required[float | None]
    device: Required[str | None]
    reason: str
    rerun: Rerun
    runs: str
    flags: str
    recipe: str
    assignments: list[str]  # each --set, as SETTING=VALUE
    facts: dict[str, str]  # what else decided the answers, as the signature prints it
    sources: dict[str, str]  # only in older rows: a hash for each file of the user's that ran
    date: str  # of a row of the user's own locator
    trained_on: str
    thresholds: list[float]
    seeds: int
    fit_seeds: list[list[int]]  # for each of the `seeds`, that of each fold's fit
    deterministic: bool
    device_name: str
    encoder: str | None
    models: int
    counts: dict[str, int]  # the texts that met each kind of trouble
    usage: dict[str, int | None]
    caveats: list[str]  # those that hold on any corpus
    notice: str
    citation: str  # the BibTeX that a user's class gives
    outside: bool
    unanswered: int  # of outside answers, the most texts that a file had no line for
    published: bool


def unscored(locator: str, corpus: str, signature: str) -> Row:
    """A new row, before its scores and timings."""
    return {
        "locator": locator,
        "corpus": corpus,
        "status": "ok",
        "n": 0,
        "precision": None,
        "recall": None,
        "f1": None,
        "f1_ci": None,
        "texts_per_s": None,
        "fit_s": None,
        "device": None,
        "signature": signature,
    }
