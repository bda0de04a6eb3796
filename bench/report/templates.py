"""The Jinja templates beside this file, each compiled once."""

from pathlib import Path

import jinja2

from bench.escaping import fenced, markdown, terminal
from bench.report.grid import as_markdown

TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent),
    autoescape=jinja2.select_autoescape(["html.j2"]),
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
TEMPLATES.filters |= {"md": markdown, "table": as_markdown, "fenced": fenced, "plain": terminal}
TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
