"""Finding and loading a pretrained encoder. What is cached is used without asking the network."""

import copy
import hashlib
import os
import sys
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import takewhile
from pathlib import Path
from textwrap import shorten
from typing import Any

import torch
from torch import nn

from locators.interface import LocatorError
from locators.neural import standin
from locators.neural.devices import Hardware
from locators.neural.windows import Aligner

_STANDIN_SEED = 0
_WEIGHTS = "model.safetensors"


def _cause(error: Exception) -> str:
    return shorten((str(error).strip() or type(error).__name__).splitlines()[0], 160, placeholder="").rstrip(
        "."
    )


def _unloadable(name: str, error: Exception) -> LocatorError:
    return LocatorError(
        f"The encoder '{name}' will not load ({_cause(error)}). "
        "Check its name and the network, or name another with --set LOCATOR.encoder=NAME_OR_FOLDER."
    )


def revision(name: str) -> str:
    """The commit of a hub model, written NAME or NAME@REVISION, or a hash of a local folder's files."""
    if name.startswith(standin.PREFIX):
        standin.shape(name)
        return "random"
    if Path(name).is_dir():
        digest = hashlib.sha256()
        for path in sorted(filter(Path.is_file, Path(name).iterdir())):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()[:40]
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    repository, _, wanted = name.partition("@")
    try:
        cached = try_to_load_from_cache(repository, "config.json", revision=wanted or None)
        if not isinstance(cached, str):
            cached = hf_hub_download(repository, "config.json", revision=wanted or None)
    except Exception as error:  # the hub's errors have no common base
        raise _unloadable(name, error) from error
    return Path(cached).parent.name


def encoder_facts(name: str, hardware: Hardware) -> dict[str, Any]:
    """The part of a fingerprint that every encoder model has."""
    where = {"device": hardware.device.type, "precision": hardware.precision}
    return {"encoder": name, "revision": revision(name)} | where


def _layers(model: Any, setting: str) -> nn.ModuleList:
    depth = model.config.num_hidden_layers
    stacks = [m for m in model.modules() if isinstance(m, nn.ModuleList) and len(m) == depth]
    if not stacks:
        raise LocatorError(f"This encoder's layers cannot be taken apart. Set {setting}=0.")
    return stacks[0]


def _cut(model: Any, depth: int) -> Any:
    if 0 < depth < model.config.num_hidden_layers:
        del _layers(model, "depth")[depth:]
        model.config.num_hidden_layers = depth
        if getattr(model.config, "layer_types", None):
            model.config.layer_types = model.config.layer_types[:depth]
    return model


def _sharing(model: Any, frozen: Iterable[nn.Parameter]) -> Any:
    shared = {id(parameter): nn.Parameter(parameter.data, requires_grad=False) for parameter in frozen}
    return copy.deepcopy(model, shared)


@dataclass(frozen=True)
class Encoder:
    """`whole` is the masked language model that `model` is the body of, if that was asked for.

    Both are cached, so only the copies that the methods give may be trained or moved to a device.
    """

    model: Any
    aligner: Aligner
    whole: Any = None
    mask_id: int = 0
    name: str = ""  # with its revision, unless it came from a saved model

    def _below(self, layer: int) -> list[nn.Parameter]:
        """The parameters that come before a layer, embeddings included."""
        first_trained = next(_layers(self.model, "trained_layers")[layer].parameters())
        return list(takewhile(lambda parameter: parameter is not first_trained, self.model.parameters()))

    def fresh_model(self, freeze_embeddings: bool, trained_layers: int = 0, depth: int = 0) -> Any:
        """A copy to train, of the lowest `depth` layers, or all for 0.

        What is frozen is shared: embeddings alone are most of a multilingual model.
        """
        frozen = [self.model.get_input_embeddings().weight] if freeze_embeddings else []
        kept = min(depth or self.model.config.num_hidden_layers, self.model.config.num_hidden_layers)
        if 0 < trained_layers < kept:
            frozen = self._below(kept - trained_layers)
        return _cut(_sharing(self.model, frozen), depth)

    def frozen_model(self, depth: int) -> Any:
        """The lowest `depth` layers, or all for 0. Every weight is shared."""
        return _cut(_sharing(self.model, self.model.parameters()), depth)

    def frozen_whole(self) -> Any:
        """The masked language model. Every weight is shared."""
        return _sharing(self.whole, self.whole.parameters())


def without_pooler(model: Any) -> Any:
    """No head here reads the pooled output, and many checkpoints lack its weights."""
    if getattr(model, "pooler", None) is not None:
        model.pooler = None
    return model


def auto_class(masked: bool) -> Any:
    from transformers import AutoModel, AutoModelForMaskedLM

    return AutoModelForMaskedLM if masked else AutoModel


def as_encoder(model: Any, aligner: Aligner, mask_id: int | None = None) -> Encoder:
    """With a `mask_id`, the model is a masked language model."""
    if mask_id is None:
        return Encoder(without_pooler(model), aligner)
    return Encoder(without_pooler(model.base_model), aligner, model, mask_id)


def _from_pretrained(source: str, masked: bool, **where: Any) -> Encoder:
    from transformers import AutoTokenizer

    model, report = auto_class(masked).from_pretrained(
        source, dtype=torch.float32, trust_remote_code=False, output_loading_info=True, **where
    )
    # transformers would fill these with random numbers.
    if missing := sorted(key for key in report["missing_keys"] if not key.startswith("pooler.")):
        wanted = " of a masked language model" if masked else ""
        raise OSError(f"its checkpoint lacks {len(missing)} weights{wanted}, such as {missing[0]}")
    tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=False, **where)
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise OSError("it has no tokenizer files")
    positions = min(tokenizer.model_max_length, getattr(model.config, "max_position_embeddings", 512) - 2)
    unknown = tokenizer.unk_token_id if tokenizer.unk_token_id is not None else tokenizer.mask_token_id
    aligner = Aligner(tokenizer.backend_tokenizer, unknown or 0, tokenizer.pad_token_id or 0, positions)
    return as_encoder(model, aligner, tokenizer.mask_token_id if masked else None)


@lru_cache(maxsize=1)
def _load(name: str, commit: str, masked: bool = False) -> Encoder:
    from transformers import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    # For .bin weights, a thread would ask the hub to convert them, even with local_files_only.
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
    if name.startswith(standin.PREFIX):
        torch.manual_seed(_STANDIN_SEED)
        model = auto_class(masked).from_config(standin.config(name))
        return as_encoder(model, Aligner(standin.tokenizer(), 1, 0, 512), 1 if masked else None)
    if Path(name).is_dir():
        return _from_pretrained(name, masked)
    repository = name.partition("@")[0]
    try:
        return _from_pretrained(repository, masked, revision=commit, local_files_only=True)
    except (OSError, ValueError):
        return _from_pretrained(repository, masked, revision=commit)


def load_encoder(name: str, masked: bool = False) -> Encoder:
    """With `masked`, it comes with the head that predicts a hidden word."""
    commit = revision(name)
    try:
        return replace(_load(name, commit, masked), name=f"{name.partition('@')[0]}@{commit}")
    except Exception as error:  # a damaged checkpoint can raise nearly anything
        raise _unloadable(name, error) from error


def download(name: str) -> None:
    """Fetch the weights of NAME@COMMIT with a progress bar, unless they are cached."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.utils import enable_progress_bars

    repository, _, commit = name.partition("@")
    if not isinstance(try_to_load_from_cache(repository, _WEIGHTS, revision=commit), str):
        print(f"Downloading {repository}, once.", file=sys.stderr)
        enable_progress_bars()
        try:
            hf_hub_download(repository, _WEIGHTS, revision=commit)
        except Exception as error:  # the hub's errors have no common base
            raise LocatorError(
                f"{repository} cannot be downloaded ({_cause(error).partition('. ')[0]}). "
                "Check the network and HF_HUB_OFFLINE. The locator ranker needs no download."
            ) from error
