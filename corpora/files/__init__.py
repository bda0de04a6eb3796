"""The one reader of users' files: corpora, the answers of outside systems, and the column that `scan` reads.

`formats` turns any `file` into `records` of cells, and knows nothing of puns. `marks` reads the pun from a
column of them. On top stand `corpus` with `load`, and `answers`.

A cell is a value, is empty, or is unreadable, which makes a bad row. Where a file fits two readings that
differ, it is refused, and the message names the flag for each.
"""
