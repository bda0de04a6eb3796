"""Which of torch's kernels a CUDA GPU runs."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import torch
import torch.utils.deterministic


@contextmanager
def steady_kernels(device: torch.device) -> Iterator[None]:
    """Work on this card, with kernels that repeat their answers and need no plan for a new shape.

    The switches belong to the whole process, so they are put back for a user's own code.
    """
    with ExitStack() as undo:
        # A CPU repeats its answers as it is, and MPS lacks deterministic kernels that training needs.
        if device.type not in ("cpu", "mps"):
            # Pinned memory and autocast's checks go to the current card. -1 leaves it as it is.
            undo.enter_context(torch.cuda.device(-1 if device.index is None else device.index))
            # cuDNN's attention builds a plan for each new shape, and most batches have one.
            undo.callback(torch.backends.cuda.enable_cudnn_sdp, torch.backends.cuda.cudnn_sdp_enabled())
            torch.backends.cuda.enable_cudnn_sdp(False)
            # index_add, and the gradients of index_select, gather and attention, add in any order.
            # At "warn", attention would go on doing so.
            os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")  # older torch refuses without it
            undo.callback(torch.set_deterministic_debug_mode, torch.get_deterministic_debug_mode())
            torch.set_deterministic_debug_mode("error")
            # That mode would also fill every new tensor, at the cost of a kernel each.
            memory, fills = torch.utils.deterministic, "fill_uninitialized_memory"
            undo.callback(setattr, memory, fills, getattr(memory, fills))
            setattr(memory, fills, False)
        yield
