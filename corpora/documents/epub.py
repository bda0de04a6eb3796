"""The chapters of an EPUB in their reading order. Each is a web page."""

import posixpath
from collections.abc import Iterator
from urllib.parse import unquote

from corpora.documents import html, prose
from corpora.documents.archive import Archive
from corpora.documents.decoding import decoded
from corpora.documents.flow import numbered
from corpora.documents.paragraphs import Block, Paragraph, Unreadable


def _chapters(archive: Archive) -> list[str]:
    """Their names in the archive, each once."""
    container = archive.elements("META-INF/container.xml")
    package = next(
        (attributes.get("full-path", "") for tag, attributes in container if tag == "rootfile"), ""
    )
    pages = {}
    order = []
    for tag, attributes in archive.elements(package):
        if tag == "itemref":
            order.append(attributes.get("idref"))
        elif tag == "item" and "ml" in attributes.get("media-type", "html"):  # and so no picture of a page
            path = posixpath.join(posixpath.dirname(package), unquote(attributes.get("href", "")))
            pages[attributes.get("id")] = posixpath.normpath(path)
    if not order:
        raise Unreadable("the EPUB has no list of its chapters. Open it, and save it again.")
    return list(dict.fromkeys(pages[name] for name in order if name in pages))


def _blocks(archive: Archive) -> Iterator[Block]:
    locked = {
        unquote(attributes.get("URI", "")) for _, attributes in archive.elements("META-INF/encryption.xml")
    }
    for name in _chapters(archive):
        if name in locked:
            raise Unreadable("the EPUB is locked by DRM. Ask its publisher for a copy without it.")
        yield from html.blocks(decoded(archive.read(name)))


def read(archive: Archive) -> list[Paragraph]:
    return prose.paragraphs(numbered(_blocks(archive)))
