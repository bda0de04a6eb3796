"""What a column of answers may hold beside a corpus's forms: numbers, word ids, and yes or no."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from corpora.alignment import answered
from corpora.corpus import Item
from corpora.files import marks, verdicts
from corpora.files.answer_rows import ScoredTexts
from corpora.files.file import BadRow, most
from corpora.files.marks import PunColumn
from corpora.files.records import Unreadable
from corpora.files.subwords import letters
from corpora.files.texts import Mark, PunFile, TextRecord, check_size
from corpora.quoting import quoted

_NUMBER = re.compile(r"(-?\d{1,9})(?:\.0+)?")
_FRACTION = re.compile(r"-?\d*\.\d+(?:e-?\d+)?")
_WORD_ID = re.compile(rf"(\S+?)_(\d{{1,9}})(?:\s+{_FRACTION.pattern})?")


def _numbers(phrases: Sequence[Any]) -> list[int]:
    """Empty unless they are numbers alone."""
    found = [_NUMBER.fullmatch(part) for part in re.findall(r"[^\s,;\[\]()]+", " ".join(map(str, phrases)))]
    return [int(match[1]) for match in found if match] if all(found) else []


def _has_fraction(cell: object) -> bool:
    """Also in a list of lists, as logits are."""
    numbers = [] if "{" in str(cell) else _FRACTION.findall(str(cell))
    return any(not _NUMBER.fullmatch(number) for number in numbers)


def rewrite(file: PunFile, name: str) -> str:
    return (
        "Write the system's answers there as the pun's words alone, or as a 0 or 1 for each token, "
        f"and give {file.flag('pun', name)}."
    )


class AnswerColumn(PunColumn):
    """A word that is not in the text is no bad row here, but a wrong answer.

    `numbers` says what a bare number is: a token counted from "0" or "1", one of the "words", or "yes-no".
    """

    def __init__(
        self,
        file: PunFile,
        name: str,
        cells: Mapping[TextRecord, Any],
        items: Mapping[TextRecord, Item],
        texts: ScoredTexts,
        numbers: str,
    ) -> None:
        super().__init__(file, name, cells, takes_words=True)
        self._item_of = items
        self._texts = texts
        self.numbers = numbers
        if name == "marked":  # as in our own predictions
            self.numbers = "0"
            self.holds_labels = False

    def from_words(self, entry: TextRecord, phrases: Sequence[Any]) -> Mark:
        tokens = entry.known
        wrong = Mark(tokens, not_in_text=True)
        if any(isinstance(phrase, bool | dict | list) for phrase in phrases):
            raise BadRow(f"{quoted(self.name)} must be words, a list of words, or null. Correct it.")
        phrases = [str(phrase).strip() for phrase in phrases if phrase is not None]
        check_size(text="".join(phrases))
        word_id = _WORD_ID.fullmatch(" ".join(phrases))
        if word_id and self._is_id_of(entry, word_id[1]):
            return Mark(tokens, [int(word_id[2]) - 1]) if 0 < int(word_id[2]) <= len(tokens) else wrong
        if self.numbers.isdecimal() and (numbers := _numbers(phrases)):
            indices = sorted({number - int(self.numbers) for number in numbers})
            size = len(entry.tokens or tokens)
            if 0 <= indices[0] <= indices[-1] < size:
                return self.on_tokens(entry, indices)
            if self.name == "marked":
                raise BadRow(f"`marked` must hold indices from 0 to {size - 1}. Check how they count.")
            return wrong
        found = answered(tokens, phrases, self.file.language)
        if self.name == "marked" and not found and isinstance(self.cells[entry], list):
            raise BadRow(f"`marked` holds {quoted(self.cells[entry])}. Give indices, or an empty list.")
        return wrong if found is None else Mark(tokens, found, as_words=True)

    def _is_id_of(self, entry: TextRecord, name: str) -> bool:
        item = self._item_of[entry]
        return name.lower() == item.id.lower() or self._texts.with_id(name) is item

    @cached_property
    def verdicts(self) -> dict[TextRecord, bool]:
        """Each yes or no. It is empty unless most cells are one, and none says where a pun is."""
        said = {entry: verdicts.verdict(cell) for entry, cell in self.cells.items()}
        given = {entry: has_pun for entry, has_pun in said.items() if has_pun is not None}
        if 2 * len(given) <= len(said) or all(verdicts.says_no_pun(self.cells[entry]) for entry in given):
            return {}
        others = [entry for entry in self.filled if entry not in given]
        if any(self._is_in_text(entry) or _numbers([self.cells[entry]]) for entry in others):
            return {}
        # "no" and "pun" are words too.
        are_words = most(self._is_in_text(entry) and not _numbers([self.cells[entry]]) for entry in given)
        return {} if are_words else given

    def _is_in_text(self, entry: TextRecord) -> bool:
        mark = self.marks[entry]
        return isinstance(mark, Mark) and bool(mark.indices)

    @cached_property
    def holds_numbers(self) -> bool:
        """A few numbers among words are words."""
        cells = [self.cells[entry] for entry in self.filled if entry not in self.spans]
        return not self.holds_labels and most(_numbers([cell]) for cell in cells)

    @property
    def has_fractions(self) -> bool:
        return any(map(_has_fraction, self.cells.values()))

    @cached_property
    def is_inert(self) -> bool:
        """A probability, whether the text has a pun, or the nothing after a row's last separator."""
        cells = [str(cell).strip() for cell in self.cells.values()]
        if not any(cells):
            return self.name.isdecimal()
        return bool(self.verdicts) or (most(map(_FRACTION.fullmatch, cells)) and self.has_fractions)

    @property
    def flaw(self) -> str:
        """What it holds in place of answers, if no flag can make it readable."""
        cells = [(entry.known, self.cells[entry]) for entry in self.filled]
        if most(
            isinstance(cell, str) and len(known) > 2 and letters(cell) == letters(known)
            for known, cell in cells
        ):
            return "whole texts"
        if not self.holds_labels and most(
            isinstance(cell, list) and _has_fraction(cell) for _, cell in cells
        ):
            return "scores"
        return ""

    def refuse_unclear(self) -> None:
        if self.flaw:
            raise self.file.error(f"{quoted(self.name)} holds {self.flaw}. {rewrite(self.file, self.name)}")
        super().refuse_unclear()
        if self.holds_numbers and self.numbers in ("", "yes-no"):
            raise self.file.error(
                f"the answers in {quoted(self.name)} are numbers. Say how they count the tokens, with "
                "--numbers 0 or --numbers 1, or give --numbers words if they are the words themselves. "
                f"If they count characters, name both ends with {self.file.flag('start', 'A')},answer_end=B."
            )

    def verdict(self, entry: TextRecord) -> bool:
        """Anything but a yes or a no is a bad row."""
        cell = self.cells.get(entry, "")
        if isinstance(cell, Unreadable):
            raise BadRow(cell.reason)
        has_pun = verdicts.verdict(cell)
        if has_pun is None:
            held = "nothing" if marks.is_empty(cell) else quoted(cell)
            raise BadRow(f"{quoted(self.name)} holds {held}. Write yes or no, or remove the line.")
        return has_pun
