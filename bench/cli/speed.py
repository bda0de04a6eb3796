"""`speed`: throughput, latency, memory and load time."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option

from bench.cli import common
from bench.cli.common import say, say_columns, tell
from bench.results import presets
from bench.results.sources import Source
from bench.running.recipes import recipes
from corpora.corpus import CorpusUnavailable

# A GPU gets through a CPU's texts before it is warm.
_TEXTS = {"cpu": 500, "mps": 2000, "cuda": 20_000}


def _say_table(records: list[dict[str, Any]]) -> None:
    from bench.report.grid import rate

    def spread(record: dict[str, Any], name: str) -> str:
        return (
            f"{rate(record[name])} ({' to '.join(map(rate, record[f'{name}_range']))})"
            if record.get(name)
            else "-"
        )

    compared = {"host_texts_per_s": "host's ceiling", "pipeline_texts_per_s": "pipeline"}
    compared = {name: title for name, title in compared.items() if any(name in r for r in records)}
    header = [
        "locator",
        "texts/s",
        *compared.values(),
        "first pass",
        "tokens/s",
        "training texts/s",
        "ms: median, 95%",
        "MB",
        "load s",
    ]
    rows = [
        [
            *(
                r["locator"],
                *(spread(r, name) for name in ("texts_per_s", *compared)),
                rate(r["first_pass_texts_per_s"]),
                rate(r["tokens_per_s"]),
            ),
            *(spread(r, "train_texts_per_s"), f"{r['latency_ms_median']:.3g}, {r['latency_ms_p95']:.3g}"),
            *(f"{r['peak_memory_mb']:,}", f"{r['load_s']:.1f}", f"{r['precision']} on {r['device_name']}"),
        ]
        for r in records
    ]
    say("Timed on {texts:,} texts ({timed_on}). Median and range of {repeats} repeats.".format(**records[0]))
    if records[0]["random_weights"]:
        say("Random weights and a stand-in tokenizer: these figures say nothing of accuracy.")
    say_columns([[*header, "device"], *rows])


def speed(
    locators: common.Locators = "all",
    corpus: Annotated[str | None, Option(help="The texts to time. Default: puntuguese.")] = None,
    preset: common.PresetName = presets.DEFAULT,
    device: common.Device = "auto",
    random_weights: Annotated[bool, Option("--random-weights", help="Needs no download or corpus.")] = False,
    as_json: common.Json = False,
    out: Annotated[Path, Option(help="The folder whose leaderboard gets the figures.")] = Path(
        "reports/latest"
    ),
    texts: Annotated[int | None, Option(min=1, max=10**6, help="Default: 500, or 20,000 on CUDA.")] = None,
    repeats: Annotated[int, Option(min=1, max=100)] = 3,
    assignments: common.Assignments = None,
    tag: common.Tag = "",
    lang: common.Language = None,
    encoding: common.Encoding = "utf-8",
    columns: common.Columns = "",
    pipeline: Annotated[bool, Option("--pipeline", help="Also time the transformers pipeline.")] = False,
) -> None:
    """Measure speed fairly. Run it on an idle machine."""
    from bench.report import publish
    from bench.results import speed_records as records
    from bench.results import store
    from bench.speed import measure, workload
    from locators.neural.devices import choose_device

    chosen = presets.load(preset)
    wanted = recipes(locators, chosen, assignments or [], tag, device)
    kind = choose_device(device).type
    count = texts or _TEXTS[kind]
    if random_weights and corpus is None:
        work = workload.made_up(count, lang or "pt")
    else:
        try:
            source = Source(corpus or "puntuguese", lang, encoding, columns=columns)
            work = workload.of_corpus(source.load(chosen), count)
        except CorpusUnavailable as error:
            raise CorpusUnavailable(f"{error} Or time made-up texts with --random-weights.") from error
    measured, failed = [], False
    for record in measure.measure(wanted, work, measure.Options(repeats, random_weights, pipeline)):
        if as_json:
            say(json.dumps(record))
        if record["status"] != "ok":
            tell(f"{record['locator']} {record['status']}: {record['reason']}")
            failed |= record["status"] == "failed"
            continue
        notes = [f"without its {stage}, for lack of a package" for stage in record["left_out"]]
        tell(
            ", ".join(
                [f"Timed {record['locator']}", *notes, *["but other work was running"] * (not record["idle"])]
            )
        )
        measured.append(record)
        with store.locked(out):
            records.add(out, [record])
    if measured and not as_json:
        _say_table(measured)
    if measured and store.has_results(out):
        with store.locked(out):
            publish(store.read(out))
    raise Exit(int(failed))
