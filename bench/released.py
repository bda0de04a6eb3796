"""Module paths of earlier releases, which keep working. Nothing in this project uses them."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

# A module that was split has several homes, which are searched in order.
MOVED = {
    "bench.ablation": ["bench.studies.ablation"],
    "bench.ablation.page": ["bench.studies.ablation.page"],
    "bench.ablation.study": ["bench.studies.ablation.study"],
    "bench.analysis": ["bench.studies.analysis"],
    "bench.analysis.aspects": ["bench.studies.analysis.aspects"],
    "bench.analysis.ensemble": ["bench.studies.analysis.ensemble"],
    "bench.analysis.errors": ["bench.studies.analysis.errors"],
    "bench.analysis.experts": ["bench.studies.analysis.experts"],
    "bench.analysis.subject": ["bench.studies.analysis.subject"],
    "bench.answers": ["bench.scoring.answers"],
    "bench.audit": ["bench.studies.audit"],
    "bench.cache": ["bench.running.cache"],
    "bench.cluster": ["bench.running.cluster"],
    "bench.compare": ["bench.report.regression"],
    "bench.exchange": ["bench.running.exchange", "bench.released_calls"],
    "bench.files": ["bench.results.files"],
    "bench.finder": ["punbench.finder"],
    "bench.gold": ["bench.results.gold", "bench.scoring.answer_key"],
    "bench.jobs": ["bench.running.jobs"],
    "bench.machine": ["bench.results.machine"],
    "bench.measures": ["bench.scoring.measures"],
    "bench.plan": ["bench.running.plan"],
    "bench.predictions": ["bench.results.predictions"],
    "bench.presets": ["bench.results.presets"],
    "bench.progress": ["bench.running.progress", "bench.wording"],
    "bench.recipes": ["bench.running.recipes"],
    "bench.runner": ["bench.running.runner", "bench.running.workers", "bench.released_calls"],
    "bench.sources": ["bench.results.sources"],
    "bench.spacy_component": ["punbench.spacy_component"],
    "bench.speed.records": ["bench.results.speed_records"],
    "bench.stats": ["bench.scoring.stats"],
    "bench.store": ["bench.results.store"],
    "bench.table": ["bench.scoring.table"],
}


class _Importer:
    """Both a finder and its loader. Their base classes would slow every start."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in MOVED else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        homes = list(map(import_module, MOVED[module.__name__]))
        if len(homes) == 1:
            sys.modules[module.__name__] = homes[0]  # the very module, so that a patch to it takes effect
            return
        for home in reversed(homes):
            vars(module).update({name: value for name, value in vars(home).items() if name[0] != "_"})


def install() -> None:
    # First, or the files of a moved package would be imported a second time under their old names.
    sys.meta_path.insert(0, _Importer())
