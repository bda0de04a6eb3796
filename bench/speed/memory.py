"""The most memory that this process has held. No library asks all three systems."""

import re
import sys
from pathlib import Path

import psutil


def peak_bytes() -> int:
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset
    if sys.platform == "linux":  # where getrusage would start from the peak of the process that started it
        (kilobytes,) = re.findall(rb"VmHWM:\s*(\d+)", Path("/proc/self/status").read_bytes())
        return 1024 * int(kilobytes)
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
