"""The corpora that `corpora.catalog` knows by name, a file for each."""
