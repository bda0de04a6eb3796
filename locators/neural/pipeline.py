"""The usual way to run a token classifier, as a yardstick: the `transformers` pipeline."""

import copy
from collections.abc import Callable, Sequence
from typing import Any

from corpora import Text
from locators.neural.devices import Hardware
from locators.neural.windows import Aligner

Run = Callable[[Sequence[Text], int], object]


def pipeline_over(encoder: Any, aligner: Aligner, hardware: Hardware) -> Run:
    """It takes texts and a batch size. It has the encoder's shape and tokenizer, and random weights, which
    take the same time. Like a trained tagger, it marks few words."""
    import transformers

    config = copy.deepcopy(encoder.config)
    config.id2label, config.label2id = {0: "O", 1: "PUN"}, {"O": 0, "PUN": 1}
    model = transformers.AutoModelForTokenClassification.from_config(config, trust_remote_code=False)
    model.classifier.bias.data[0] = 100
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=copy.deepcopy(aligner.tokenizer),
        pad_token=aligner.tokenizer.id_to_token(aligner.pad_id),
        model_max_length=aligner.positions,
    )
    model = model.to(hardware.dtype).eval()
    run = transformers.pipeline("token-classification", model, tokenizer=tokenizer, device=hardware.device)
    return lambda texts, batch_size: run([" ".join(text.tokens) for text in texts], batch_size=batch_size)
