"""Where a network runs, and at what precision."""

import ctypes
import os
import platform
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import torch

from locators.interface import LocatorError

_DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}
# A CPU is fastest while activations stay in its cache; a GPU needs large batches to be kept busy.
_TOKEN_BUDGETS = {"cpu": 1536, "mps": 8192, "cuda": 32768}


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    precision: str

    @property
    def dtype(self) -> torch.dtype:
        return _DTYPES[self.precision]

    @property
    def token_budget(self) -> int:
        return _TOKEN_BUDGETS[self.device.type]

    def autocast(self) -> torch.autocast:
        if self.precision == "fp32":
            return torch.autocast(self.device.type, enabled=False)
        return torch.autocast(self.device.type, self.dtype)


def has_kernels(card: str) -> bool:
    """`is_available` asks only the driver. A binary serves its own generation, and PTX every later one."""
    major, minor = torch.cuda.get_device_capability(card)
    built = re.findall(r"(sm|compute)_(\d+)(\d)", " ".join(torch.cuda.get_arch_list()))
    return not built or any(  # ROCm names its targets otherwise
        (int(first), int(second)) <= (major, minor) and (kind == "compute" or int(first) == major)
        for kind, first, second in built
    )


def choose_device(name: str = "auto") -> torch.device:
    """A CUDA card that this torch can use, then MPS, then the CPU, unless one is named."""
    if name == "cpu":  # asking about a card would start CUDA
        return torch.device(name)
    gpus = torch.cuda.device_count() if torch.cuda.is_available() else 0
    cards = ["cuda", *(f"cuda:{index}" for index in range(gpus))] if gpus else []
    others = ["mps", "cpu"] if torch.backends.mps.is_available() else ["cpu"]
    usable = [*filter(has_kernels, cards), *others]
    if name == "auto":
        return torch.device(usable[0])
    if name in usable:
        return torch.device(name)
    choices = ", ".join(["auto", *usable])
    if name in cards:
        major, minor = torch.cuda.get_device_capability(name)
        raise LocatorError(
            f"torch {torch.__version__} has no kernels for '{name}', of compute capability {major}.{minor}. "
            f"Install a build that has, or choose from: {choices}."
        )
    raise LocatorError(f"There is no device '{name}' here. Choose from: {choices}.")


def _is_intel() -> bool:
    about = Path("/proc/cpuinfo")
    return "GenuineIntel" in (about.read_text(encoding="utf-8") if about.exists() else platform.processor())


def _cpu_gains_from_bf16() -> bool:
    """Emulated bf16 is slower than fp32, and so are Intel's bf16 instructions without AMX."""
    return torch.cpu._is_amx_tile_supported() or (torch.cpu._is_avx512_bf16_supported() and not _is_intel())


def _fastest_precision(device: torch.device) -> str:
    if device.type == "cuda":
        # torch's own `is_bf16_supported` answers for the current card, whichever was chosen.
        return "bf16" if torch.version.hip or torch.cuda.get_device_capability(device)[0] >= 8 else "fp16"
    return "bf16" if device.type == "cpu" and _cpu_gains_from_bf16() else "fp32"


@cache
def _keep_to_the_quota() -> None:
    """torch counts the machine's cores, of which a container may have few. A user's own number stands."""
    from joblib import cpu_count

    if (
        not any(map(os.environ.get, ("OMP_NUM_THREADS", "MKL_NUM_THREADS")))
        and cpu_count() < torch.get_num_threads()
    ):
        torch.set_num_threads(cpu_count())


def choose_hardware(device: str = "auto", precision: str = "auto") -> Hardware:
    chosen = choose_device(device)
    if chosen.type == "cpu":
        _keep_to_the_quota()
    return Hardware(chosen, _fastest_precision(chosen) if precision == "auto" else precision)


@cache
def reuse_freed_memory() -> None:
    """glibc returns each batch's activations to the system, and then faults them in again page by page."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        ctypes.CDLL(None).mallopt(trim_threshold, 2**30)
        ctypes.CDLL(None).mallopt(mmap_threshold, 2**25)


def is_out_of_memory(error: RuntimeError) -> bool:
    """Only CUDA has an exception class for this; MPS and the CPU say it in words."""
    message = str(error)
    return isinstance(error, torch.OutOfMemoryError) or any(
        sign in message for sign in ("out of memory", "can't allocate memory")
    )
