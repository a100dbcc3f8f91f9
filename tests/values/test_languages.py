import pytest

from staffcast.intake.topics import as_keys
from staffcast.intake.vocabulary import PROTECTED_KINDS
from staffcast.values.languages import expand, lists, phrases
from staffcast.values.months import month_number
from staffcast.values.words import UnreadableError, header_key


def test_braces_hold_alternatives():
    assert expand(" {|last} {hire|start}") == ["hire", "start", "last hire", "last start"]


@pytest.mark.parametrize(
    ("section", "keys"),
    [
        ("headers", [key for section, key in lists() if section == "headers"]),
        ("values", ["left", "employed"]),
        ("values", ["yes", "no"]),
    ],
)
def test_no_phrase_has_two_meanings(section, keys):
    meanings = {}
    for key in keys:
        for phrase in phrases(section, key, as_keys):
            assert meanings.setdefault(phrase, key) == key, phrase


def test_no_phrase_is_empty_and_no_kind_is_misspelt():
    for section, key in lists():
        if section in ("headers", "topics", "protected", "protected-values", "names"):
            assert all(phrase.strip("*=") for phrase in phrases(section, key, as_keys)), key
        if section == "protected":
            assert key.removeprefix("not ") in PROTECTED_KINDS


def test_a_list_is_spelled_as_its_headers_are():
    for section, key in (("headers", "id"), ("headers", "exit date"), ("values", "left")):
        assert phrases(section, key, as_keys) == list(map(header_key, phrases(section, key)))


def test_month_names():
    assert {len(year.split(",")) for year in lists()["values", "months"]} == {12}
    words = ["mar", "févr", "okt", "dic", "października", "мая", "şubat", "června", "července"]
    assert list(map(month_number, words)) == [3, 2, 10, 12, 10, 5, 2, 6, 7]
    with pytest.raises(UnreadableError):
        month_number("jui")


def test_keys_lose_strokes_but_keep_vowel_signs():
    assert header_key("Płeć") == header_key("PLEC")
    assert header_key("आयु") != header_key("आय")  # age and income
