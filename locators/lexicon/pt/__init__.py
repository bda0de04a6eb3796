"""Portuguese: stems from NLTK's Snowball stemmer, and sounds from Epitran, corrected."""

import re
import unicodedata
from functools import cache
from types import SimpleNamespace
from typing import Any

PACKAGES = ("epitran", "nltk")
THEN = frozenset(["então", "depois"])
BUT = frozenset(["mas", "porém"])
WORD_CLASSES = (
    "o a os as um uma uns umas meu minha seu sua",
    "de do da dos das em no na nos nas com por para pra ao à sem",
    "eu tu ele ela eles elas você me te se lhe",
    "é são era foi ser sou está estou estava",
    "e mas ou porque pois quando que",
)
ENDINGS = ("mente", "ndo", ("ado", "ada", "ido", "ida"), "s")
BLURRED = str.maketrans("oezʁʒ", "uisrʃ")
HAS_OWN_VECTORS = False
MASKED_MODEL = "FacebookAI/xlm-roberta-base@e73636d4f797dec63c3081bb6ed5c7b0bb3f2089"
_FUNCTION_WORDS = """
    o a os as um uma uns umas este esta estes estas esse essa esses essas aquele aquela aqueles aquelas isto
    isso aquilo todo toda todos todas tudo outro outra outros outras algum alguma alguns algumas nenhum cada
    eu tu ele ela nós vós eles elas você vocês me te se nos vos lhe lhes lo la los las mim ti si comigo
    meu minha meus minhas teu tua teus tuas seu sua seus suas nosso nossa nossos nossas alguém ninguém nada
    que quê quem qual quais quando quanto quanta quantos quantas onde como porque porquê cujo cuja
    de do da dos das dum duma dele dela deles delas deste desta desse dessa disso disto daquele daquela
    em no na nas num numa nele nela neste nesta nesse nessa nisso ao aos à às por pelo pela pelos pelas
    para pra pro com sem sob sobre entre até desde contra após e ou nem mas porém pois então depois embora
    ser sou és é somos são era eram fui foi foram seja for fosse será seria sido estar estou está estás
    estamos estão estava estavam esteve ter tenho tens tem temos têm tinha tinham teve há havia houve
    não sim nunca sempre já ainda também só muito muita muitos muitas mais menos tão aqui aí ali lá assim
"""
FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())

_VOWEL = "[aáàâãeéêiíoóôõuúy]"
_FRONT = "[eéêiíy]"
# These take the place of Epitran's own context rules, which drop the h of ch, lh and nh, and tell
# sessão from seção, acento from assento and mal from mau. They respell a word for its letter table.
_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        ("sh", "ch"),
        ("ph", "f"),
        ("(?<![cln])h", ""),
        (f"(?<={_VOWEL})s(?={_VOWEL})|(?<=^e)x(?={_VOWEL})", "z"),
        (f"[sx]?c(?={_FRONT})|s?ç|z$|x(?=[^aáâãeéêiíoóôõuú])", "s"),
        ("x(?!$)", "ch"),
        (f"g(?={_FRONT})", "j"),
        (f"(?<=[gq])u(?!{_FRONT})(?={_VOWEL})|ü", "w"),
        (f"g(?=[uú](?!{_FRONT}))", "ɡ"),
        (f"^r|rr|(?<=[lns])r(?={_VOWEL})", "ʁ"),
        (r"([^aeiou])\1", r"\1"),
        (f"(?<={_VOWEL})l(?!{_VOWEL}|h)", "u"),
        ("am$", "ão"),
        (f"m(?!{_VOWEL})", "n"),
        ("ou", "ô"),
        ("(?<=..[^ã])o(?=s?$)", "u"),
        ("(?<=..[^ãõ])e(?=s?$)", "i"),
    ]
]
# Open and closed vowels, glides and stress are merged: spelling hides them, and puns pass over them.
_MERGED = str.maketrans({"ɐ": "a", "ɛ": "e", "ɔ": "o", "j": "i", "w": "u", "ɡ": "g", "ɾ": "r", "\u0303": "n"})


@cache
def _stemmer() -> Any:
    from nltk.stem.snowball import PortugueseStemmer

    return PortugueseStemmer()


@cache
def _transcriber() -> Any:
    from unittest.mock import patch

    from epitran.simple import SimpleEpitran

    # Transliteration never reads panphon's table, which is slow to load and needs a UTF-8 locale.
    with patch("panphon.FeatureTable", return_value=SimpleNamespace(names=())):
        return SimpleEpitran("por-Latn", preproc=False, postproc=False)


def lemma(form: str) -> str:
    return _stemmer().stem(form)


def sounds(form: str) -> tuple[str, ...]:
    spelling = "".join(filter(str.isalpha, form))
    for pattern, replacement in _RESPELLINGS:
        spelling = pattern.sub(replacement, spelling)
    # The table takes the vowel of "ói" for a nasal one.
    ipa = unicodedata.normalize("NFD", _transcriber().transliterate(spelling.replace("ói", "oi")))
    sound = "".join(filter(str.isalpha, ipa.translate(_MERGED)))
    return (re.sub("n([iu])n(?=s?$)", r"\1n", sound) if "ã" in spelling or "õ" in spelling else sound,)
