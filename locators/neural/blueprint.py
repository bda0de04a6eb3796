"""What a saved encoder model needs besides its weights, so that it loads without the hub."""

import json
from pathlib import Path
from typing import Any

from safetensors.torch import load_model, save_model
from tokenizers import Tokenizer

from locators.neural.encoder import Encoder, as_encoder, auto_class, without_pooler
from locators.neural.windows import Aligner

_FROZEN = "encoder.safetensors"


def save(folder: Path, encoder: Any, aligner: Aligner, state: dict[str, Any]) -> None:
    """`state` is whatever else the locator learned, as JSON."""
    encoder.config.to_json_file(folder / "config.json")
    aligner.tokenizer.save(str(folder / "tokenizer.json"))
    marks = {name: getattr(aligner, name) for name in ("unknown_id", "pad_id", "positions")}
    (folder / "tagger.json").write_text(json.dumps(state | {"aligner": marks}), encoding="utf-8")


def load(folder: Path) -> tuple[Aligner, dict[str, Any]]:
    state = json.loads((folder / "tagger.json").read_bytes())
    return Aligner(Tokenizer.from_file(str(folder / "tokenizer.json")), **state.pop("aligner")), state


def empty_encoder(folder: Path, masked: bool = False) -> Any:
    """The saved architecture, with random weights."""
    from transformers import AutoConfig

    # A folder may have been sent, and an "implementation" can name a kernel to download and run.
    described = json.loads((folder / "config.json").read_bytes())
    config = AutoConfig.for_model(**{k: v for k, v in described.items() if "implementation" not in k})
    return without_pooler(auto_class(masked).from_config(config, trust_remote_code=False))


def save_frozen(folder: Path, model: Any, aligner: Aligner, state: dict[str, Any]) -> None:
    """With the encoder's weights. `state` has a `mask_id` if it is a masked language model."""
    folder.mkdir(exist_ok=True)
    save(folder, model, aligner, state)
    save_model(model, str(folder / _FROZEN))


def load_frozen(folder: Path) -> tuple[Encoder, dict[str, Any]]:
    aligner, state = load(folder)
    load_model(model := empty_encoder(folder, "mask_id" in state), folder / _FROZEN)
    return as_encoder(model, aligner, state.get("mask_id")), state
