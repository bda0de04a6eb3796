"""Near-duplicates, from the tokens alone."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import TfidfVectorizer

from corpora.records import Text

# Low enough for a short joke whose punchline was replaced, high enough to part jokes that share a formula.
NEAR_DUPLICATE_COSINE = 0.5
_CELLS_PER_BLOCK = 4_000_000


def tfidf_vectors(texts: Sequence[Text]) -> csr_matrix:
    """Unit-length TF-IDF vectors of lower-cased words, one row per text."""
    vectorizer = TfidfVectorizer(token_pattern=r"\w+", sublinear_tf=True)
    documents = [" ".join(text.tokens) for text in texts]
    if not any(map(vectorizer.build_analyzer(), documents)):
        return csr_matrix((len(texts), 1))
    return vectorizer.fit_transform(documents)


def cosine_blocks(queries: csr_matrix, targets: csr_matrix) -> Iterator[tuple[int, np.ndarray]]:
    """(first query row, cosines with every target), in blocks so that memory stays bounded."""
    step = max(1, _CELLS_PER_BLOCK // max(1, targets.shape[0]))
    transposed = targets.T.tocsr()
    for start in range(0, queries.shape[0], step):
        # Rounded, so that a pair on the threshold falls on the same side on every processor.
        yield start, (queries[start : start + step] @ transposed).toarray().round(9)


def near_duplicates(
    texts: Sequence[Text], threshold: float = NEAR_DUPLICATE_COSINE
) -> list[tuple[int, int, float]]:
    """(i, j, cosine) for each pair i < j at or above the threshold."""
    vectors = tfidf_vectors(texts)
    return [
        (start + int(row), int(column), float(block[row, column]))
        for start, block in cosine_blocks(vectors, vectors)
        for row, column in np.argwhere(block >= threshold)
        if start + row < column
    ]
