"""Time this checkout beside another, and print a table. Run it on an idle machine, with the corpora and the
encoders already downloaded."""

import argparse
import os
import runpy
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

HERE = Path(__file__).resolve().parents[1]
Figures = dict[str, float]
_CEILING_OF = "--ceiling-of"
_REPEATS, _POLL_S = 5, 0.05
# One full pass of the garbage collector can take as long as five calls, and falls in some calls only.
_CEILING_CALLS = 30


class Tree:
    """Commands get the tree's own code, and a cache and a folder for results that start empty."""

    def __init__(self, root: Path, scratch: Path) -> None:
        self.root, self.scratch = root, scratch

    def start(self, name: str, *arguments: str) -> subprocess.Popen[bytes]:
        """Commands of one `name` share their cache, their folder and their log."""
        (folder := self.scratch / name).mkdir(exist_ok=True)
        environment = os.environ | {"PYTHONPATH": str(self.root), "PUNBENCH_CACHE": str(folder / "cache")}
        with (folder / "log").open("wb") as log:
            command = [sys.executable, *arguments]
            return subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)

    def finish(self, name: str, process: subprocess.Popen[bytes]) -> float:
        """Returns the peak memory of its largest process, in GB."""
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise SystemExit(f"{name} failed in {self.root}:\n{self.log(name)}")
        return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9

    def log(self, name: str) -> str:
        return (self.scratch / name / "log").read_text(encoding="utf-8")

    def seconds(self, names: Sequence[str], *arguments: str) -> float:
        """Until one command for each name has ended, when all start at once."""
        began = time.perf_counter()
        for name, process in [(name, self.start(name, "-m", "bench", *arguments)) for name in names]:
            self.finish(name, process)
        return time.perf_counter() - began


def first_run(tree: Tree, locators: str, corpora: str) -> Figures:
    """Also says when the leaderboard first has a row of the slowest locator without an encoder."""
    from locators import registry

    asked = registry.LOCATORS if locators == "all" else locators.split(",")
    plain = [name for name in asked if not registry.entry(name).encoder] or list(asked)
    awaited = max(plain, key=lambda name: registry.entry(name).cost)
    command = ["run", "--locators", locators, *(["--corpora", corpora] if corpora else [])]
    page = tree.scratch / "run/reports/latest/leaderboard.md"
    began, seen = time.perf_counter(), {}
    with ThreadPoolExecutor(1) as waiter:
        peak = waiter.submit(tree.finish, "run", tree.start("run", "-m", "bench", *command))
        ended = False
        while not ended:
            time.sleep(_POLL_S)
            ended = peak.done()
            if len(seen) < 2 and page.exists():
                seen.setdefault("its first leaderboard, s", time.perf_counter() - began)
                if awaited in page.read_text(encoding="utf-8"):
                    seen[f"its first with {awaited}, s"] = time.perf_counter() - began
    cold = {f"run --locators {locators}, empty cache, s": time.perf_counter() - began}
    warm = {"the same again, s": tree.seconds(["run"], *command)}
    return cold | seen | {"its peak memory, GB": peak.result()} | warm


def rankers(tree: Tree, corpora: str) -> Figures:
    command = "run", "--locators", "ranker", "--corpora", corpora or "puntuguese"
    one, two = tree.seconds(["alone"], *command), tree.seconds(["left", "right"], *command)
    return {"one ranker run, s": one, "two at once, s": two, "two over one": two / one}


def ceiling(tree: Tree, locator: str) -> Figures:
    tree.finish(locator, tree.start(locator, str(Path(__file__).resolve()), _CEILING_OF, locator))
    return {f"host's ceiling of {locator}, texts/s": float(tree.log(locator).split()[-1])}


def _print_ceiling(locator: str) -> None:
    """In the tree's own process, by this checkout's clock, and in a GPU's batches. The networks' time is left
    out, so they are tiny. It is the mean, so that the garbage collector's pauses count."""
    from corpora import catalog
    from locators import registry

    host_seconds = runpy.run_path(str(HERE / "bench/speed/host.py"))["host_seconds"]
    (fold,) = catalog.load("puntuguese").folds
    fitted = registry.create(
        locator, encoder="random-weights:tiny", epochs=0, device="cpu", token_budget=32768
    )
    fitted.fit([item.example for item in fold.train], [])
    texts = [item.example.text for item in (*fold.train, *fold.dev)]
    fitted.locate(texts)
    seconds = [host_seconds(partial(fitted.locate, texts)) for _ in range(_CEILING_CALLS)]
    print(len(texts) / statistics.fmean(seconds))


def start_up(tree: Tree) -> Figures:
    return {"--help, s": statistics.median(tree.seconds(["help"], "--help") for _ in range(_REPEATS))}


def main() -> None:
    from bench.report.grid import grid
    from bench.results import machine

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="the root of another checkout")
    parser.add_argument("--only", nargs="+", choices=["run", "rankers", "gameiro", "moe", "pivot", "help"])
    parser.add_argument("--locators", default="all", help="for the item run")
    parser.add_argument("--corpora", default="", help="by default run's own, and puntuguese for rankers")
    parser.add_argument("--out", type=Path, help="a file for the table")
    arguments = parser.parse_args()
    if not (arguments.other / "bench/__main__.py").is_file():
        parser.error(f"{arguments.other} is not a checkout of punbench.")
    items: dict[str, Callable[[Tree], Figures]] = {
        "run": partial(first_run, locators=arguments.locators, corpora=arguments.corpora),
        "rankers": partial(rankers, corpora=arguments.corpora),
        **{name: partial(ceiling, locator=name) for name in ("gameiro", "moe", "pivot")},
        "help": start_up,
    }
    rows = []
    with tempfile.TemporaryDirectory() as theirs, tempfile.TemporaryDirectory() as ours:
        trees = Tree(arguments.other.resolve(), Path(theirs)), Tree(HERE, Path(ours))
        for item in dict.fromkeys(arguments.only or items):
            before, after = map(items[item], trees)
            for name in filter(after.__contains__, before):
                pair = before[name], after[name]
                figures = [f"{figure:,.2f}" if figure < 100 else f"{figure:,.0f}" for figure in pair]
                rows.append([name, *figures, f"{pair[1] / pair[0]:.3g}"])
                print(*rows[-1], sep="  ", file=sys.stderr, flush=True)  # a later item may fail
    table = grid(["what", "the other checkout", "this one", "this over the other"], rows)
    page = f"On {machine.device_name('cpu')}.\n\n{table}\n"
    print(page, end="")
    if arguments.out:
        arguments.out.write_text(page, encoding="utf-8")


if __name__ == "__main__":
    if sys.argv[1:2] == [_CEILING_OF]:
        _print_ceiling(sys.argv[2])
    else:
        main()
