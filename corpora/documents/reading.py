"""A file or a string as paragraphs."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from corpora.documents import markdown, plain, subtitles, table
from corpora.documents.paragraphs import Paragraph
from corpora.files import formats
from corpora.files.file import UserFile

_MARKDOWN, _SUBTITLES = (".md", ".markdown", ".mdx", ".rmd", ".qmd"), (".srt", ".vtt")
_TABLES = {*formats.READERS, ".xls", ".ods"} - {".txt"}
_NOT_READ = {
    **dict.fromkeys((".pdf", ".doc", ".docx", ".odt", ".rtf", ".epub", ".html", ".htm"), "plain text"),
    **dict.fromkeys((".ass", ".ssa", ".sub", ".sbv", ".ttml"), "SRT"),
}
_LOOKS_LIKE_MARKDOWN = re.compile(r"(?m)^(?:```|~~~\w*$|#{1,6} \w)|\A---\n\w+:|\w\]\(https?:")
_CHARACTERS_TO_TELL_FORMAT = 2_000
_LINES_TO_TELL_LANGUAGE, _CHARACTERS_OF_A_LINE = 100, 200


def _text(file: UserFile) -> str:
    # Through a copy, which is then dropped with the lines that it keeps.
    text = replace(file).whole()
    if text.count("\0") > len(text) / 4:
        raise file.error("this is not text, or is in another --encoding, such as utf-16-le.")
    return text


def _paragraphs(file: UserFile, text: str) -> Iterable[Paragraph]:
    suffix = file.path.suffix.lower()
    if suffix in _MARKDOWN:
        return markdown.read(text)
    if suffix in _SUBTITLES or subtitles.TIMING.search(text, 0, _CHARACTERS_TO_TELL_FORMAT):
        return subtitles.read(file, text)
    return markdown.read(text) if not suffix and _LOOKS_LIKE_MARKDOWN.search(text) else plain.read(text)


def read_text(text: str) -> list[Paragraph]:
    """Subtitles and markdown are known by their look."""
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    return list(_paragraphs(UserFile(Path("The text")), text))


def read_document(path: Path, column: str = "", sheet: str = "", encoding: str = "utf-8") -> list[Paragraph]:
    """The format goes by the name's ending, and is plain text for an unknown one."""
    chosen = {role: name.strip().lower() for role, name in (("text", column), ("sheet", sheet)) if name}
    file, suffix = UserFile(path, encoding, chosen, texts_only=True), path.suffix.lower()
    if suffix in _NOT_READ:
        raise file.error(f"this kind of file is not read. Save it as {_NOT_READ[suffix]}.")
    try:
        if suffix in _TABLES:
            return list(table.read(file)) if path.stat().st_size else []
        return list(_paragraphs(file, _text(file)))
    except OSError as error:
        raise file.error(f"{error.strerror}. Check the path and its permissions.") from None


def excerpt(paragraphs: Sequence[Paragraph]) -> str:
    """Lines from all over the document, to tell its language by. Its first page may be in another."""
    lines = [line.text for paragraph in paragraphs for line in paragraph.lines]
    step = len(lines) // _LINES_TO_TELL_LANGUAGE + 1
    return " ".join(line[:_CHARACTERS_OF_A_LINE] for line in lines[::step])
