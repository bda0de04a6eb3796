"""A file, a pipe or a string as paragraphs."""

import os
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import BinaryIO

from corpora.corpus import CorpusError
from corpora.documents import ass, docx, epub, html, markdown, odt, plain, rtf, subtitles, table
from corpora.documents.archive import Archive
from corpora.documents.decoding import decoded, encoding_of, with_unix_line_ends
from corpora.documents.paragraphs import Paragraph, Unreadable
from corpora.limits import MAX_FILE_BYTES
from corpora.quoting import harmless

_TEXTS: dict[str, Callable[[str], list[Paragraph]]] = {
    **dict.fromkeys((".md", ".markdown", ".mdx", ".rmd", ".qmd"), markdown.read),
    **dict.fromkeys((".html", ".htm", ".xhtml"), html.read),
    **dict.fromkeys((".srt", ".vtt", ".sbv"), subtitles.read),
    **dict.fromkeys((".ass", ".ssa"), ass.read),
}
_ARCHIVES = {".docx": docx.read, ".odt": odt.read, ".epub": epub.read}
_NOT_READ = {
    ".pdf": "PDF is not read, since it keeps no paragraphs. Ask for the file that it was made from, "
    "or save it as .docx in Word, or as plain text with pdftotext.",
    **dict.fromkeys((".doc", ".pages"), "this kind of file is not read. Save it as .docx."),
    **dict.fromkeys((".mobi", ".azw3"), "this kind of file is not read. Save it as .epub."),
    **dict.fromkeys(
        (".sub", ".ttml", ".dfxp", ".stl", ".scc"), "this kind of file is not read. Save it as SRT."
    ),
}
# These have no lines, and state their own encoding.
WITHOUT_LINES = {*_ARCHIVES, ".rtf"}
WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods"}
# What a folder is searched for.
SUFFIXES = {".txt", ".text", *WORKBOOKS, *_TEXTS, *WITHOUT_LINES, *_NOT_READ, *table.SUFFIXES}

_LOOKS = {
    ".html": re.compile(r"(?i)\A\s*(?:<\?xml[^<>]*>\s*)?<(?:!doctype html|html)"),
    ".ass": re.compile(r"\A\s*\[Script Info\]"),
}
_LOOKS_LIKE_MARKDOWN = re.compile(r"(?m)^(?:```|~~~\w*$|#{1,6} \w)|\A---\n\w+:|\w\]\(https?:")
_BYTES_AT_ONCE = 1 << 20
_LINES_TO_TELL_LANGUAGE = 100
_CHARACTERS_OF_A_LINE = 200


def _content(stream: BinaryIO) -> bytes:
    """A pipe has no size to ask for, so it is read only up to the limit."""
    chunks = []
    size = 0
    while size <= MAX_FILE_BYTES and (chunk := stream.read(_BYTES_AT_ONCE)):
        chunks.append(chunk)
        size += len(chunk)
    _require_small(size)
    return b"".join(chunks)


def _require_small(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise Unreadable(f"it is over the limit of {MAX_FILE_BYTES:,} bytes. Split it into several files.")


def _suffix_of_archive(archive: Archive) -> str:
    if "META-INF/container.xml" in archive.names:
        return ".epub"
    if "content.xml" in archive.names:
        return ".odt"
    if any(name.startswith("word/") for name in archive.names):
        return ".docx"
    if any(name.startswith("xl/") for name in archive.names):
        return ".xlsx"
    raise Unreadable("this archive is no document that is read. Unpack it, and scan its folder.")


def _true_suffix(suffix: str, content: bytes) -> str:
    """These formats show in their first bytes, whatever the file is called."""
    if content.startswith(b"PK\x03\x04") and suffix not in {*WORKBOOKS, *_NOT_READ}:
        return _suffix_of_archive(Archive(content))
    if content.startswith(b"{\\rtf"):
        return ".rtf"
    if content.startswith(b"%PDF-"):
        return ".pdf"
    return ".parquet" if content.startswith(b"PAR1") and content.endswith(b"PAR1") else suffix


def _text_paragraphs(text: str, suffix: str) -> list[Paragraph]:
    if suffix in _TEXTS:
        return _TEXTS[suffix](text)
    for likely, look in _LOOKS.items():
        if look.match(text):
            return _TEXTS[likely](text)
    if subtitles.looks_timed(text):
        return subtitles.read(text)
    return markdown.read(text) if not suffix and _LOOKS_LIKE_MARKDOWN.search(text) else plain.read(text)


def _paragraphs(path: Path, content: bytes, column: str, sheet: str, encoding: str) -> list[Paragraph]:
    suffix = _true_suffix(path.suffix.lower(), content)
    if suffix in _NOT_READ:
        raise Unreadable(_NOT_READ[suffix])
    if not content:
        return []
    if column and suffix in WITHOUT_LINES and path.suffix.lower() not in SUFFIXES:
        raise Unreadable("it is no table, and has no columns. Leave out --column.")
    if suffix in _ARCHIVES:
        return _ARCHIVES[suffix](Archive(content))
    if content.startswith(b"{\\rtf"):
        return rtf.read(content)
    if suffix in {*WORKBOOKS, ".parquet"}:
        return table.read_column(path, content, column, sheet if suffix in WORKBOOKS else "")
    if sheet and suffix not in SUFFIXES:
        raise Unreadable("it is no workbook, and has no sheets. Leave out --sheet.")
    if suffix in table.SUFFIXES or (column and suffix not in SUFFIXES):
        return table.read_column(path, content, column, encoding=encoding or encoding_of(content))
    return _text_paragraphs(decoded(content, encoding), suffix)


def read_document(
    path: Path | None, column: str = "", sheet: str = "", encoding: str = ""
) -> list[Paragraph]:
    """Without a `path`, it reads standard input.

    The format goes by the name's ending. Without a known one, it is a table if a `column` or a `sheet` is
    named, and otherwise what it looks like.
    """
    name = path or Path("standard input")
    try:
        if path:
            with path.open("rb") as file:
                _require_small(os.fstat(file.fileno()).st_size)
                content = _content(file)
        elif sys.stdin is None:
            raise Unreadable("it is closed. Name a file.")
        else:
            content = _content(sys.stdin.buffer)
        return _paragraphs(name, content, column, sheet, encoding)
    except OSError as error:
        problem = f"{error.strerror}. Check the path and its permissions."
    except Unreadable as error:
        problem = str(error)
    raise CorpusError(f"{harmless(str(name))}: {problem}")


def read_text(text: str) -> list[Paragraph]:
    """Subtitles, HTML and markdown are known by their look."""
    try:
        return _text_paragraphs(with_unix_line_ends(text), "")
    except Unreadable as error:
        raise CorpusError(f"The text: {error}") from None


def unit_of(name: str) -> str:
    """What the numbers of a file's lines count."""
    suffix = Path(name).suffix.lower()
    if suffix in WITHOUT_LINES:
        return "paragraph"
    return "row" if suffix in {*WORKBOOKS, ".parquet"} else "line"


def excerpt(paragraphs: Sequence[Paragraph]) -> str:
    """Lines from all over the document, to tell its language by. Its first page may be in another."""
    lines = [line.text for paragraph in paragraphs for line in paragraph.lines]
    step = len(lines) // _LINES_TO_TELL_LANGUAGE + 1
    return " ".join(line[:_CHARACTERS_OF_A_LINE] for line in lines[::step])
