"""Stated limits on input. Each is far above real use, so that a wrong file is refused at once."""

MAX_TOKENS = 10_000
# The spans or words that mark one text.
MAX_PUNS = 1_000
MAX_ANSWER_COLUMNS = 500
MAX_LINE_BYTES = 1_000_000
# For the formats that are parsed whole: XML, a JSON array, Parquet and Excel. SemEval's largest has 1.5 MB.
MAX_FILE_BYTES = 200_000_000
# The work of the search for near-duplicates: over all pairs of texts, the rarer words that they share.
MAX_WORD_MATCHES = 2_000_000_000
