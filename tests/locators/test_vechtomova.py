import pytest

from corpora import Text
from locators import LocatorError, UnsupportedLanguage, registry, storage
from locators.contract import broken_rule
from locators.lexicon.index import build_index
from locators.vechtomova import Vechtomova, features
from locators.vechtomova.settings import CALIBRATED, FEATURES, LITERAL, VechtomovaSettings


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    """N is 100. NPMI is 1 for door-bell, car-coupe and chicken-coop, and ln 50 / ln 100 = 0.85 for
    grape-wine and cellar-wine. No other pair meets."""
    folder = tmp_path_factory.mktemp("index")
    documents = ["grape wine", "cellar wine", "door bell", "car coupe", "chicken coop", "the " * 90]
    (folder / "text.txt").write_text("\n\n".join(documents), encoding="utf-8")
    build_index([folder / "text.txt"], "en", folder / "table", min_count=1)
    return str(folder / "table")


def locate(sentence, *names, language="en", **settings):
    return Vechtomova(VechtomovaSettings(names, **{"calibrated": False} | settings)).locate(
        [Text(sentence.split(), language)]
    )[0]


def points(sentence, name, **settings):
    scores = locate(sentence, name, **settings).scores
    return {token: score for token, score in zip(sentence.split(), scores, strict=True) if score}


def test_f1_counts_words_closer_to_the_homophone(index):
    assert points("The grape in the cellar gave a sad whine", "f1", index=index) == {"whine": 2}
    assert points("The grape in the cellar gave a sad wine", "f1", index=index) == {}


@pytest.mark.parametrize(("prize", "token"), [("No-bell", "No-bell"), ("No - bell", "bell")])
def test_f2_reads_a_hyphenated_word_however_it_is_split(index, prize, token):
    assert points(f"Her new door has won a {prize} prize", "f2", index=index) == {token: 1}
    assert points("Her new door has won a bell prize", "f2", index=index) == {}


def test_f3_finds_a_made_up_word():
    assert points("Those sticky birds are called velcrows", "f3") == {"velcrows": 1}


def test_f4_finds_a_word_with_a_homophone():
    assert points("It was only a little elephant whine", "f4") == {"whine": 1}


def test_a_rare_homophone_is_left_out_when_calibrated():
    sentence = "It was only a little whine at home"
    assert points(sentence, "f4") == {"whine": 1, "home": 1}
    assert points(sentence, "f4", calibrated=True) == {"whine": 1}
    assert locate(sentence, "f6", calibrated=True).details["sounds_like"] is None


@pytest.mark.parametrize(
    ("name", "settings", "language", "expected"),
    [
        ("vechtomova", {}, "en", CALIBRATED["en"]),
        ("vechtomova", {}, "pt", LITERAL),
        ("vechtomova", {"calibrated": False}, "en", LITERAL),
        ("vechtomova", {"m": 0.3}, "en", CALIBRATED["en"] | {"m": 0.3}),
        ("vechtomova", {"calibrated": False, "m": 0.5}, "en", LITERAL | {"m": 0.5}),
        ("vechtomova-best", {}, "en", LITERAL),
    ],
)
def test_a_given_threshold_goes_before_the_calibration(name, settings, language, expected):
    chosen = registry.create(name, **settings).settings
    assert {key: chosen.threshold(key, language) for key in expected} == expected


@pytest.mark.parametrize(("version", "expected"), [(2, [0.6, 4.0]), (3, [0.5, 3.0])])
def test_a_saved_model_keeps_the_calibration_of_its_version(tmp_path, monkeypatch, version, expected):
    with monkeypatch.context() as patch:
        patch.setattr(Vechtomova, "version", version)
        storage.save(Vechtomova(), "vechtomova", "en", tmp_path / "model")
    settings = storage.load(tmp_path / "model")[0].settings
    assert [settings.threshold(name, "en") for name in ("m", "homophone_zipf")] == expected


def test_f5_counts_associations_after_the_homophone_maximum_and_the_hyphen_rule(index):
    sentence = "The grape and the cellar door had a No-bell whine"
    assert points(sentence, "f5", index=index) == {"No-bell": 1, "whine": 2}
    assert points(sentence, "f5", index=index, m=0.86) == {"No-bell": 1}


def test_f6_and_the_second_half_rule():
    assert points("ant bat cat dog eel fox gnu hen . . .", "f6") == {"eel": 1, "fox": 1, "gnu": 2, "hen": 2}


def test_f7_gives_one_point_in_the_last_sentence():
    assert points("ant bat cat dog . eel ? fox gnu ! '", "f7") == {"fox": 1, "gnu": 1}
    assert points("ant bat cat dog .", "f7") == {}


@pytest.mark.parametrize(
    ("name", "cue", "language"),
    [("f8", ",", "en"), ("f9", "Then", "en"), ("f10", "but", "en"), ("f10", "mas", "pt")],
)
def test_f8_to_f10_follow_the_earliest_cue(name, cue, language):
    sentence = f"puma puma puma puma puma lama {cue} zebra {cue} panda"
    assert points(sentence, name, language=language) == {"zebra": 1, "panda": 1}


def test_f11_takes_the_rarest_word_of_the_second_half():
    assert points("The axolotl and the walrus went home", "f11") == {"walrus": 1}


def test_f12_needs_two_unrelated_associations(index):
    assert points("The chicken took its car , a coupe", "f12", index=index) == {"coupe": 1}
    assert points("The chicken took its car , a coupe", "f12", index=index, t=-1) == {}
    assert points("The farmer took his car , a coupe", "f12", index=index) == {}


def test_f13_compares_idf_with_the_threshold():
    assert points("It was then that the walrus went home", "f13") == {"walrus": 1}
    assert points("It was then that the walrus went home", "f13", i=9) == {}


def test_a_tie_goes_to_the_later_word_and_details_name_the_points():
    location = locate("ant bat cat dog , walrus home", "f8", "f9", "f3")
    assert location.answer == 6
    assert location.details == {"features": {"f8": 1}, "fired": ["f8"], "sounds_like": "holm"}


def test_the_score_is_made_by_the_named_functions(monkeypatch):
    assert locate("It was then that the walrus went home", "f11").answer == 5
    monkeypatch.setattr(features, "f11", lambda x, text: 0)
    assert locate("It was then that the walrus went home", "f11").answer == 7


def test_contractions_are_no_candidates():
    assert locate("Walruses say that they won ' t", *FEATURES).answer is None


def test_portuguese_hears_homophones():
    assert points("O professor ficou de pé por falta de acento", "f4", language="pt")["acento"] == 1


@pytest.mark.parametrize("language", ["en", "pt"])
@pytest.mark.parametrize(
    "tokens", [[], [" ", ""], ["-", "-", "?"], ["🙂", "日本"], ["whine", "-", "x" * 99, "'"] * 2500]
)
def test_odd_texts_keep_the_contract(tokens, language):
    text = Text(tokens, language)
    assert broken_rule(text, Vechtomova(VechtomovaSettings(FEATURES)).locate([text])[0]) is None


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"features": ("f14",)}, "or 'f13', not 'f14'"),
        ({"features": "f1"}, "must be a valid array"),
        ({"features": ()}, "at least 1 item"),
        ({"features": ["f1", "f1"]}, "twice"),
        ({"m": 2}, "less than or equal to 1"),
        ({"t": float("nan")}, " t must be .*, not nan"),
        ({"i": "high"}, " i must be a valid number"),
        ({"m": "high"}, "or be 'auto'"),
        ({"m": "nan"}, " m must be a valid number"),
        ({"t": "auto"}, " t must be a valid number"),
        ({"homophone_zipf": 2}, "greater than or equal to 2.5"),
        ({"calibrated": "no"}, "a valid boolean"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(LocatorError, match=message):
        VechtomovaSettings(**settings)


def test_the_fingerprint_follows_the_table(index):
    assert Vechtomova(VechtomovaSettings(index=index)).fingerprint("en") != Vechtomova().fingerprint("en")
    with pytest.raises(LocatorError, match="no NPMI table"):
        Vechtomova(VechtomovaSettings(index=f"{index}-absent")).fingerprint("en")
    with pytest.raises(UnsupportedLanguage):
        Vechtomova().fingerprint("de")


@pytest.mark.parametrize(
    ("locator", "name", "floor"),
    [
        ("vechtomova-best", "semeval-het", 0.83),
        ("vechtomova-best", "semeval-hom", 0.66),
        ("vechtomova", "semeval-het", 0.767),
        ("vechtomova", "semeval-hom", 0.622),
    ],
)
def test_both_sets_keep_their_accuracy(public, locator, name, floor):
    examples = [item.example for item in public(name).items]
    locations = registry.create(locator).locate([example.text for example in examples])
    right = sum(
        location.answer in example.gold for location, example in zip(locations, examples, strict=True)
    )
    assert right / len(examples) >= floor
