"""What a setting takes, in words."""

from collections.abc import Mapping
from typing import Any

_KINDS = {
    "boolean": "true or false",
    "integer": "a whole number",
    "null": "none",
    "number": "a number",
    "object": "a JSON object",
    "string": "text",
}
_BOUNDS = {
    "minimum": "of {:g} or more",
    "exclusiveMinimum": "above {:g}",
    "maximum": "of {:g} or less",
    "exclusiveMaximum": "below {:g}",
}


def _range(schema: Mapping[str, Any]) -> str:
    if "minimum" in schema and "maximum" in schema:
        return f"from {schema['minimum']:g} to {schema['maximum']:g}"
    return " and ".join(words.format(schema[bound]) for bound, words in _BOUNDS.items() if bound in schema)


def in_words(schema: Mapping[str, Any], definitions: Mapping[str, Any] | None = None) -> str:
    """Of a JSON schema.

    >>> in_words({"anyOf": [{"type": "number", "minimum": 0, "maximum": 1}, {"const": "dev"}]})
    'a number from 0 to 1, or dev'
    """
    known = dict(schema.get("$defs", definitions or {}))
    if "$ref" in schema:  # popped, since a type may hold itself
        return in_words(known.pop(schema["$ref"].rpartition("/")[2], {}), known)
    if "anyOf" in schema:
        return ", or ".join(in_words(choice, known) for choice in schema["anyOf"])
    if "const" in schema:
        return str(schema["const"])
    if "enum" in schema:
        return f"one of {', '.join(map(str, schema['enum']))}"
    if "prefixItems" in schema:
        return f"a list of {', then '.join(in_words(item, known) for item in schema['prefixItems'])}"
    if schema.get("type") == "array":
        least = schema.get("minItems")
        words = f"a list of {'one' if least == 1 else least} or more" if least else "a list"
        words += ", none twice" * schema.get("uniqueItems", False)
        return f"{words}, each {in_words(schema['items'], known)}" if schema.get("items") else words
    if schema.get("format") == "path":
        return "a path"
    if schema.get("minLength") == 1:
        return "text that is not empty"
    return f"{_KINDS.get(schema.get('type', ''), 'a finite value')} {_range(schema)}".strip()
