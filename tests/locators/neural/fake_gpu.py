"""A device that is not the host, without a GPU: its tensors have shapes and no values."""

from collections import defaultdict

import torch
from torch._subclasses.fake_tensor import FakeTensor, FakeTensorMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

DEVICE = torch.device("meta")
_READS = ("_local_scalar_dense", "item", "is_nonzero")


def switches():
    return torch.get_deterministic_debug_mode(), torch.backends.cuda.cudnn_sdp_enabled()


class FakeGpu(TorchDispatchMode):
    """Work on the device goes to FakeTensorMode, which refuses a tensor left on the host as CUDA does.

    Work on the host stays real, since its values steer the loops. What is read back is all ones.
    `ran` has, for each operator on the device, the `switches` that it ran under.
    """

    def __init__(self):
        super().__init__()
        self.fake = FakeTensorMode(allow_non_fake_inputs=True)
        self.ran = defaultdict(set)

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        kwargs, name = kwargs or {}, operator.overloadpacket.__name__
        if operator.namespace == "prim":
            return operator(*args, **kwargs)
        given = [getattr(leaf, "device", leaf) for leaf in tree_leaves((args, kwargs))]
        if not any(isinstance(place, torch.device) and place.type == DEVICE.type for place in given):
            return operator(*args, **kwargs)
        if name == "detach_":  # `torch.tensor(..., device=...)` makes its tensor out of any mode's sight
            return args[0]
        if name in _READS:
            return torch.ones((), dtype=args[0].dtype).item()
        self.ran[name].add(switches())
        with self.fake:
            result = operator(*args, **kwargs)
        if isinstance(result, FakeTensor) and result.device.type == "cpu":
            return torch.ones(result.shape, dtype=result.dtype)
        return result
