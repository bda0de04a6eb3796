import random
import unicodedata

import pytest

from corpora.tokens import joined, tokenize


@pytest.mark.parametrize(
    ("raw", "tokens"),
    [
        ("", []),
        (" \t\u00a0\n", []),
        ("“It’s purr-fect”—really...", ["“", "It’s", "purr-fect", "”", "—", "really", "..."]),
        ("3.5 owls,1,000 hoots--no", ["3.5", "owls", ",", "1,000", "hoots", "--", "no"]),
        ("cafe\u0301 sa\u00adlt", ["café", "salt"]),
        ("ewe👩\u200d🔬🇧🇷1\ufe0f\u20e3", ["ewe", "👩\u200d🔬", "🇧🇷", "1\ufe0f\u20e3"]),
        ("\ufeffa\0b\u200bc", ["a", "b", "c"]),
        ("新iPhone 12很好，真的。", ["新", "iPhone", "12", "很", "好", "，", "真", "的", "。"]),
        ("カレーか\u3099人々", ["カ", "レ", "ー", "が", "人", "々"]),
        ("他 很 有 时间 。", ["他", "很", "有", "时间", "。"]),
        ("The sign said 你好", ["The", "sign", "said", "你好"]),
    ],
)
def test_tokens(raw, tokens):
    assert [token for token, _, _ in tokenize(raw)] == tokens


@pytest.mark.parametrize("text", ["新iPhone 12很好，“真”的。", "The sign said 你好 to us"])
def test_joining_gives_the_text_back(text):
    assert joined(token for token, _, _ in tokenize(text)) == text


def test_offsets_point_into_any_text_and_only_blanks_are_left_out():
    alphabet = "abéÇß漢7 \t\n\r\u00a0.,-'’“—!#*\0\x1b\u0301\u00ad\u200b\u200d\u2060\ufe0f\u20e3👩🇧\u0d4e"
    generator = random.Random(0)
    for _ in range(3000):
        raw = "".join(generator.choices(alphabet, k=generator.randrange(25)))
        position, left_out = 0, ""
        for token, start, end in tokenize(raw):
            assert position <= start < end
            typed = raw[start:end].replace("\u00ad", "").replace("\u2060", "")
            assert token == unicodedata.normalize("NFC", typed) != ""
            assert not any(char.isspace() or unicodedata.category(char) == "Cc" for char in token), ascii(raw)
            left_out += raw[position:start]
            position = end
        left_out += raw[position:]
        assert all(char.isspace() or unicodedata.category(char) in ("Cc", "Cf") for char in left_out)
