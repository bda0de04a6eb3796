"""Stated limits on input. Each is far above real use, so that a wrong file is refused at once."""

MAX_TOKENS = 10_000
# The spans or words that mark one text.
MAX_PUNS = 1_000
MAX_ANSWER_COLUMNS = 500
MAX_LINE_BYTES = 1_000_000
# Any file or pipe, and what a compressed one unpacks to. SemEval's largest has 1.5 MB.
MAX_FILE_BYTES = 200_000_000
# The lines of a text file, or the rows of a table. A short one costs far more memory than its bytes.
MAX_ROWS = 2_000_000
# A table's rows times its columns.
MAX_CELLS = 20_000_000
# The work of the search for near-duplicates: over all pairs of texts, the rarer words that they share.
MAX_WORD_MATCHES = 2_000_000_000
