"""Near-duplicates, from the tokens alone."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import connected_components

from corpora.corpus import CorpusError
from corpora.limits import MAX_WORD_MATCHES
from corpora.records import Text
from corpora.signatures import Signatures, TooCrowded

# Low enough for a short joke whose punchline was replaced, high enough to part jokes that share a formula.
NEAR_DUPLICATE_COSINE = 0.5
# Any length under the threshold finds the same pairs. A longer one leaves more of them to check in full.
_COMMON_LENGTH = 0.4
_MATCHES_PER_BLOCK = 2_000_000
_DIGITS = 9
# A longer text has too many runs of words to search by.
_MOST_WORDS_IN_SIGNED_TEXT = 100
# One step of the search by signatures takes as long as this many matches of the sparse product.
_MATCHES_PER_STEP = 3


def _words(text: Text) -> list[str]:
    joined = " ".join(text.tokens).lower()
    return re.findall(r"\w+", joined) or [joined]


def tfidf_vectors(texts: Sequence[Text]) -> csr_matrix:
    """Unit-length TF-IDF vectors of lower-cased words, one row per text.

    They are those of scikit-learn's `TfidfVectorizer(sublinear_tf=True)`, whose import alone takes longer
    than the whole search of a public corpus.
    """
    words = [_words(text) for text in texts]
    column_of = {word: column for column, word in enumerate(sorted(set(chain.from_iterable(words))))}
    columns = [column_of[word] for word in chain.from_iterable(words)]
    starts = np.cumsum([0, *map(len, words)])
    vectors = csr_matrix((np.ones(len(columns)), columns, starts), shape=(len(texts), len(column_of)))
    vectors.sum_duplicates()
    idf = np.log((len(texts) + 1) / (vectors.getnnz(axis=0) + 1)) + 1
    vectors.data = (np.log(vectors.data) + 1) * idf[vectors.indices]
    lengths = np.sqrt(vectors.power(2).sum(axis=1).A1)
    vectors.data /= np.repeat(lengths, np.diff(vectors.indptr))
    return vectors


class NearDuplicates:
    """An exact search for the pairs whose cosine reaches the threshold, without trying every pair.

    A text's commonest words, up to a length under the threshold, cannot make it a near-duplicate by
    themselves. So only texts that share one of their other, rarer words are compared (prefix filtering).
    """

    def __init__(self, texts: Sequence[Text]) -> None:
        vectors = tfidf_vectors(texts)
        self._vectors = vectors[:, np.argsort(-vectors.getnnz(axis=0), kind="stable")].sorted_indices()
        running = np.concatenate([[0], np.cumsum(self._vectors.data**2)])
        starts = self._vectors.indptr[:-1]
        sizes = np.diff(self._vectors.indptr)
        self._rare = self._vectors.copy()
        self._rare.data[running[1:] - np.repeat(running[starts], sizes) < _COMMON_LENGTH**2] = 0
        self._rare.eliminate_zeros()
        self._common_length = np.sqrt((self._vectors - self._rare).power(2).sum(axis=1).A1)

    def _matches(self, queries: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """For each query, the rarer words that it shares, summed over the targets."""
        return self._rare[queries].sign() @ self._rare[targets].getnnz(axis=0)

    def _cosines(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return self._vectors[first].multiply(self._vectors[second]).sum(axis=1).A1

    def pairs(self, queries: np.ndarray, targets: np.ndarray) -> Iterator[tuple[np.ndarray, ...]]:
        """(query indices, target indices, cosines), in blocks of whole queries so that memory is bounded."""
        rare_targets = self._rare[targets].T.tocsr()
        all_targets = self._vectors[targets].T.tocsr()
        matches = np.cumsum(self._matches(queries, targets))
        if matches.max(initial=0) > MAX_WORD_MATCHES:
            raise CorpusError(
                f"too many texts share words to search for near-duplicates (limit: {MAX_WORD_MATCHES:,} "
                "matches). Use fewer texts or, to load without the search, give each a split and a group."
            )
        for block in np.split(queries, np.flatnonzero(np.diff(matches // _MATCHES_PER_BLOCK)) + 1):
            shared = (self._rare[block] @ rare_targets).tocoo()
            first = block[shared.row]
            second = targets[shared.col]
            most_to_add = np.maximum(self._common_length[first], self._common_length[second])
            possible = shared.data + most_to_add >= NEAR_DUPLICATE_COSINE - 1e-6
            first = first[possible]
            second = second[possible]
            if len(first) > len(block) * len(targets) / 10:
                # Among texts that are much alike, one product is quicker than pair by pair.
                product = (self._vectors[block] @ all_targets).toarray()
                cosines = product[shared.row[possible], shared.col[possible]]
            else:
                cosines = self._cosines(first, second)
            # Rounded, so that a pair on the threshold falls on the same side on every processor.
            cosines = cosines.round(_DIGITS)
            near = cosines >= NEAR_DUPLICATE_COSINE
            yield first[near], second[near], cosines[near]

    def nearest(self, queries: Sequence[int], targets: Sequence[int]) -> dict[int, tuple[int, float]]:
        """(closest target, cosine) for each query that has a near-duplicate. The first wins a tie."""
        found = {}
        for first, second, cosines in self.pairs(np.array(queries, int), np.array(targets, int)):
            order = np.lexsort((second, -cosines, first))
            for best in order[np.unique(first[order], return_index=True)[1]]:
                found[int(first[best])] = int(second[best]), float(cosines[best])
        return found

    def clusters(self) -> np.ndarray:
        """Short texts are searched by signatures, unless that proves more work than `pairs` would be."""
        everything = np.arange(self._vectors.shape[0])
        is_short = self._vectors.getnnz(axis=1) <= _MOST_WORDS_IN_SIGNED_TEXT
        labels = everything.copy()
        left = everything[~is_short]
        try:
            labels[is_short] = everything[is_short][self._short_clusters(everything[is_short])]
        except TooCrowded:
            left = everything
        for first, second, _ in self.pairs(left, everything):
            join(labels, first, second)
        return np.unique(labels, return_inverse=True)[1]

    def _short_clusters(self, texts: np.ndarray) -> np.ndarray:
        labels = np.arange(len(texts))
        steps = min(self._matches(texts, texts).sum(), MAX_WORD_MATCHES) / _MATCHES_PER_STEP
        rarest_first = self._vectors[texts][:, ::-1]
        for first, second in Signatures(rarest_first, NEAR_DUPLICATE_COSINE, labels, steps).pairs():
            near = self._cosines(texts[first], texts[second]).round(_DIGITS) >= NEAR_DUPLICATE_COSINE
            join(labels, first[near], second[near])
        return labels


def join(labels: np.ndarray, first: np.ndarray, second: np.ndarray) -> None:
    """Link the pairs, in place. A cluster's label is the number of its first text."""
    if len(first):
        old, ends = np.unique(labels[np.concatenate([first, second])], return_inverse=True)
        links = csr_matrix((np.ones(len(first)), tuple(ends.reshape(2, -1))), shape=(len(old),) * 2)
        cluster = connected_components(links, directed=False)[1]
        new = np.arange(len(labels))
        new[old] = old[np.unique(cluster, return_index=True)[1]][cluster]
        labels[:] = new[labels]


def clusters(texts: Sequence[Text]) -> list[int]:
    """A number per text, shared by the texts that a chain of near-duplicates links."""
    return NearDuplicates(texts).clusters().tolist()
