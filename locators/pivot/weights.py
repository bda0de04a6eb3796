"""Saving a small network, at a chosen precision."""

from pathlib import Path

import torch
from safetensors.torch import save_file


def save_weights(network: torch.nn.Module, path: Path, dtype: torch.dtype) -> None:
    """Only what it learned is cast. Its buffers scale its inputs, and keep their precision."""
    cast = {key: values.detach().to(dtype) for key, values in network.named_parameters()}
    save_file(network.state_dict() | cast, path)
