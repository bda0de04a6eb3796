"""Encoders with random weights and a made-up vocabulary, for timing and tests without a download."""

from itertools import product
from string import ascii_lowercase, punctuation
from typing import Any

from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from locators.interface import LocatorError

PREFIX = "random-weights:"
# Hidden size, layers, attention heads and vocabulary. All of these encoders have BERT's layers.
SHAPES = {
    "tiny": (32, 4, 2, 20_000),
    "sentence-transformers/all-MiniLM-L6-v2": (384, 6, 12, 30_522),
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": (384, 12, 12, 250_037),
    "FacebookAI/roberta-base": (768, 12, 12, 50_265),
    "FacebookAI/xlm-roberta-base": (768, 12, 12, 250_002),
    "google-bert/bert-base-cased": (768, 12, 12, 28_996),
    "google-bert/bert-base-multilingual-cased": (768, 12, 12, 119_547),
    "neuralmind/bert-base-portuguese-cased": (768, 12, 12, 29_794),
    "neuralmind/bert-large-portuguese-cased": (1024, 24, 16, 29_794),
}


def shape(name: str) -> tuple[int, int, int, int]:
    real = name.removeprefix(PREFIX)
    if real not in SHAPES:
        raise LocatorError(f"Random weights need the shape of '{real}'. Known: {', '.join(SHAPES)}.")
    return SHAPES[real]


def config(name: str) -> Any:
    from transformers import BertConfig

    hidden, layers, heads, vocabulary = shape(name)
    return BertConfig(
        hidden_size=hidden,
        intermediate_size=4 * hidden,
        num_hidden_layers=layers,
        num_attention_heads=heads,
        vocab_size=vocabulary,
    )


def tokenizer() -> Tokenizer:
    """A word's first three letters are one subword, and so is every pair after them."""

    def strings(longest: int) -> list[str]:
        return ["".join(p) for size in range(1, longest + 1) for p in product(ascii_lowercase, repeat=size)]

    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *punctuation, *strings(3), *(f"##{s}" for s in strings(2))]
    result = Tokenizer(models.WordPiece({piece: i for i, piece in enumerate(pieces)}, unk_token="[UNK]"))
    result.normalizer = normalizers.BertNormalizer()
    result.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    result.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    return result
