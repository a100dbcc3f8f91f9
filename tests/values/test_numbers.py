import pytest
from hypothesis import given
from hypothesis import strategies as st

from staffcast.values.numbers import decimal_mark, spell_number
from staffcast.values.words import UnreadableError


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("1.234,5", 1234.5),
        ("1,234.5", 1234.5),
        ("12,34,567", 1234567),
        ("1\N{NO-BREAK SPACE}234,5 €", 1234.5),
        ("1\N{RIGHT SINGLE QUOTATION MARK}234.5", 1234.5),
        ("R$ 0,5", 0.5),
        ("200000 usd", 200000),
        ("(5)", -5),
        ("5-", -5),
        ("\N{MINUS SIGN}5", -5),
        ("$-5", -5),
        ("1E3", 1000),
        ("0.123", 0.123),
        ("\N{FULLWIDTH DIGIT SEVEN}", 7),
    ],
)
def test_a_spelling_with_one_meaning_needs_no_mark(text, number):
    assert spell_number(text).under(None) == number


@pytest.mark.parametrize("text", ["", "1-2", "--5", "(-5)", "1,2,3", "1.2.3", "12 34", "5k", "inf"])
def test_other_text_is_no_number(text):
    with pytest.raises(UnreadableError):
        spell_number(text)


def test_three_digits_after_a_mark_turn_on_the_mark():
    assert [spell_number("1,234").under(mark) for mark in (".", ",", None)] == [1234, 1.234, None]


@pytest.mark.parametrize(
    ("texts", "mark"),
    [(["1,234", "2,5"], ","), (["1,234,567", "x"], "."), (["1,234"], None), (["2.5", "2,5"], None)],
)
def test_a_column_proves_its_mark_or_nothing(texts, mark):
    assert decimal_mark(texts) == mark


@given(st.integers(-(10**12), 10**12))
def test_grouped_amounts_read_back_in_both_conventions(cents):
    text = f"{cents / 100:,.2f}"
    swapped = text.translate(str.maketrans(",.", ".,"))
    assert spell_number(text).under(None) == spell_number(swapped).under(None) == cents / 100
