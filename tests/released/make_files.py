"""Write a release's folder: one of every stored format, with the answers that the release gave.

Run it only with the release's code, unpacked in RELEASE. What it wrote is never renewed to mend a test.

    PYTHONPATH=RELEASE python tests/released/make_files.py RELEASE NEW_FOLDER
"""

import io
import json
import lzma
import os
import shutil
import sys
import tempfile
import threading
from contextlib import chdir, redirect_stdout
from pathlib import Path
from string import ascii_lowercase
from typing import Any

import bench
from bench.cli import main as punbench
from corpora import catalog
from locators import registry

_TAGGER = (
    "encoder=toy-encoder precision=fp32 epochs=8 batch_size=8 learning_rate=0.01 freeze_embeddings=false"
)
_SMALL = {
    "ranker": "members=2 units=4",
    "pivot": "encoder=toy-encoder precision=fp32 members=2 units=4 depth=2 last_layers=2",
    "gameiro": f"{_TAGGER} threshold=0.1",
    "moe": f"{_TAGGER} threshold=0.3 members=2 last_layers=2 expert_size=4",
}
_PORTUGUESE = ("rarest-word", "vechtomova-best", "pivot", "gameiro-ls", "moe-nogate")


def call(command: str, *more: str, exits: int = 0) -> str:
    with redirect_stdout(io.StringIO()) as printed:
        try:
            punbench([*command.split(), *more])
        except SystemExit as stop:
            if stop.code != exits:
                raise
    return printed.getvalue()


def write_encoder() -> None:
    """Two layers of width 8, over single letters."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *".,?", *ascii_lowercase]
    pieces += [f"##{letter}" for letter in ascii_lowercase]
    BertTokenizer({piece: place for place, piece in enumerate(pieces)}).save_pretrained("toy-encoder")
    shape = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 2, "num_attention_heads": 2}
    torch.manual_seed(0)
    config = BertConfig(vocab_size=len(pieces), max_position_embeddings=130, initializer_range=0.3, **shape)
    BertModel(config).save_pretrained("toy-encoder")


def sentences(language: str) -> list[str]:
    return [" ".join(item.example.tokens) for item in catalog.load(f"sample-{language}").items]


def write_run() -> None:
    both = "--corpora sample-en,sample-pt --out run"
    call(f"run --locators last-word {both}")
    call(f"run --locators vechtomova {both}")
    call("run --locators random --seeds 2 --corpora sample-en --out run")
    call("run --locators random --set random.seed=7 --tag seven --corpora sample-en --out run")
    call("run --locators vechtomova --set vechtomova.index=absent --tag broken", *both.split(), exits=1)
    lines = [json.dumps({"id": item.id, "marked": [1]}) for item in catalog.load("sample-en").test_items()]
    Path("theirs.jsonl").write_text("\n".join(lines), encoding="utf-8")
    call("score theirs.jsonl --corpus sample-en --out run")
    call("speed --locators last-word --corpus sample-en --texts 20 --repeats 1 --device cpu --out run")


def write_model(folder: str, name: str, language: str, settings: str) -> dict[str, Any]:
    flags = [part for pair in settings.split() for part in ("--set", f"{registry.fitted_as(name)}.{pair}")]
    call(f"train --locator {name} --corpus sample-{language} --device cpu --out models/{folder}", *flags)
    # A loaded model picks its own precision, unless its manifest names one.
    path = shutil.copytree(Path("models", folder), Path("pinned", folder)) / "locator.json"
    manifest = json.loads(path.read_bytes())
    if "encoder" in manifest["settings"]:
        manifest["settings"] |= {"device": "cpu", "precision": "fp32"}
    path.write_text(json.dumps(manifest), encoding="utf-8")
    # The rules are cheap, and a change of their thresholds shows in few texts.
    texts = sentences(language)[::3][: 40 if name.startswith("vechtomova") else 8]
    printed = call(f"locate --json --model pinned/{folder} --", *texts)
    found = list(map(json.loads, printed.splitlines()))
    return {
        text: {
            "scores": [round(s, 6) for s in record["scores"]],
            "marked": record["marked"],
            "answer": record["answer"],
        }
        for text, record in zip(texts, found, strict=True)
    }


def write_all(out: Path) -> None:
    write_run()
    Path("text.txt").write_text("\n\n".join(sentences("en")), encoding="utf-8")
    call("index text.txt --lang en --min-count 2 --out npmi.npz")
    write_encoder()
    models = [
        (name, name, "pt" if name in _PORTUGUESE else "en", _SMALL.get(registry.fitted_as(name), ""))
        for name in registry.LOCATORS
        if name != "llm"
    ]
    models += [("vechtomova-best-en", "vechtomova-best", "en", "")]
    models += [("vechtomova-own-table", "vechtomova", "en", "index=npmi.npz")]
    (out / "answers").mkdir(parents=True)
    for model in models:
        lines = [json.dumps({"text": text} | record) + "\n" for text, record in write_model(*model).items()]
        (out / "answers" / f"{model[0]}.jsonl").write_text("".join(lines), encoding="utf-8")
    shutil.copytree(
        "run", out / "run", ignore=shutil.ignore_patterns(".*", "*.png", "*.md", "*.tex", "*.csv")
    )
    shutil.copytree("models", out / "models")
    shutil.copy("npmi.npz", out)
    for gate in list(out.rglob("*.skops")):  # a forest's description takes megabytes
        gate.with_suffix(".skops.xz").write_bytes(lzma.compress(gate.read_bytes()))
        gate.unlink()


def write_replies(out: Path) -> None:
    """What `llm` cached: an empty reply, and then each text's first word. The address is in their keys."""
    from tests.mock_server import Mock, completion, pun

    def answer(text: str) -> Any:
        return completion("") if len(mock.bodies) == 1 else pun(text.split()[0])

    with Mock() as mock:
        mock.answer = answer
        threading.Thread(target=mock.serve_forever, daemon=True).start()
        os.environ |= {"OPENAI_BASE_URL": mock.url, "no_proxy": "127.0.0.1"}
        call("run --locators llm --set llm.model=m --tag old --corpora sample-en --sample 6 --out asked")
        mock.shutdown()
    shutil.copytree("cache/replies-1", out / "replies-1", ignore=shutil.ignore_patterns("*.lock"))
    shutil.copy("asked/predictions/sample-en/llm@old.jsonl", out / "predictions.jsonl")
    (out / "address.txt").write_text(mock.url, encoding="utf-8")


def main(release: Path, out: Path) -> None:
    if Path(bench.__file__).parents[1] != release:
        sys.exit(f"bench comes from {bench.__file__}. Set PYTHONPATH to {release}.")
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        os.environ |= {"PUNBENCH_CACHE": str(Path(scratch, "cache")), "HF_HUB_OFFLINE": "1"}
        write_all(out)
        write_replies(out / "llm")


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
