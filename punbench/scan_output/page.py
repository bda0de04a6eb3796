"""The hits as one web page that needs no network."""

import base64
import hashlib
from collections.abc import Sequence
from pathlib import Path

from bench.escaping import terminal
from bench.wording import counted
from corpora.documents import reading
from punbench.hit import Hit
from punbench.scan_output.marking import pieces

GENERATOR = "punbench scan's page of hits"
_FOLDER = Path(__file__).parent


def _inline(name: str) -> dict[str, str]:
    """The page's policy lets only these run, by their hashes."""
    content = (_FOLDER / name).read_text(encoding="utf-8")
    return {"content": content, "hash": base64.b64encode(hashlib.sha256(content.encode()).digest()).decode()}


def as_html(hits: Sequence[Hit], files: Sequence[str], notices: Sequence[str]) -> bytes:
    import jinja2

    by_file: dict[str, list[Hit]] = {name: [] for name in files}
    for hit in hits:
        by_file.setdefault(hit.file or "", []).append(hit)
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    templates.filters |= {"plain": terminal, "pieces": pieces, "counted": counted, "unit": reading.unit_of}
    page = templates.get_template("page.html.j2").render(
        generator=GENERATOR,
        hits=hits,
        by_file=by_file,
        notices=notices,
        style=_inline("page.css"),
        script=_inline("page.js"),
    )
    return page.encode()
