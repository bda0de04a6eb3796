"""A file or a string as paragraphs."""

import codecs
import re
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path

from corpora.corpus import CorpusError, CorpusWarning
from corpora.documents import markdown, plain, subtitles, table
from corpora.documents.paragraphs import Paragraph
from corpora.files import formats
from corpora.files.file import UserFile
from corpora.limits import MAX_FILE_BYTES
from corpora.quoting import quoted

_MARKDOWN, _SUBTITLES = (".md", ".markdown", ".mdx", ".rmd", ".qmd"), (".srt", ".vtt")
_BINARY_TABLES = (".xlsx", ".parquet", ".xls", ".ods")
_NOT_READ = {
    **dict.fromkeys((".pdf", ".doc", ".docx", ".odt", ".rtf", ".epub", ".html", ".htm"), "plain text"),
    **dict.fromkeys((".ass", ".ssa", ".sub", ".sbv", ".ttml"), "SRT"),
}
_LOOKS_LIKE_MARKDOWN = re.compile(r"(?m)^(?:```|~~~\w*$|#{1,6} \w)|\A---\n\w+:|\w\]\(https?:")
_CHARACTERS_TO_TELL_FORMAT = 2_000
_LINES_TO_TELL_LANGUAGE, _CHARACTERS_OF_A_LINE = 100, 200


def _encoding(file: UserFile, content: bytes) -> str:
    """UTF-16 has its mark. Old subtitles and Excel's CSV are in Windows-1252, which nothing announces."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    # A file with any accent in UTF-8 is UTF-8, even if it is damaged.
    if content.isascii() or not content.decode(errors="ignore").isascii() or b"\0" in content:
        return "utf-8"
    message = f"{file.place()} is not UTF-8, and is read as Windows-1252. If it is not, name its --encoding."
    warnings.warn(message, CorpusWarning, stacklevel=2)
    return "cp1252"


def _decoded(file: UserFile) -> str:
    """It also settles the file's encoding, if none was named."""
    try:
        with file.path.open("rb") as stream:
            content = stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise file.error(f"{error.strerror}. Check the path and its permissions.") from None
    if len(content) > MAX_FILE_BYTES:
        raise file.error(f"the file is over the limit of {MAX_FILE_BYTES:,} bytes. Cut it into parts.")
    file.encoding = file.encoding or _encoding(file, content)
    remedy = "Save it as UTF-8 text, or name its --encoding, such as cp1252 or utf-16."
    try:
        text = content.decode(file.encoding)
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise file.error(f"this is not {file.encoding.upper()} text. {remedy}", line) from None
    except LookupError:
        raise CorpusError(f"Unknown --encoding {quoted(file.encoding)}. Try cp1252 or utf-16.") from None
    if text.count("\0") > len(text) / 4:
        raise file.error(f"this is not {file.encoding.upper()} text. {remedy}")
    return text


def _paragraphs(file: UserFile, text: str) -> Iterable[Paragraph]:
    # Files that were joined keep their byte order marks.
    text, suffix = re.sub(r"\r\r?\n?", "\n", text.replace("\ufeff", "")), file.path.suffix.lower()
    if suffix in _MARKDOWN:
        return markdown.read(text)
    if suffix in _SUBTITLES or subtitles.TIMING.search(text, 0, _CHARACTERS_TO_TELL_FORMAT):
        return subtitles.read(file, text)
    return markdown.read(text) if not suffix and _LOOKS_LIKE_MARKDOWN.search(text) else plain.read(text)


def read_text(text: str) -> list[Paragraph]:
    """Subtitles and markdown are known by their look."""
    return list(_paragraphs(UserFile(Path("The text")), text))


def read_document(path: Path, column: str = "", sheet: str = "", encoding: str = "") -> list[Paragraph]:
    """The format goes by the name's ending, and is plain text for an unknown one."""
    chosen = {role: name.strip().lower() for role, name in (("text", column), ("sheet", sheet)) if name}
    file, suffix = UserFile(path, encoding, chosen), path.suffix.lower()
    if suffix in _NOT_READ:
        raise file.error(f"this kind of file is not read. Save it as {_NOT_READ[suffix]}.")
    if suffix in _BINARY_TABLES:
        return list(table.read(file))
    text = _decoded(file)
    if suffix in formats.READERS and suffix != ".txt":
        return list(table.read(file)) if text.strip() else []
    return list(_paragraphs(file, text))


def excerpt(paragraphs: Sequence[Paragraph]) -> str:
    """Lines from all over the document, to tell its language by. Its first page may be in another."""
    lines = [line.text for paragraph in paragraphs for line in paragraph.lines]
    step = len(lines) // _LINES_TO_TELL_LANGUAGE + 1
    return " ".join(line[:_CHARACTERS_OF_A_LINE] for line in lines[::step])
