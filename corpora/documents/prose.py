"""The steps from blocks of lines to paragraphs, which every format of prose shares."""

from collections.abc import Iterable, Iterator, Sequence

from corpora.documents import gutenberg, layout, pages, plays, signs
from corpora.documents.paragraphs import Block, Kind, Paragraph

_MOST_WORDS_OF_A_HEADING = 8


def _is_heading(paragraph: Paragraph, following: Sequence[Paragraph]) -> bool:
    text = paragraph.lines[0].text
    if paragraph.kind is not Kind.TEXT or len(paragraph.lines) > 1:
        return False
    if signs.is_chapter(text):
        return True
    if paragraph.is_item or paragraph.may_answer or len(text.split()) > _MOST_WORDS_OF_A_HEADING:
        return False
    heads_prose = any(signs.ends_sentence(after.lines[-1].text) for after in following)
    return heads_prose and signs.may_be_title(text) and any(map(str.isalpha, text))


def _with_headings(paragraphs: Sequence[Paragraph]) -> Iterator[Paragraph]:
    for index, paragraph in enumerate(paragraphs):
        if _is_heading(paragraph, paragraphs[index + 1 : index + 3]):
            yield paragraph._replace(kind=Kind.HEADING, may_answer=False)
        else:
            yield paragraph


def paragraphs(source: Iterable[Block], expect_wrapping: bool = True) -> list[Paragraph]:
    """Where the format marks no headings, they are known by their look."""
    blocks = gutenberg.without_notices(list(source))
    blocks = list(plays.without_speakers(list(pages.cut_at_breaks(blocks))))
    found = list(layout.paragraphs(blocks, expect_wrapping))
    del blocks  # a long list has as many as it has lines
    found = list(pages.rejoined(found))
    if any(paragraph.kind is Kind.HEADING for paragraph in found):
        return found
    return list(_with_headings(found))
