"""What a token's label means."""

import re
from collections.abc import Sequence
from functools import lru_cache

from corpora.files.file import BadRow, UserFile
from corpora.files.records import readable
from corpora.quoting import quoted

_PLAIN_LABEL = re.compile(r"0|0\.0|false|o|label_0|-100|-100\.0|no[nt]?[-_ ]?pun")
_PUN_LABEL = re.compile(r"1|1\.0|true|label_1|[pbieslu]")
_CONTINUES_PUN = ("2", "2.0", "label_2")
_PREFIX = re.compile(r"^[bieslu][-_]")
_KIND = "(?:homographic|heterographic|homophonic)"
_PUN_NAME = re.compile(
    rf"(?:[bieslu][-_])?(?:{_KIND}|(?:{_KIND}[-_ ])?(?:puns?|word[-_ ]?play)"
    rf"(?:[-_ ]?(?:word|location|{_KIND}))?)"
)


def names_pun(label: object) -> bool:
    """Such as PUN, B-PUN or pun_word."""
    return bool(_PUN_NAME.fullmatch(str(label).strip().lower()))


@lru_cache(maxsize=1024)
def usual_meaning(label: str) -> bool | None:
    """Whether it marks a pun, or None if it is not one of the usual labels."""
    label = label.strip().lower()
    if _PLAIN_LABEL.fullmatch(label):
        return False
    return True if _PUN_LABEL.fullmatch(label) or names_pun(label) else None


def is_ignored(label: object) -> bool:
    """Hugging Face's recipes give -100 to a subword that no loss counts."""
    return str(label).startswith("-100")


class Labels:
    """The labels of one file. Where the user names the pun's `types`, those mark it, and no others."""

    def __init__(self, file: UserFile, types: str) -> None:
        self._file = file
        self.types = {name.strip() for name in types.split("+")} - {""}

    def is_chosen(self, label: object) -> bool:
        name = str(label).strip().lower()
        return bool(self.types) and not self.types.isdisjoint(
            (name, _PREFIX.sub("", name), name.removesuffix(".0"))
        )

    def is_label(self, value: object) -> bool:
        return usual_meaning(str(value)) is not None or self.is_chosen(value)

    def marks_pun(self, label: object, may_continue: bool = False, line: int = 0) -> bool:
        """Class 2 is I-PUN, so it is a label only where a pun `may_continue`."""
        name = str(readable(label)).strip()
        if isinstance(label, bool):
            return label
        if self.types and name and label is not None:
            return self.is_chosen(name)
        if may_continue and name.lower() in _CONTINUES_PUN:
            return True
        meaning = usual_meaning(name)
        if meaning is None:
            own = _PREFIX.sub("", name.lower()) if name[:1].isalpha() and label == name else "NAME"
            raise BadRow(
                f"{quoted(label)} is not a label. Use 0 and 1, or O, B-PUN and I-PUN, "
                f"or name the pun's label, as in {self._file.flag('types', own[:40])}.",
                line,
            )
        return meaning

    def marked(self, labels: Sequence[object], is_gold: bool) -> list[int]:
        """The indices of the pun. A system may well continue a pun that it never began."""
        indices = []
        is_inside = False
        for index, label in enumerate(labels):
            if self.marks_pun(label, may_continue=is_inside or not is_gold):
                indices.append(index)
                is_inside = True
            elif not is_ignored(label):
                is_inside = False
        return indices

    def doubts(self, labels: Sequence[object]) -> list[str]:
        """A misspelt label must not become "no pun" unseen."""
        names = dict.fromkeys(
            str(label).strip() for label in labels if self.types and not isinstance(label, bool)
        )
        others = (name for name in names if usual_meaning(name) is not False and not self.is_chosen(name))
        return [f"the label {quoted(name)} is not among the types, and is read as no pun." for name in others]
