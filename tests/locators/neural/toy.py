"""Invented texts and tiny networks, for the tests of every encoder model."""

import random
from functools import cache

import numpy as np
import torch

from corpora import Example
from locators import registry
from locators.neural import standin
from locators.neural.devices import choose_hardware
from locators.neural.encoder import load_encoder
from locators.neural.training import Trainer
from locators.neural.windows import Aligner
from locators.pcpr.phonemes import Inventory

TINY = "random-weights:tiny"
PUNS = ("dough", "seams", "ore")
PLAIN = ("the", "baker", "tailor", "spoke", "of", "bread", "maps", "and", "coal", "again")
_tokenizer = cache(standin.tokenizer)


def examples(count, seed=0, all_puns=False):
    """Words at random. Every other text has one of PUNS, anywhere in it."""
    rng, result = random.Random(seed), []
    for index in range(count):
        tokens, gold = rng.choices(PLAIN, k=rng.randint(3, 9)), []
        if all_puns or index % 2:
            gold = [rng.randrange(len(tokens))]
            tokens[gold[0]] = rng.choice(PUNS)
        result.append(Example(tokens, "en", gold, str(index)))
    return result


def texts(count, seed=1):
    return [example.text for example in examples(count, seed)]


def create(name, **settings):
    small = {"encoder": TINY, "device": "cpu", "precision": "fp32", "epochs": 1, "batch_size": 8}
    return registry.create(name, **small | {"learning_rate": 3e-3} | settings)


def fitted(name, train=None, dev=(), **settings):
    locator = create(name, **settings)
    locator.fit(examples(16) if train is None else train, dev)
    return locator


def taught(name, **settings):
    """Trained until it knows PUNS. Random embeddings say nothing, so they learn too."""
    return fitted(name, examples(96), examples(16, seed=2), epochs=4, freeze_embeddings=False, **settings)


def scores(locator, some_texts):
    return np.concatenate([location.scores for location in locator.locate(some_texts)])


def aligner():
    return Aligner(_tokenizer(), unknown_id=1, pad_id=0, positions=512)


def trainer(name, **settings):
    """On 8 texts, with dropout off and the same first weights, so that two steps can be compared."""
    locator, train = create(name, **settings), examples(8)
    chosen, encoder = locator.settings, load_encoder(locator.settings.encoder)
    hardware = choose_hardware(chosen.device, chosen.precision)
    locator.aligner, locator.inventory = encoder.aligner, Inventory.of(train)
    torch.manual_seed(0)
    network = locator.build(encoder.fresh_model(chosen.freeze_embeddings, chosen.trained_layers))
    labels = torch.tensor([int(i in example.gold) for example in train for i in range(len(example.tokens))])
    windows = locator.windows(train)
    return Trainer(network.to(hardware.device).eval(), windows, labels, 0, chosen, hardware)


def gradients(stepped):
    return torch.cat([parameter.grad.flatten().cpu() for parameter in stepped.trained])


def limit_memory(network, subwords, fail=None):
    """Make larger batches run out of memory. Returns a list that collects the sizes of those that fit."""
    sizes = []

    def check(module, arguments):
        if (size := arguments[0].ids.numel()) > subwords:
            if fail:
                fail()
            raise torch.OutOfMemoryError("CUDA out of memory")
        sizes.append(size)

    network.register_forward_pre_hook(check)
    return sizes
