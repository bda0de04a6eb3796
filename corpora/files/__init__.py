"""The one reader of users' files: corpora, and the answers of outside systems."""
