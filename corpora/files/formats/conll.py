"""CoNLL columns: a token a line with its tags, and an empty line after each text. CoNLL-U too."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from typing import NamedTuple

from corpora.files.file import BadRow, UserFile, most
from corpora.files.records import Record, TokenLine, Wanted

UD_FORM = "CoNLL-U"
UD_COLUMNS = 10
_FIELD = re.compile(r"#\s*(?:sent_)?(\w+)\s*=(.*)")
# A word's number, a range of words that are written as one, or an empty node.
_NUMBER = re.compile(r"([0-9]{1,9})(?:([-.])([0-9]{1,9}))?")
_DIGITS = re.compile(r"[0-9]+")
_TAG = re.compile(r"(?i:[BIESLU]-\w+|[OBI]|true|false|LABEL_\d)|\d(\.0)?|-100")
_LINES_TO_TELL_FORMAT = 100
_START_OF_LINE = re.compile(r"^.{1,1000}", re.MULTILINE)


class _Line(NamedTuple):
    number: int
    text: str
    cells: list[str]


class _Sentence(NamedTuple):
    start: int
    comments: dict[str, str]
    lines: list[_Line]

    def column(self, index: int) -> list[str]:
        return [line.cells[index].strip() for line in self.lines]


def _is_tag(cell: str) -> bool:
    return bool(_TAG.fullmatch(cell.strip())) or cell.isupper()


class _Layout:
    """The shape of the lines that cannot be comments, which tells a token that starts with # from one."""

    def __init__(self, lines: Sequence[_Line]) -> None:
        sure = [line for line in lines if line.cells and not line.text.startswith("#")]
        sure = sure or [line for line in lines if len(line.cells) > 1 and _is_tag(line.cells[-1])]
        self.width = max(2, len(sure[0].cells)) if sure else 2
        self.is_numbered = self.width > 2 and all(_NUMBER.fullmatch(line.cells[0].strip()) for line in sure)
        self.first = sure[0] if sure else None
        self.tags = {line.cells[-1].strip() for line in sure[1:]}
        self._has_only_tabs = all("\t" in line.text for line in sure)
        self._has_numbers = any(line.cells[-1].strip()[:1].isdigit() for line in sure)

    def is_comment(self, line: _Line, is_amid_text: bool) -> bool:
        """A line that is neither a clear comment nor a good token counts as a token, and is refused."""
        if not line.text.startswith("#") or self.is_numbered:
            return line.text.startswith("#")
        fits = len(line.cells) == self.width
        is_field = bool(_FIELD.match(line.text))
        last = line.cells[-1].strip()
        has_tag = last in self.tags or _is_tag(last)
        if "\t" in line.text.rstrip():
            return not fits and (is_field or not (is_amid_text or has_tag))
        is_prose = self._has_only_tabs and (self.width > 2 or not (last in self.tags or _TAG.fullmatch(last)))
        is_unlike = is_prose or "=" in line.cells[1:-1] or (last.isdigit() and not self._has_numbers)
        if fits and has_tag and not is_unlike:
            return False
        return not is_amid_text or line.cells[0] == "#" or is_field


def is_conll(file: UserFile, wanted: Wanted) -> bool:
    """Whether its lines end in a tag, and start with no id or header."""
    lines = (line[0] for line in _START_OF_LINE.finditer(file.text))
    rows = (line.split() for line in lines if line.strip() and not line.startswith(("#", "-DOC")))
    top = list(islice(rows, _LINES_TO_TELL_FORMAT))
    if not top or not _is_tag(top[0][-1]) or wanted.is_header([cell.lower() for cell in top[0]]):
        return False
    starts = (re.split("[,;|]", cells[0])[0].strip('"') for cells in top)
    has_tags = most(len(cells) > 1 and _TAG.fullmatch(cells[-1]) for cells in top)
    # A list of unknown ids, each with a number, is no sentence.
    is_list = all(cells[-1].isdecimal() for cells in top) and not re.search(r"\n\s*\n", file.text.strip())
    return has_tags and not is_list and not most(map(wanted.is_id, starts))


def read(file: UserFile, wanted: Wanted) -> Iterator[Record]:
    """A record has its comments as fields, and its `tokens`. Their tags are in its `token_lines`."""
    lines = [
        _Line(number, line, line.rstrip().split("\t") if "\t" in line.rstrip() else line.split())
        for number, line in enumerate(file.lines(), 1)
        if not line.startswith("-DOCSTART-")
    ]
    layout = _Layout(lines)
    if layout.first:
        cells = [cell.strip() for cell in layout.first.cells]
        is_token = cells[-1] in layout.tags or any(_TAG.fullmatch(cell) for cell in cells)
        if not is_token and wanted.is_header([cell.lower() for cell in cells]) and not cells[-1].isupper():
            raise file.error("this is a table's header. Rename the file to end in .tsv.", layout.first.number)
    file.form = UD_FORM if layout.is_numbered and layout.width >= UD_COLUMNS else "CoNLL"
    sentences = list(_sentences(file, lines, layout))
    if not sentences:
        return
    column = _token_column(file, sentences, layout, wanted)
    for sentence in sentences:
        yield _record(sentence, column, layout.is_numbered, wanted.token_column or "tokens")


def _sentences(file: UserFile, lines: Sequence[_Line], layout: _Layout) -> Iterator[_Sentence]:
    comments: dict[str, str] = {}
    for is_filled, block in groupby(lines, key=lambda line: bool(line.cells)):
        table: list[_Line] = []
        start = 0
        for line in block if is_filled else ():
            if not layout.is_comment(line, bool(table)):
                table.append(line)
            elif field := _FIELD.match(line.text):
                comments[field[1].lower()] = field[2]
            else:
                continue
            start = start or line.number
        if not table:
            continue
        with file.row(start):
            for line in table:
                if len(line.cells) != layout.width:
                    raise BadRow(
                        f"expected {layout.width} columns and found {len(line.cells)}. "
                        "Give a token and its label, parted by a tab or spaces.",
                        line.number,
                    )
            yield _Sentence(start, comments, table)
        comments = {}


def _has_no_letters(column: Sequence[Sequence[str]]) -> bool:
    return not any(char.isalpha() for cells in column for cell in cells for char in cell)


def _tells_places(column: Sequence[Sequence[str]]) -> bool:
    """Whether a column, given sentence by sentence, holds numbers, offsets or ids, such as s1_9 and s1_10."""
    shapes = [{_DIGITS.sub("0", cell) for cell in cells} for cells in column if len(cells) > 1]
    return _has_no_letters(column) or (bool(shapes) and all(len(found) == 1 for found in shapes))


def _spells_comments(sentences: Sequence[_Sentence], index: int) -> bool:
    stated = [sentence for sentence in sentences if "text" in sentence.comments]
    return most(
        "".join(sentence.column(index)) == "".join(sentence.comments["text"].split()) for sentence in stated
    )


def _token_column(file: UserFile, sentences: Sequence[_Sentence], layout: _Layout, wanted: Wanted) -> int:
    """From 0. It is the one that spells the `# text` comments, or else the first that holds words."""
    if wanted.token_column:
        if wanted.token_column not in map(str, range(1, layout.width + 1)):
            raise file.error(f"its columns have no names. Give their numbers, from 1 to {layout.width}.")
        return int(wanted.token_column) - 1
    columns = {index: [sentence.column(index) for sentence in sentences] for index in range(layout.width - 1)}
    for index in columns:
        if _spells_comments(sentences, index):
            return index
    lettered = [index for index, column in columns.items() if not _has_no_letters(column)]
    if not lettered:
        raise file.error(
            f"no column before the last holds words. Name the tokens' with {file.flag('text', 'N')}."
        )
    first, *others = [index for index in lettered if not _tells_places(columns[index])] or lettered
    if file.form != UD_FORM and most(cell.isupper() for cells in columns[first] for cell in cells):
        for other in others:
            if most(cell.islower() for cells in columns[other] for cell in cells):
                raise file.error(
                    f"column {first + 1} could hold the tokens, or their tags. Choose the tokens with "
                    f"{file.flag('text', str(first + 1))} or {file.flag('text', str(other + 1))}."
                )
    return first


def _record(sentence: _Sentence, column: int, is_numbered: bool, name: str) -> Record:
    """Words that are written as one token stay so, and an empty node is in no token."""
    # If no line has a plain number, `3-5` is an offset, or the fifth word of the third sentence.
    has_word_numbers = is_numbered and any(map(str.isdecimal, sentence.column(0)))
    tokens: list[str] = []
    token_lines = []
    end_of_range = -1
    for line in sentence.lines:
        cells = [cell.strip() for cell in line.cells]
        number = _NUMBER.fullmatch(cells[0]) if has_word_numbers else None
        if number and number[2] == ".":
            token_lines.append(TokenLine(line.number, cells, None))
            continue
        if not (number and tokens) or int(number[1]) > end_of_range:
            tokens.append(cells[column] or line.cells[column])
        if number and number[2] == "-":
            end_of_range = int(number[3])
        token_lines.append(TokenLine(line.number, cells, len(tokens) - 1))
    fields = {"given_text" if key == "text" else key: value for key, value in sentence.comments.items()}
    return Record(sentence.start, {**fields, name: tokens}, token_lines)
