"""A trained tagger, run without our batching: by the MoE authors' settings, a pipeline, or ONNX Runtime."""

import copy
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
import transformers

from corpora import Example, Text
from locators import Location
from locators.gameiro import Gameiro
from locators.neural.batching import Batch
from locators.neural.network import Output

Locate = Callable[[Sequence[Text]], list[Location]]
AUTHORS_LENGTH, AUTHORS_TRAINING_BATCH = 128, 8


class Plain:
    """The tagger's weights in the `transformers` class for token classification."""

    def __init__(self, tagger: Gameiro) -> None:
        network: Any = tagger.networks[0]
        self.tagger = tagger
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(tagger.settings.encoder)
        self.model = transformers.AutoModelForTokenClassification.from_pretrained(
            tagger.settings.encoder, num_hidden_layers=network.encoder.config.num_hidden_layers
        )
        self.model.base_model.load_state_dict(network.encoder.state_dict())
        self.model.classifier.load_state_dict(network.classifier.state_dict())

    def _padded(self, texts: Sequence[Text]) -> Any:
        words = [list(text.tokens) for text in texts]
        padding = {"padding": "max_length", "max_length": AUTHORS_LENGTH, "truncation": True}
        return self.tokenizer(words, is_split_into_words=True, return_tensors="pt", **padding)

    @torch.no_grad()
    def locate_as_the_authors(self, texts: Sequence[Text]) -> list[Location]:
        locations = []
        for text in texts:
            encoded = self._padded([text])
            found = self.model(**encoded).logits[0].softmax(-1)[:, 1].tolist()
            first = dict(reversed(list(zip(encoded.word_ids(), found, strict=True))))
            scores = [first.get(word, 0.0) for word in range(len(text.tokens))]
            locations.append(Location(scores, self.tagger.mark(scores)))
        return locations

    def training_as_the_authors(self) -> Callable[[Sequence[Example]], None]:
        model = copy.deepcopy(self.model).train()
        optimizer = torch.optim.AdamW(model.parameters(), lr=1e-5)

        def train(examples: Sequence[Example]) -> None:
            for start in range(0, len(examples), AUTHORS_TRAINING_BATCH):
                encoded = self._padded(batch := examples[start : start + AUTHORS_TRAINING_BATCH])
                labels = [
                    [-100 if word is None else int(word in example.gold) for word in encoded.word_ids(row)]
                    for row, example in enumerate(batch)
                ]
                optimizer.zero_grad()
                model(**encoded, labels=torch.tensor(labels)).loss.backward()
                torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
                optimizer.step()

        return train

    def pipeline(self, dtype: torch.dtype) -> Callable[[Sequence[Text], int], object]:
        model = copy.deepcopy(self.model).to(dtype)
        run = transformers.pipeline("token-classification", model, tokenizer=self.tokenizer, device="cpu")
        return lambda texts, batch_size: run([" ".join(t.tokens) for t in texts], batch_size=batch_size)


class _States(torch.nn.Module):
    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        return self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state


class _Int8(torch.nn.Module):
    stored = ()

    def __init__(self, network: Any) -> None:
        import onnxruntime
        from onnxruntime.quantization import quantize_dynamic

        super().__init__()
        self.classifier = network.classifier
        sample = torch.ones(2, 5, dtype=torch.long), torch.tensor([[1] * 5, [1, 1, 1, 0, 0]])
        with tempfile.TemporaryDirectory() as folder:
            exact, rounded = Path(folder, "fp32.onnx"), Path(folder, "int8.onnx")
            axes = {name: {0: "texts", 1: "subwords"} for name in ("ids", "mask")}
            states = _States(copy.deepcopy(network.encoder)).eval()
            torch.onnx.export(states, sample, exact, input_names=list(axes), dynamic_axes=axes, dynamo=False)
            quantize_dynamic(exact, rounded, op_types_to_quantize=["MatMul"], per_channel=True)
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = torch.get_num_threads()
            self.session = onnxruntime.InferenceSession(rounded, options)

    def forward(self, batch: Batch) -> Output:
        mask = torch.ones_like(batch.ids) if batch.mask is None else batch.mask.long()
        (states,) = self.session.run(None, {"ids": batch.ids.numpy(), "mask": mask.numpy()})
        return {"logits": self.classifier(torch.from_numpy(states).flatten(0, 1)[batch.starts])}


def int8(tagger: Gameiro) -> Locate:
    """Our own batching around ONNX Runtime's dynamic quantisation. It needs onnx and onnxruntime."""
    rounded: Any = copy.copy(tagger)
    rounded._running = [_Int8(tagger.networks[0]).eval()]
    return rounded.locate
