"""The folder that a run goes to, and what the run takes from it."""

from dataclasses import replace
from pathlib import Path

from bench.results import store
from bench.running.request import Request


def _default_folder(request: Request) -> Path:
    """A trial has a folder of its own, so that it never takes the place of the test rows."""
    name = store.LATEST.name
    if request.part == "dev":
        name += "-dev"
    if request.sample:
        name += "-sample"
    return store.LATEST.with_name(name)


def aimed(request: Request) -> tuple[Request, Path]:
    """The request with what it left open filled in, and its folder."""
    if request.out and store.has_scores(request.out):
        held = store.read(request.out).results
        request = replace(request, preset=request.preset or held["preset"], part=request.part or held["part"])
    return replace(request, part=request.part or "test"), request.out or _default_folder(request)
