"""The ZIP of XML files that a DOCX, an ODT or an EPUB is. Nothing outside it is opened."""

import io
import zipfile
import zlib
from collections.abc import Mapping
from typing import Protocol

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import ParseError, XMLParser

from corpora.documents.paragraphs import Unreadable
from corpora.limits import MAX_FILE_BYTES
from corpora.quoting import quoted

_DAMAGED = "the file is damaged, or has a password. Open it, and save it again without one."
# Other methods can unpack without bound in one step, and none of these formats allows them.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)


class Listener(Protocol):
    """Hears an XML file piece by piece, so that no tree is built. Names come without their namespace."""

    def start(self, tag: str, attributes: Mapping[str, str]) -> None: ...

    def end(self, tag: str) -> None: ...

    def data(self, text: str) -> None: ...


def _local(name: str) -> str:
    return name.rpartition("}")[2]


class _Target:
    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self.data = listener.data

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._listener.start(_local(tag), {_local(name): value for name, value in attributes.items()})

    def end(self, tag: str) -> None:
        self._listener.end(_local(tag))


class _Elements:
    def __init__(self) -> None:
        self.found: list[tuple[str, Mapping[str, str]]] = []

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self.found.append((tag, attributes))

    def end(self, tag: str) -> None:
        pass

    def data(self, text: str) -> None:
        pass


class Archive:
    def __init__(self, content: bytes) -> None:
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(content))
        except _ZIP_ERRORS:
            raise Unreadable(_DAMAGED) from None
        members = self._zip.infolist()
        # zipfile never unpacks more than a member's stated size.
        if sum(member.file_size for member in members) > MAX_FILE_BYTES:
            raise Unreadable(
                f"unpacked, the file is over the limit of {MAX_FILE_BYTES:,} bytes. "
                "Split it, or save it without its pictures."
            )
        if any(member.compress_type not in _METHODS for member in members):
            raise Unreadable(_DAMAGED)
        self.names = {member.filename for member in members}

    def read(self, name: str) -> bytes:
        if name not in self.names:
            raise Unreadable(f"its part {quoted(name)} is missing. Open it, and save it again.")
        try:
            with self._zip.open(name) as member:
                return member.read(self._zip.getinfo(name).file_size + 1)
        except _ZIP_ERRORS:
            raise Unreadable(_DAMAGED) from None

    def parse(self, name: str, listener: Listener) -> None:
        parser = XMLParser(target=_Target(listener))
        try:
            parser.feed(self.read(name))
            parser.close()
        except (ParseError, DefusedXmlException, LookupError):
            raise Unreadable(f"its part {quoted(name)} cannot be read. Open it, and save it again.") from None

    def elements(self, name: str) -> list[tuple[str, Mapping[str, str]]]:
        """Each tag with its attributes, in order. There are none if the archive lacks that part."""
        elements = _Elements()
        if name in self.names:
            self.parse(name, elements)
        return elements.found
