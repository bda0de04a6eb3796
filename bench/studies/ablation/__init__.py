"""What each part or setting of a locator adds."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from bench import UsageError
from bench.results import presets, store
from bench.results.sources import Source
from bench.running import workers
from bench.running.recipes import Recipe, recipes
from bench.studies.ablation import page, study, varied
from bench.studies.ablation.study import Record


@dataclass(frozen=True)
class Ablation:
    """The flags of `ablate`. `given` has a class or an instance from Python, by the name in `locator`."""

    locator: str
    vary: Sequence[str] = ()
    source: Source | None = None
    preset: str = ""
    assignments: Sequence[str] = ()
    seeds: int | None = None
    part: str = ""
    device: str = "auto"
    jobs: int = 0
    scheduler: str = ""
    resume: bool = False
    given: Mapping[str, object] = field(default_factory=dict)

    def recipe(self, *more: str) -> Recipe:
        """The locator with its `assignments`, and then these."""
        listed = "" if self.given else self.locator
        assignments = [*self.assignments, *(f"{self.locator}.{assignment}" for assignment in more)]
        preset = presets.load(self.preset or presets.DEFAULT)
        found = recipes(listed, preset, assignments, "", self.device, self.given, self.seeds or varied.SEEDS)
        if len(found) > 1:
            raise UsageError("ablate takes one locator. Name it with --locator.")
        return found[0]

    @property
    def flags(self) -> list[str]:
        """Those that its recipe does not know."""
        flags = [word for text in self.vary for word in ("--vary", text)]
        if self.source:
            flags += ["--corpus", self.source.name, *self.source.flags]
        if self.part:
            flags += ["--part", self.part]
        if self.seeds:
            flags += ["--seeds", str(self.seeds)]
        return flags


def ablate(request: Ablation, out: Path | None, tell: Callable[[str], None]) -> tuple[list[Record], str]:
    """The study's tables, and its page. With `out`, both are saved there."""
    if out and not request.preset and store.has_scores(out):
        request = replace(request, preset=store.read(out).results["preset"])
    if request.vary:
        base = request.recipe()
        chosen = varied.study(base, request.vary, request.recipe, request.source)
    else:
        chosen = study.load(request.locator, request.source)
        base = request.recipe()
    if request.part and request.part != chosen["part"]:
        chosen = study.on_part(chosen, request.part)
    if out:
        out.mkdir(parents=True, exist_ok=True)
        page.require_ours(out, base.runs)
    with workers.start(request.jobs, request.scheduler, [request.device]) as pool:
        tables = study.run(chosen, base, request.seeds, request.resume, pool, tell)
    text = page.text(base, tables, request.flags)
    if out:
        page.write(out, base, tables, text)
    return tables, text
