"""Which test text each record of an answer file is about."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from corpora.corpus import Item
from corpora.files import columns
from corpora.files.cells import decoded, is_strings
from corpora.files.file import BadRow, listed, most
from corpora.files.records import Record, all_names
from corpora.files.subwords import letters
from corpora.files.texts import PunFile, TextRecord
from corpora.quoting import quoted

# The last two are a table's first column, where it has no header or pandas gave it no name.
_ID_NAMES = ("id", "text_id", "1", "")
_OF_A_TOKENIZER = re.compile(r"Ġ|\[(CLS|SEP|PAD)]|</?s>|</w>|<pad>")


class ScoredTexts:
    """The test texts. `by_id` may have each under several ids."""

    def __init__(self, by_id: Mapping[str, Item]) -> None:
        self.by_id = by_id
        self._by_letters = defaultdict(list)
        for item in {item.id: item for item in by_id.values()}.values():
            self._by_letters[letters(item.example.tokens)].append(item)
        self._by_letters.pop("", None)

    def with_id(self, cell: object) -> Item | None:
        """A spreadsheet may have saved it in capitals, or 7 as 7.0."""
        given = str(cell).strip()
        spellings = (given, given.lower(), given.removesuffix(".0"))
        return next((self.by_id[name] for name in spellings if name in self.by_id), None)

    def spelt(self, text: Sequence[str]) -> list[Item]:
        """Those with the same letters. Any that has the same case, accents and signs too comes first."""
        exact = "".join("".join(text).split())
        same = self._by_letters.get(letters(text), [])
        return sorted(same, key=lambda item: "".join(item.example.tokens) != exact)


def _text_columns(file: PunFile, records: Sequence[Record], texts: ScoredTexts) -> dict[str, str]:
    """Those that hold the text and its tokens: by the user's choice, by name, or since they spell it."""
    found: dict[str, str] = {}
    for name, first in records[0].fields.items():
        if name == file.chosen.get("pun") or columns.is_prediction(name):
            continue
        role = "tokens" if name == "tokens" or is_strings(decoded(first)) else "text"
        cells = (decoded(record.fields.get(name)) for record in records)
        spell = ((isinstance(cell, str) or is_strings(cell)) and texts.spelt(cell) for cell in cells)
        if name in ("text", "tokens") or (role not in found and most(spell)):
            found[role] = name
    return found | {role: file.chosen[role] for role in ("text", "tokens") if role in file.chosen}


def matched(file: PunFile, records: Sequence[Record], texts: ScoredTexts) -> dict[TextRecord, Item]:
    """A record is matched to its test text by its id, or else by its words."""
    names = all_names(records)
    named = _text_columns(file, records, texts)
    usual = (name for wanted in _ID_NAMES for name in names if columns.plain(name) == wanted)
    id_name = file.chosen.get("id") or next(usual, "id")
    has_ids = not named or most(texts.with_id(record.fields.get(id_name)) for record in records)
    if has_ids and id_name not in names:
        raise file.error(
            f"no column holds the ids or the texts, among {listed(names)}. "
            f"Name the ids with {file.flag('id', 'NAME')}."
        )
    file.columns |= {**named, "id": id_name}
    found = {}
    seen: set[str] = set()
    for record in records:
        with file.row(record.line):
            entry = TextRecord.of(file, record, named)
            own_text = entry.text or _OF_A_TOKENIZER.sub("", "".join(entry.tokens))
            item = (
                _by_id(record.cell(id_name), own_text, texts) if has_ids else _by_text(own_text, texts, seen)
            )
            if item.id in seen:
                raise BadRow(f"{quoted(item.id)} is answered twice. Keep one line for each text.")
            seen.add(item.id)
            entry.known = item.example.tokens
            entry.is_borrowed = not entry.text
            entry.text = entry.text or item.text or " ".join(entry.known)
            found[entry] = item
    return found


def _by_id(cell: object, own_text: str, texts: ScoredTexts) -> Item:
    given = quoted(str(cell).strip())
    item = texts.with_id(cell)
    if item is None:
        raise BadRow(
            f"this corpus has no test text with the id {given}. Give --corpus, --part and --folds as "
            "to export, and answer its test texts alone. A header must call that column `id`."
        )
    same = texts.spelt(own_text)
    if same and item not in same:
        raise BadRow(f"its id is {given}, but its text is that of {quoted(same[0].id)}. Check the ids.")
    return item


def _by_text(own_text: str, texts: ScoredTexts, seen: set[str]) -> Item:
    same = texts.spelt(own_text)
    if not same:
        raise BadRow(f"this corpus has no test text {quoted(own_text)}. Check --corpus, or give ids.")
    return next((item for item in same if item.id not in seen), same[0])
