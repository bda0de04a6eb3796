"""Which column, or key, of a file holds what."""

from corpora.user.columns import Columns, as_flag

__all__ = ["Columns", "as_flag"]
