"""The ids that `export` gives to test texts. A corpus's own may tell which texts have a pun."""

import hmac

from corpora.corpus import Corpus, Item

_DIGITS = 16


def exported_id(corpus: Corpus, item: Item) -> str:
    """Such as `text-3fa94c01be77d25a`. To test a guess at the old id, one must know every other text's too.

    It stays when a label is corrected, and changes when a text is added, removed or reworded.
    """
    signature = hmac.new(corpus.id_key.encode(), item.id.encode(), "sha256")
    return f"text-{signature.hexdigest()[:_DIGITS]}"
