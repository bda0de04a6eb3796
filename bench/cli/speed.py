"""`speed`: throughput, latency, memory and load time."""

import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Exit, Option

from bench import UsageError
from bench.cli import common
from bench.cli.common import say, say_columns
from bench.cli.run import Train, corpus_names
from bench.results import presets
from bench.telling import tell
from corpora.corpus import CorpusUnavailable

if TYPE_CHECKING:
    from bench.results.gold import Gold

# A GPU gets through a CPU's texts before it is warm.
_TEXTS = {"cpu": 500, "mps": 2000, "cuda": 20_000}
_USUAL_CORPUS = "puntuguese"


def _say_table(records: list[dict[str, Any]]) -> None:
    from bench.report.grid import rate

    def spread(record: dict[str, Any], name: str) -> str:
        if not record.get(name):
            return "-"
        return f"{rate(record[name])} ({' to '.join(map(rate, record[f'{name}_range']))})"

    def cells(record: dict[str, Any]) -> dict[str, str]:
        on_gpu = record.get("peak_gpu_memory_mb")
        latency = "-"
        load = "-"
        if not record["throughput_only"]:
            latency = f"{record['latency_ms_median']:.3g}, {record['latency_ms_p95']:.3g}"
            load = f"{record['load_s']:.1f}"
        return {
            "locator": record["locator"],
            "texts/s": spread(record, "texts_per_s"),
            "host's ceiling": spread(record, "host_texts_per_s"),
            "pipeline": spread(record, "pipeline_texts_per_s"),
            "first pass": rate(record["first_pass_texts_per_s"]),
            "tokens/s": rate(record["tokens_per_s"]),
            "training texts/s": spread(record, "train_texts_per_s"),
            "ms: median, 95%": latency,
            "host MB": f"{record['peak_memory_mb']:,}",
            "GPU MB": "-" if on_gpu is None else f"{on_gpu:,}",
            "load s": load,
            "device": f"{record['precision']} on {record['device_name']}",
        }

    rows = list(map(cells, records))
    header = [title for title in rows[0] if any(row[title] != "-" for row in rows)]
    say("Timed on {texts:,} texts ({timed_on}). Median and range of {repeats} repeats.".format(**records[0]))
    if records[0]["random_weights"]:
        say("Random weights and a stand-in tokenizer: these figures say nothing of accuracy.")
    say_columns([header, *([row[title] for title in header] for row in rows)])


def _default_corpus(keys: list["Gold"]) -> str:
    """`keys` are those of the folder's tables."""
    names = [gold.source.name for gold in keys]
    return names[0] if names and _USUAL_CORPUS not in names else _USUAL_CORPUS


def speed(
    locators: common.Locators = "all",
    corpus: Annotated[str | None, Option(help="Default: puntuguese, or one that --out holds.")] = None,
    preset: Annotated[str, Option(help="quick, standard or paper. Default: that of --out, or quick.")] = "",
    device: common.Device = "auto",
    random_weights: Annotated[bool, Option("--random-weights", help="Needs no download or corpus.")] = False,
    as_json: common.Json = False,
    out: Annotated[Path, Option(help="The folder whose leaderboard gets the figures.")] = common.LATEST,
    texts: Annotated[int | None, Option(min=1, max=10**6, help="Default: 500, or 20,000 on CUDA.")] = None,
    repeats: Annotated[int, Option(min=1, max=100)] = 3,
    assignments: common.Assignments = None,
    tag: common.Tag = "",
    lang: common.Language = None,
    encoding: common.Encoding = "utf-8",
    columns: common.Columns = "",
    skip_bad_rows: common.SkipBadRows = False,
    pipeline: Annotated[bool, Option("--pipeline", help="Also time the transformers pipeline.")] = False,
    throughput_only: Annotated[bool, Option("--throughput-only", help="Time only texts/s.")] = False,
    train: Train = "",
    puns_only: Annotated[
        bool, Option("--puns-only", help="Every made-up text has a pun, as in SemEval.")
    ] = False,
) -> None:
    """Measure speed fairly. Run it on an idle machine."""
    from bench.board import held
    from bench.report import publish
    from bench.results import speed_records as records
    from bench.results import store
    from bench.results.locking import locked
    from bench.running.recipes import recipes
    from bench.speed import measure, workload
    from locators.neural.devices import choose_device

    stored = store.read(out).results if store.has_scores(out) else {}
    chosen = presets.load(preset or stored.get("preset", presets.DEFAULT))
    if stored and chosen.name != stored["preset"]:
        tell(f"Warning: {out} holds rows of the preset '{stored['preset']}', which get no figure.")
    wanted = recipes(locators, chosen, assignments or [], tag, device)
    kind = choose_device(device).type
    count = texts or _TEXTS[kind]
    if random_weights and corpus is None and not train:
        work = workload.made_up(count, lang or "pt", puns_only)
    elif puns_only:
        raise UsageError("--puns-only is for made-up texts. Use it with --random-weights and no corpus.")
    else:
        from bench.running.request import Request  # brings the readers, which a bare GPU image lacks

        request = Request(
            part=stored.get("part", "test"),
            train=corpus_names(train) if train else [],
            lang=lang,
            encoding=encoding,
            columns=columns,
            skip_bad_rows=skip_bad_rows,
        )
        try:
            wanted, training = request.training(chosen, wanted)
            keys = held.keys(out)
            source = held.completed(request.source(corpus or _default_corpus(keys)), keys)
            source = replace(source, sample=0)  # --texts says how many
            work = workload.of_corpus(source.load(chosen, train=training), count)
        except CorpusUnavailable as error:
            raise CorpusUnavailable(f"{error} Or time made-up texts with --random-weights.") from error
    measured = []
    failed = False
    options = measure.Options(repeats, random_weights, pipeline, throughput_only)
    for record in measure.measure(wanted, work, options):
        if as_json:
            say(json.dumps(record))
        if record["status"] != "ok":
            tell(f"{record['locator']} {record['status']}: {record['reason']}")
            failed |= record["status"] == "failed"
            continue
        tell(f"Timed {record['locator']}" + ("." if record["idle"] else ", but other work was running."))
        measured.append(record)
        with locked(out):
            records.add(out, [record])
    if measured and not as_json:
        _say_table(measured)
    if measured and store.has_results(out):
        with locked(out):
            publish(store.read(out))
    if not measured:
        tell("Nothing was timed.")
    raise Exit(1 if failed or not measured else 0)
