"""What is scored. This top level holds only the records; `corpora.catalog` loads corpora."""

from corpora.records import Example, Text

__all__ = ["Example", "Text"]
