"""A book, subtitles or a column of a table, as the passages that may each hold a pun.

`reading` turns a file into paragraphs, through the module of its format. `passages` cuts those into
sentences, and knows the line that each word came from.
"""
