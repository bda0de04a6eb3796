"""A book, subtitles or a column of a table, as the passages that may each hold a pun.

`reading` turns a file into paragraphs, through the module of its format. A format of prose gives blocks of
lines, which `prose` makes into paragraphs. One of subtitles gives cues, which `speech` does the same for.
`passages` cuts paragraphs into sentences, and knows the line that each word came from.
"""
