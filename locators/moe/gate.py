"""Stage 1 (Section 4.1): is there a pun at all? Three classifiers over TF-IDF, soft-voted."""

import gzip
import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from corpora import Example, Text
from locators.moe.voting import SoftVote
from locators.support.threads import one_thread

PAPER_SEED = 40
STOP_WORDS = Path(__file__).with_name("stop-words.json.gz")
_CALIBRATION_FOLDS = 5
_TREES = 100
_TEXTS_AT_ONCE = 2048  # each may share a word with every training text
# What a saved gate may hold beyond the types that skops trusts by itself.
_TRUSTED = [
    "scipy.sparse._csr.csr_array",
    "scipy.sparse._csr.csr_matrix",
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
    "sklearn.tree._tree.Tree",
    "sklearn.utils._bunch.Bunch",
]


def _stop_words(language: str) -> list[str] | None:
    """spaCy's lists stand in for NLTK's, which need a download. A copy spares the gate spaCy's import."""
    return json.loads(gzip.decompress(STOP_WORDS.read_bytes())).get(language)


def _documents(texts: Sequence[Text]) -> list[str]:
    return [" ".join(text.tokens) for text in texts]


def _vectorizer(language: str) -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer

    return TfidfVectorizer(ngram_range=(1, 2), stop_words=_stop_words(language))


def _classifier(words: Any, folds: int, seed: int) -> Any:
    from sklearn.calibration import CalibratedClassifierCV
    from sklearn.ensemble import RandomForestClassifier, VotingClassifier
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import SVC

    voters = [
        ("forest", RandomForestClassifier(_TREES, criterion="entropy", max_depth=15, random_state=seed)),
        ("logistic", LogisticRegression()),
        ("svm", CalibratedClassifierCV(SVC(), cv=folds, ensemble=False)),
    ]
    return make_pipeline(words, VotingClassifier(voters, voting="soft"))


class Gate:
    """Passes everything until it is fitted on two texts of each kind, with a word to go by."""

    def __init__(self) -> None:
        self._use(None)

    def _use(self, pipeline: Any) -> None:
        self._pipeline, self._vote = pipeline, None if pipeline is None else SoftVote(pipeline)

    def fit(self, train: Sequence[Example], seed: int = PAPER_SEED) -> "Gate":
        has_pun = [int(bool(example.gold)) for example in train]
        folds = min(_CALIBRATION_FOLDS, has_pun.count(0), has_pun.count(1))
        self._use(None)
        if folds >= 2:
            words = _vectorizer(Counter(example.language for example in train).most_common(1)[0][0])
            if any(map(words.build_analyzer(), _documents(train))):
                unfitted = _classifier(words, folds, seed)
                with one_thread():
                    self._use(unfitted.fit(_documents(train), has_pun))
        return self

    def probabilities(self, texts: Sequence[Text]) -> list[float]:
        if self._vote is None:
            return [1.0] * len(texts)
        parts = (texts[start : start + _TEXTS_AT_ONCE] for start in range(0, len(texts), _TEXTS_AT_ONCE))
        return [
            probability
            for part in parts
            for probability in self._vote.probabilities(_documents(part)).tolist()
        ]

    def save(self, path: Path) -> None:
        import skops.io

        skops.io.dump(self._pipeline, path)

    def load(self, path: Path) -> "Gate":
        import skops.io

        self._use(skops.io.load(path, trusted=_TRUSTED))
        return self
