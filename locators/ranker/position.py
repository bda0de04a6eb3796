"""Where a token stands in its text."""

from collections import Counter
from collections.abc import Sequence

from locators.lexicon.tokens import ends_sentence
from locators.ranker.entries import Entry

NAMES = (
    "position.place", "position.near_end", "position.last_content", "position.content_after",
    "position.clause_end", "position.clause_start", "position.clauses_after", "position.sentence_start",
    "position.last_sentence", "position.sentence_length", "position.after_question", "position.after_comma",
    "position.said_before", "position.said_again", "position.text_length", "position.rarer_after",
)  # fmt: skip


def positions(entries: Sequence[Entry]) -> list[tuple[float, ...]]:
    """Distances are in words, as 1 / (1 + distance)."""
    total = sum(entry.is_word for entry in entries)
    before = []
    said: Counter[str] = Counter()
    words = in_clause = in_sentence = 0
    question = comma = False
    for entry in entries:
        form, lemma = entry.word.form, entry.word.lemma
        words += entry.is_word
        before.append((words, in_clause, in_sentence, question, comma, bool(lemma) and lemma in said))
        said[lemma] += 1
        if entry.is_word:
            in_clause, in_sentence = in_clause + 1, in_sentence + 1
        elif ends_sentence(form):
            in_clause, in_sentence, question = 0, 0, question or "?" in form
        elif form in (",", ":", ";"):
            in_clause, comma = 0, True

    rows: list[tuple[float, ...]] = []
    content = clause_left = sentence_left = clauses = sentences = 0
    lowest_zipf = 8.0
    for entry, (words, in_clause, in_sentence, question, comma, repeated) in zip(
        reversed(entries), reversed(before), strict=True
    ):
        word = entry.word
        rows.append(
            (
                words / max(total, 1),
                1 / (1 + total - words),
                bool(word.lemma) and not content,
                min(content, 10) / 10,
                1 / (1 + clause_left),
                1 / (1 + in_clause),
                min(clauses, 4) / 4,
                not in_sentence,
                not sentences,
                1 / (1 + in_sentence + sentence_left),
                question,
                comma,
                repeated,
                bool(word.lemma) and said[word.lemma] > 1,
                min(total, 40) / 40,
                max(word.zipf - lowest_zipf, 0) / 4 if word.lemma else 0,
            )
        )
        if entry.is_word:
            clause_left, sentence_left = clause_left + 1, sentence_left + 1
            if word.lemma:
                content, lowest_zipf = content + 1, min(lowest_zipf, word.zipf)
        elif (stop := ends_sentence(word.form)) or word.form in (",", ":", ";"):
            clauses, clause_left = clauses + bool(clause_left), 0
            if stop:
                sentences, sentence_left = sentences + bool(sentence_left), 0
    return rows[::-1]
