"""What the rule scorer and the ranker know about words: rarity, lemmas, associations and sounds."""

from locators.lexicon.resources import LANGUAGES, fingerprint
from locators.lexicon.words import Lexicon, Word, lexicon_of

__all__ = ["LANGUAGES", "Lexicon", "Word", "fingerprint", "lexicon_of"]
