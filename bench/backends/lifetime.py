"""No process outlives its use: not one that a locator started, and not after a crash or a kill."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

if sys.platform == "win32":
    import ctypes
    from ctypes import wintypes

    _EXTENDED_LIMITS = 9
    _KILL_ON_CLOSE = 0x2000
    _MAY_SET_QUOTA_AND_TERMINATE = 0x0101

    class _Limits(ctypes.Structure):
        """JOBOBJECT_EXTENDED_LIMIT_INFORMATION of 64-bit Windows. Only its flags are used."""

        _fields_ = (("times", ctypes.c_int64 * 2), ("flags", wintypes.DWORD), ("rest", ctypes.c_int64 * 15))

    @contextmanager
    def ended_together(process: subprocess.Popen[bytes]) -> Iterator[None]:
        """Windows ends the processes of a job when its handle is closed, as it is when we are killed."""
        kernel = ctypes.WinDLL("kernel32")
        kernel.CreateJobObjectW.restype = wintypes.HANDLE
        kernel.OpenProcess.restype = wintypes.HANDLE
        job = wintypes.HANDLE(kernel.CreateJobObjectW(None, None))
        member = wintypes.HANDLE(kernel.OpenProcess(_MAY_SET_QUOTA_AND_TERMINATE, False, process.pid))
        limits = _Limits(flags=_KILL_ON_CLOSE)
        kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits))
        kernel.AssignProcessToJobObject(job, member)
        kernel.CloseHandle(member)
        try:
            yield
        finally:
            process.kill()
            kernel.CloseHandle(job)

else:

    @contextmanager
    def ended_together(process: subprocess.Popen[bytes]) -> Iterator[None]:
        """The process leads a group. If we are killed, a shell sees its input close, and ends that group."""
        command = ["/bin/sh", "-c", f"read nothing; kill -s KILL -- -{process.pid}"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as shell:
            try:
                yield
            finally:
                with suppress(ProcessLookupError, PermissionError):  # none is left; macOS says the second
                    os.killpg(process.pid, signal.SIGKILL)
                shell.kill()
