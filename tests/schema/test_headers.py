import pytest

from staffcast.errors import InputError
from staffcast.schema.fields import Flag
from staffcast.schema.headers import input_headers, require_inputs

BONUS = Flag(name="bonus", header="Bonus")


def test_headers_match_whatever_their_case_and_accents():
    fields = [Flag(name="télétravail", header="Télétravail"), Flag(name="on_call", header="OnCall")]
    found = input_headers(fields, ["ON CALL", "teletravail"])
    assert found == {"télétravail": ["teletravail"], "on_call": ["ON CALL"]}


def test_another_spelling_is_the_same_input_but_another_column_is_not():
    assert input_headers([BONUS], ["BONUS", "Bonus %", "Bonus"]) == {"bonus": ["Bonus", "BONUS"]}
    assert input_headers([BONUS], ["bonus", "Bonus"], unused=["bonus"]) == {"bonus": ["Bonus"]}


@pytest.mark.parametrize(
    ("headers", "cause"), [(["y"], "lacks: Bonus"), (["Bonus (1)", "Bonus (2)"], "more than one")]
)
def test_a_missing_or_doubled_column_is_named(headers, cause):
    with pytest.raises(InputError, match=cause):
        require_inputs([BONUS], headers, input_headers([BONUS], headers))
