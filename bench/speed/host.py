"""The host's ceiling: how fast `locate` would be if its networks took no time."""

import time
from collections.abc import Callable


def host_seconds(work: Callable[[], object], wait: Callable[[], object] = lambda: None) -> float:
    """The time of `work` outside every torch module. `wait` returns once the device has done its queue."""
    from torch.nn.modules.module import register_module_forward_hook, register_module_forward_pre_hook

    depth = 0
    spent = 0.0

    def enter(*_: object) -> None:
        nonlocal depth, spent
        if not depth:
            spent += time.perf_counter()
        depth += 1

    def leave(*_: object) -> None:
        nonlocal depth, spent
        depth -= 1
        if not depth:
            wait()
            spent -= time.perf_counter()

    with register_module_forward_pre_hook(enter), register_module_forward_hook(leave, always_call=True):
        wait()
        spent -= time.perf_counter()
        work()
        return spent + time.perf_counter()
