"""What a figure was measured on."""

import os
import platform
import re
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from bench import __version__
from bench.wording import counted

_LIBRARIES = ("torch", "transformers", "scikit-learn", "numpy", "spacy", "wordfreq", "epitran")


def cores() -> int:
    """Those that this process may use, by its affinity and its container's quota."""
    from joblib import cpu_count

    return cpu_count()


@cache
def _processor() -> str:
    path = Path("/proc/cpuinfo")
    text = path.read_text(encoding="utf-8") if path.exists() else ""
    facts = dict(re.findall(r"^(.+?)\s*: (.*)$", text, re.MULTILINE))
    if "model name" not in facts:
        return platform.processor() or platform.machine()
    # A cloud's processors of different generations can share a name.
    return f"{facts['model name']} (family {facts.get('cpu family')}, model {facts.get('model')})"


def device_name(kind: str) -> str:
    """`kind` may name a card, as cuda:1 does."""
    if kind.startswith("cuda"):
        import torch

        return torch.cuda.get_device_name(kind)
    if kind == "mps":
        return f"Apple GPU ({_processor()})"
    threads = os.environ.get("OMP_NUM_THREADS", "")
    used = min(cores(), int(threads)) if threads.isdecimal() else cores()
    return f"{_processor()}, {counted(used, 'core')}"


@cache
def _libraries() -> dict[str, str]:
    return {name: found.version for name in _LIBRARIES for found in metadata.distributions(name=name)}


def environment() -> dict[str, Any]:
    system = {"python": platform.python_version(), "system": f"{platform.system()} {platform.machine()}"}
    return {"punbench": __version__, **system, "processor": device_name("cpu"), **_libraries()}
