"""The ids that `export` gives to test texts. A corpus's own may tell which texts have a pun."""

import hashlib
import hmac
import json

from corpora.corpus import Corpus, Item

_DIGITS = 16


def _key(corpus: Corpus) -> str:
    """A hash of which text has which id. It is kept on the corpus, as a `cached_property` would be."""
    if "id_key" not in vars(corpus):
        texts = sorted((item.id, item.example.tokens) for item in corpus.items)
        vars(corpus)["id_key"] = hashlib.sha256(json.dumps(texts).encode()).hexdigest()
    return str(vars(corpus)["id_key"])


def exported_id(corpus: Corpus, item: Item) -> str:
    """Such as `text-3fa94c01be77d25a`. To test a guess at the old id, one must know every other text's too.

    It stays when a label is corrected, and changes when a text is added, removed or reworded.
    """
    signature = hmac.new(_key(corpus).encode(), item.id.encode(), "sha256")
    return f"text-{signature.hexdigest()[:_DIGITS]}"
