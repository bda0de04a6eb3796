"""Markdown's dialects as plain markdown: MkDocs, MDX, Quarto, Pandoc, MyST, Obsidian, Hugo and Jekyll.

They all put prose between marks that CommonMark does not know. So the marks go, and the prose is read.
Every line keeps its number.
"""

import re

from corpora.documents.paragraphs import line_breaks

# Characters that Unicode keeps free for a program's own use. Each starts a new paragraph.
PARAGRAPH = "\ufdd0"
HEADING = "\ufdd1"
ASIDE = "\ufdd2"
END_OF_ASIDE = "\ufdd3"

_FRONT_MATTER = re.compile(r"\A\s*(?:---|\+\+\+) *\n((?s:.*?))\n(?:---|\.\.\.|\+\+\+) *$", re.M)
_SETTING = re.compile(r"[\"']?[\w.-]+(?: [\w-]+){0,2}[\"']? *(?::(?: |$)|=)")
_PART_OF_SETTING = re.compile(r"$|[\s#\[\]}-]")
_SENTENCE_WITH_COLON = re.compile(r"[A-Z][^:]*: .*[.!?]$")

_FENCE = re.compile(r"[ \t>]*+(?:[-*+] +|\d+[.)] +)?(`{3,}+(?=[^`]*$)|~{3,}+(?=[^~]*$)) *(.*)")
_BOX_IN_FENCE = re.compile(
    r"ad-\w+|\{(?:note|tip|hint|warning|caution|attention|danger|error|important|seealso|admonition|epigraph"
    r"|margin|sidebar|topic|dropdown|card|tab-\w+|figure|pull-quote)\}"
)

_CODE_SPAN = r"(?P<kept>(?<![`\\])(?P<ticks>`{1,4}+)(?:(?!\n\s*\n).){1,500}?(?<!`)(?P=ticks)(?!`))"


def _between(opening: str, closing: str) -> str:
    """One that is never closed is no markup, and hides nothing."""
    return rf"{opening}(?:(?!{opening}|{closing}).)*+{closing}"


_TAG = r"</?[a-zA-Z][\w.:-]*+(?:\s(?:=\"[^\"\n]*+\"|[^<>{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+)?/?>"
_UNSAID = re.compile(
    "|".join(
        [
            _CODE_SPAN,
            _between("<!--", "-->"),
            _between(r"\{/\*", r"\*/\}"),
            _between("%%", "%%"),
            _between(r"\{--", r"--\}"),
            _between(r"\{>>", r"<<\}"),
            *(_between(rf"<{tag}\b", rf"</{tag}>") for tag in ("script", "style", "code", "kbd", "rt")),
            _between(r"\{(?:%|\{<) *highlight\b", r"(?:endhighlight *%|/ *highlight *>\})\}"),
            r"\$\$(?:(?!\$\$|\n\s*\n).)*+\$\$",
            r"\$(?=[^\s$\d])(?=[^$\n]*[\\^_=])[^$\n]*+(?<!\s)\$",
            # MDX's statements, down to the last line that is indented or closes a bracket.
            r"^(?:import\b[^\n]*?(?:['\"];?|\{) *$|export (?:const|let|var|default|function|\{)[^\n]*)"
            r"(?:(?:(?<=[{(\[,])\n+|\n)[ \t})\]][^\n]*)*+",
            r"^[ \t]*+\{[^\n]*=>[^\n]*\} *$",
            r"!\[\[[^\[\]\n]*\]\]|\[\[_?TOC_?\]\]|^\[TOC\]|^\*\[[^\]\n]+\]:[^\n]*|^--8<--[^\n]*",
            # Logseq's properties, the settings of a slide, and LaTeX's formulas and commands.
            r"^[ \t]*+[\w-]+:: [^\n]*|(?<=^---\n)(?:[a-z][\w-]*: [^\n]*(?<![.!?])\n)++(?=---$)",
            _between(r"\\begin\{(?:equation|align)", r"\\end\{(?:equation|align)\*?\}"),
            r"^\\[a-z]{2,}+ *$| ?\\(?:begin|end|[hv]space|cite[pt]?|label|index)\{[^{}\n]*+\}",
            r"^[ \t]*+:(?:class|name|open|sync|width|align|alt):[^\n]*",
        ]
    ),
    re.S | re.M,
)
# The line that opens or closes a box, with the box's title if it has one.
_BOX = re.compile(
    r"(?m)^(?P<indent>[ \t>]*+)(?:(?:!!!|\?\?\?\+?) *[a-zA-Z][\w-]*(?: inline(?: end)?)?(?=$| *$| +\")"
    r"|!!! [a-z]+\b|===[+!]? (?=\")"
    r"|(?::{3,}+|/{3,}+) *(?:\{[^{}\n]*\}|[\w-]+)?|(?<=[> ])\[![\w-]+\][+-]?)(?P<title>.*)"
)
_ATTRIBUTES = r"\{(?::|[ ]?[#.]|[\w-]+=|-\})[^{}\n]*+\}|\{-\}"
_BLOCK_TAG = re.compile(
    r"(?i)</?(?:p|div|li|[uod]l|d[dt]|t[dhr]|table|h[1-6]|blockquote|details|summary|section|aside|center"
    r"|figcaption|pre|hr)\b"
)
_TITLE_TAG = re.compile(r"(?i)<(?:summary|figcaption)\b")
_HEADING_TAG = re.compile(r"(?i)<h[1-6]\b")
_TAG_OR_TEMPLATE = re.compile(rf"{_CODE_SPAN}|(?<!\\){_TAG}|\{{\{{[^{{}}]*+\}}\}}|\{{%[^{{}}]*?%\}}", re.S)
_REWRITES = [
    (re.compile(pattern, re.M), replacement)
    for pattern, replacement in [
        # Footnotes, in their own place and inline.
        (r"^([ \t>]*+)\[\^[^\[\]\s]+\]:", rf"\1{ASIDE}"),
        (r" ?\[\^[^\[\]\s]+\]|\[\[?\d{1,3}\]?\]\(#[^()\s]*\)|<sup>\W?\d+\W?</sup>", ""),
        (r"\^\[((?:[^\[\]]|\[[^\[\]]*\])*+)\]", rf"{ASIDE}\1{END_OF_ASIDE}"),
        # Citations, check boxes, emoji, roles, and the names of blocks.
        (r" ?\[(?:see |cf\. )?-?@[^\[\]\n]*\](?!\()|(?<=[-*+.] )\[[ xX]\] | \^[a-z\d-]{4,}$", ""),
        (r"(?<!\S):[a-z][a-z\d_+-]+:(?!\w)|\{(?:math|code|cite)[a-z:]*\}(?=`)|^\([\w:.-]+\)= *$", ""),
        # The words of any other role are part of their sentence.
        (r"\{[a-z:-]+\}`([^`<\n]*+)[^`\n]*+`", r"\1"),
        (r"\[\[(?:[^\[\]|\n]*\|)?([^\[\]\n]*)\]\]", r"\1"),
        # Directives, LaTeX's emphasis, and spoilers.
        (r"(?<!\S):{1,2}[a-z][\w-]*+\[([^\[\]\n]*+)\]", r"\1"),
        (r"\\(?:emph|text[a-z]{2}|underline)\{([^{}]*+)\}", r"\1"),
        (r">!([^<>]{1,500}?)!<", r"\1"),
        (r"\|\|(?=\w)([^|\n]{1,500}+)(?<!\s)\|\|", r"\1"),
        (rf"(?<!!)\[([^\[\]]*+)\](?:{_ATTRIBUTES})", r"\1"),
        (_ATTRIBUTES, ""),
        (r"\{~~[^{}\n]*?~>|\{(?:\+\+|==)|(?:\+\+|==|~~)\}", ""),
        (r"(==|\^\^|\+\+)(?=[\w*_\"“])([^=^+]{1,500}+)(?<!\s)\1", r"\2"),
        # Pandoc's title or MyST's comment, a figure's caption, and Docsify's boxes.
        (r"(?<!\d\n)^% +", ASIDE),
        (r"^!\[([^\[\]\n]*[.!?])\]\([^()\n]*\) *$", rf"{ASIDE}\1"),
        (r"^[!?]> ", ""),
        # A definition or an example, and a line of verse.
        (r"^([ \t>]*+)(?:[:~]|\(@[\w-]*\)|#\.) +", rf"\1{PARAGRAPH}"),
        (r"^([ \t>]*+)\| +(?=[^|\n]*$)", r"\1"),
        # CommonMark would take a one-word speech for the address of a link.
        (r"^([ \t>]*+)\[([^\[\]\n]+)\]:(?= *[^\s/]*[.!?,] *$)", r"\1\\[\2]:"),
    ]
]


def _is_front_matter(text: str) -> bool:
    """A rule may open a story too."""
    rows = [row for row in text.split("\n") if not _PART_OF_SETTING.match(row)]
    if not all(map(_SETTING.match, rows)):
        return False
    return not all(map(_SENTENCE_WITH_COLON.match, rows))


def _without_front_matter(text: str) -> str:
    found = _FRONT_MATTER.match(text)
    return line_breaks(found) + text[found.end() :] if found and _is_front_matter(found[1]) else text


def _closes(row: str, marks: str) -> bool:
    return marks in row and not row.strip(f" \t>{marks[0]}")


def _without_code(text: str) -> str:
    """A fence that holds a box, or is never closed, loses only its own line."""
    rows = text.split("\n")
    never_closed = set()
    box_marks = []
    index = 0
    while index < len(rows):
        start = index
        index += 1
        if not (fence := _FENCE.match(rows[start])):
            continue
        marks, info = fence.groups()
        rows[start] = ""
        if box := _BOX_IN_FENCE.match(info):
            rows[start] = f"::: box {'' if 'figure' in box[0] else info[box.end() :]}"
            box_marks.append(marks)
        elif box_marks and box_marks[-1] == marks and not info:
            box_marks.pop()
        elif marks not in never_closed:
            end = next((end for end in range(index, len(rows)) if _closes(rows[end], marks)), None)
            if end is None:
                never_closed.add(marks)
            else:
                rows[index : end + 1] = [""] * (end + 1 - index)
                index = end + 1
    return "\n".join(rows)


def _box(line: re.Match[str]) -> str:
    """As a heading, since that ends a paragraph and takes in no further line."""
    title = re.sub(_ATTRIBUTES, "", line["title"]).strip(' |[]":')
    return f"{line['indent']}# {ASIDE}{title}"


def _tag(tag: re.Match[str]) -> str:
    if tag["kept"]:
        return tag[0]
    if _TITLE_TAG.match(tag[0]):
        mark = ASIDE
    elif _HEADING_TAG.match(tag[0]):
        mark = HEADING
    elif _BLOCK_TAG.match(tag[0]):
        mark = PARAGRAPH
    else:
        mark = " " if tag[0].lower().startswith("<br") else ""
    return line_breaks(tag) + mark


def as_commonmark(text: str) -> str:
    text = _without_code(_without_front_matter(text))
    text = _UNSAID.sub(lambda found: found["kept"] or line_breaks(found), text)
    text = _BOX.sub(_box, text)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return _TAG_OR_TEMPLATE.sub(_tag, text)
