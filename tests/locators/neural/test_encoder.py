"""Encoders from folders and from the hub's cache, and those that will not load."""

import shutil
from unittest.mock import Mock

import huggingface_hub
import numpy as np
import pytest
import sentencepiece
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoConfig, AutoModel, PreTrainedTokenizerFast, modeling_utils

from corpora import Text
from locators import LocatorError
from locators.neural import layers, packing, standin
from locators.neural.batching import Lower, collate
from locators.neural.devices import Hardware, choose_hardware
from locators.neural.encoder import load_encoder, revision
from locators.neural.inference import for_inference
from locators.neural.masked import MaskedModel
from locators.neural.network import WordNetwork
from tests.locators.neural import toy

COMMIT = "c0ffee" + "0" * 34


def write_encoder(folder, kind="bert", **more):
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=standin.tokenizer(), unk_token="[UNK]", pad_token="[PAD]"
    )
    shape = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    marks = {"pad_token_id": 0, "bos_token_id": 2, "eos_token_id": 3, "cls_token_id": 2, "sep_token_id": 3}
    config = AutoConfig.for_model(
        kind, vocab_size=20_000, max_position_embeddings=34, **shape, **marks, **more
    )
    torch.manual_seed(0)
    AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return write_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "encoder")


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """An empty cache, and a hub that has nothing. Returns what it was asked for."""
    asked = []

    def download(repository, *arguments, **options):
        asked.append(repository)
        raise OSError("404 Client Error.\n" + "A long explanation. " * 50)

    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    return asked


@pytest.mark.parametrize("kind", ["bert", "roberta", "modernbert", "distilbert"])
def test_a_local_folder_is_an_encoder_that_a_saved_model_does_not_need(kind, tmp_path):
    folder = write_encoder(tmp_path / "encoder", kind)
    settings = {"encoder": str(folder), "members": 1, "last_layers": 2}
    texts = [*toy.texts(4), Text([*toy.PLAIN] * 5, "en")]  # the last is longer than the encoder's positions
    locator, loaded = toy.fitted("moe-nogate", **settings), toy.create("moe-nogate", **settings)
    together = toy.scores(locator, texts)
    np.testing.assert_allclose(np.concatenate([toy.scores(locator, [t]) for t in texts]), together, atol=1e-5)
    locator.save(tmp_path)
    shutil.rmtree(folder)
    loaded.load(tmp_path)
    np.testing.assert_allclose(toy.scores(loaded, texts), together, atol=1e-6)


@pytest.mark.parametrize(("precision", "rounding"), [("fp32", 1e-5), ("bf16", 0.15)])
@pytest.mark.parametrize("kind", ["bert", "roberta", "modernbert", "distilbert"])
def test_packed_layers_give_the_states_of_the_plain_encoder(kind, precision, rounding, tmp_path, monkeypatch):
    locator = toy.fitted("gameiro", encoder=str(write_encoder(tmp_path / "encoder", kind)), epochs=0)
    plain, hardware = locator.networks[0].eval(), choose_hardware("cpu", precision)
    if not packing.can_pack(hardware):
        pytest.skip(f"oneDNN has no {precision} on this processor")
    monkeypatch.setattr(packing, "gains_from_packing", packing.can_pack)
    batch = collate(locator.aligner.windows(toy.texts(6), 16), locator.aligner.pad_id, hardware.device)
    with torch.no_grad():
        # First weights are so small that a missing GELU would hardly show.
        for module in plain.encoder.modules():
            if type(module) is torch.nn.Linear:
                module.weight.normal_(std=module.in_features**-0.5)
        packed = for_inference(plain, hardware)
        with hardware.autocast():
            states = packed.word_states(batch).float()
        torch.testing.assert_close(states, plain.word_states(batch), atol=rounding, rtol=0)
    assert not any(type(module) is torch.nn.Linear for module in packed.encoder.modules())
    assert not any(isinstance(module, packing.PackedLinear) for module in plain.modules())


@pytest.mark.parametrize(("capability", "gains"), [("DEFAULT", False), ("AVX2", False), ("AVX512", True)])
def test_fp32_weights_are_packed_only_for_avx512(capability, gains, monkeypatch):
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: True)
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: capability)
    assert packing.gains_from_packing(choose_hardware("cpu", "fp32")) is gains


@pytest.mark.parametrize("attention", ["sdpa", "eager"])
@pytest.mark.parametrize("kind", ["bert", "roberta", "xlm-roberta", "camembert"])
def test_layers_run_in_two_parts_give_the_states_of_transformers(kind, attention):
    shape = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 3, "num_attention_heads": 2}
    config = AutoConfig.for_model(kind, vocab_size=20_000, initializer_range=0.5, pad_token_id=0, **shape)
    encoder = AutoModel.from_config(config, attn_implementation=attention)
    network = WordNetwork(encoder).eval()
    batch = collate(toy.aligner().windows(toy.texts(4), 32), 0, torch.device("cpu"))
    every = encoder(input_ids=batch.ids, attention_mask=batch.mask, output_hidden_states=True).hidden_states
    expected = torch.cat(every[1:], -1).flatten(0, 1)[batch.starts]
    lower = Lower(1, layers.lowest(encoder, batch.ids, batch.mask, 1))
    torch.testing.assert_close(network.word_states(batch._replace(lower=lower), 3), expected)
    assert torch.equal(network.word_states(batch, 3), expected)


def test_deberta_with_a_convolution_reads_padded_batches(tmp_path):
    """As Albertina 900M is."""
    shape = {"conv_kernel_size": 3, "relative_attention": True, "pos_att_type": ["p2c", "c2p"]}
    locator = toy.fitted("gameiro", encoder=str(write_encoder(tmp_path / "encoder", "deberta-v2", **shape)))
    assert locator.networks[0].encoder.encoder.conv is not None
    texts = toy.texts(4)
    alone = np.concatenate([toy.scores(locator, [text]) for text in texts])
    np.testing.assert_allclose(toy.scores(locator, texts), alone, atol=1e-4)


def test_a_cached_masked_model_stays_where_it_is():
    cached = load_encoder(toy.TINY, masked=True)
    moved = MaskedModel(cached, Hardware(torch.device("meta"), "fp32"), token_budget=64)
    assert all(parameter.is_meta for parameter in moved.whole.parameters())
    assert all(parameter.is_cpu for parameter in cached.whole.parameters())


def test_an_edited_folder_has_a_new_revision_and_is_read_again(original, folder):
    assert revision(str(folder)) == revision(str(original))
    load_encoder(str(folder))
    weights = load_file(folder / "model.safetensors")
    save_file({name: tensor * 0 for name, tensor in weights.items()}, folder / "model.safetensors")
    assert revision(str(folder)) != revision(str(original))
    assert not load_encoder(str(folder)).model.get_input_embeddings().weight.any()


def put_in_cache(folder, tmp_path):
    cached = tmp_path / "hub" / "models--someone--model"
    shutil.copytree(folder, cached / "snapshots" / COMMIT)
    (cached / "refs").mkdir()
    (cached / "refs" / "main").write_text(COMMIT, encoding="utf-8")


@pytest.mark.parametrize("name", ["someone/model", f"someone/model@{COMMIT}"])
def test_a_cached_encoder_loads_without_asking_the_hub(original, hub, tmp_path, name):
    put_in_cache(original, tmp_path)
    assert revision(name) == COMMIT
    assert load_encoder(name).model.config.hidden_size == 16
    assert hub == []


def test_bin_weights_start_no_thread_that_asks_the_hub(folder, hub, tmp_path, monkeypatch):
    torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    put_in_cache(folder, tmp_path)
    monkeypatch.delenv("DISABLE_SAFETENSORS_CONVERSION", raising=False)
    monkeypatch.setattr(modeling_utils, "is_offline_mode", lambda: False)
    monkeypatch.setattr(modeling_utils, "Thread", thread := Mock())
    assert load_encoder("someone/model@main").model.config.hidden_size == 16
    thread.assert_not_called()


def test_an_encoder_with_only_a_sentencepiece_model_reads_words(folder):
    (folder / "tokenizer.json").unlink()
    (folder / "tokenizer_config.json").write_text('{"tokenizer_class": "XLMRobertaTokenizer"}', "utf-8")
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(toy.PLAIN),
        model_prefix=folder / "sentencepiece.bpe",
        hard_vocab_limit=False,
        normalization_rule_name="nfkc",
        minloglevel=2,
    )
    aligner = load_encoder(str(folder)).aligner
    (window,) = aligner.windows([Text(["the", "baker"], "en")], 32)
    assert aligner.tokenizer.decode(window.ids) == "the baker"


@pytest.mark.parametrize(("name", "settings"), [("gameiro", {}), ("pivot", {"lexical": False, "members": 1})])
def test_deberta_learns_and_answers_at_reduced_precision(name, settings, tmp_path):
    settings = settings | {"encoder": str(write_encoder(tmp_path / "encoder", "deberta"))}
    locator = toy.fitted(name, toy.examples(4), precision="bf16", **settings)
    locator.save(tmp_path)
    for precision in ("fp32", "fp16"):
        (loaded := toy.create(name, precision=precision, **settings)).load(tmp_path)
        assert toy.scores(loaded, toy.texts(3)) == pytest.approx(toy.scores(locator, toy.texts(3)), abs=0.05)


def assert_short_error_names(name):
    with pytest.raises(LocatorError) as caught:
        toy.fitted("gameiro", encoder=name)
    message = str(caught.value)
    assert f"The encoder '{name}' will not load" in message
    assert "--set LOCATOR.encoder=" in message
    assert "\n" not in message
    assert len(message) < len(name) + 300
    return message


def test_an_encoder_that_the_hub_lacks_is_named(hub):
    assert "404" in assert_short_error_names("nobody/nothing")


@pytest.mark.parametrize("pattern", ["config.json", "model.safetensors", "tokenizer*"])
@pytest.mark.parametrize("damage", [lambda path: path.unlink(), lambda path: path.write_bytes(b"{")])
def test_a_damaged_folder_is_named(folder, pattern, damage):
    for path in list(folder.glob(pattern)):
        damage(path)
    assert_short_error_names(str(folder))


def drop_weights(folder, prefix):
    weights = load_file(folder / "model.safetensors")
    save_file({k: v for k, v in weights.items() if not k.startswith(prefix)}, folder / "model.safetensors")


def test_missing_weights_are_not_made_up(folder):
    drop_weights(folder, "encoder.layer.1.")
    assert "lacks 16 weights" in assert_short_error_names(str(folder))


def test_a_missing_pooler_does_not_matter(folder):
    drop_weights(folder, "pooler.")
    assert load_encoder(str(folder)).model.pooler is None


def test_random_weights_of_an_unknown_shape_are_refused():
    with pytest.raises(LocatorError, match=r"shape of 'huge'\. Known: tiny"):
        load_encoder("random-weights:huge")
