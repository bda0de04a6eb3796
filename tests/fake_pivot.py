"""What `locate` and `scan` ask of the shipped pivot, without its encoder."""

import pytest

from locators import Location, LocatorError

# Each pun's score, and the word hidden behind it.
PUNS = {
    "whine": (0.95, "wine"),
    "kneads": (0.9, "needs"),
    "interest": (0.85, None),
    "sole": (0.6, "soul"),
    "obesouro": (0.97, "besouro"),
    "bored": (0.3, "board"),
    "escape": (0.99, "\x1b[2J"),
}
PRETRAINED = "locators.pivot.locator.Pivot.pretrained"


class FakePivot:
    """`named` has every pun whose hidden word was looked for, and `texts` every text that it got."""

    document_threshold = 0.8
    possible_threshold = None

    def __init__(self):
        self.threshold, self.named, self.hurries = 0.5, [], False
        self.texts = []

    def mark_from(self, threshold):
        self.threshold = threshold

    def hurry(self):
        self.hurries = True

    def locate(self, texts):
        self.texts += texts
        return [self._location([token.lower() for token in text.tokens]) for text in texts]

    def _location(self, words):
        scores = [PUNS.get(word, (0.001,))[0] for word in words]
        best = max(scores)
        if best < self.threshold:
            # Rough scores, which even rank "sole" below "bored".
            return Location([0.1 if score == 0.6 else score for score in scores], [], {"has_pun": best})
        word = words[scores.index(best)]
        self.named.append(word)
        hidden = PUNS.get(word, (0, None))[1]
        details = {"has_pun": best, "two_meanings": hidden is None}
        marked = [place for place, score in enumerate(scores) if score >= self.threshold]
        return Location(scores, marked, details, sounds_like=hidden)


@pytest.fixture
def pivot(monkeypatch):
    """The fake that was loaded last is the list's last."""
    loaded = []

    def pretrained(language, **machine):
        loaded.append(FakePivot())
        return loaded[-1]

    monkeypatch.setattr(PRETRAINED, pretrained)
    return loaded


@pytest.fixture
def no_encoder(monkeypatch):
    def download(name):
        raise LocatorError("The encoder cannot be downloaded.")

    monkeypatch.setattr("locators.pivot.locator.download", download)
