from datetime import date
from types import SimpleNamespace

import numpy as np
import pytest

from staffcast.analysis.explain.wording import Wording, association
from staffcast.bundle.summary import Background
from staffcast.schema.fields import Category, Flag, Number, Phrase, Rating, Tenure
from staffcast.schema.fields.inflation import Inflation

NAMED = {"name": "x", "header": "pay_rise"}
RANGED = {**NAMED, "low": 0, "high": 1}
SINCE = Number(**RANGED, phrase=Phrase(unit="month", text="{} since a rise", blank="no rise yet"))
AGAINST_PEERS = Number(
    **RANGED, phrase=Phrase(unit="%", text="paid {} above peers", negative="paid {} below peers")
)


def fact(field, value, **background):
    background = Background(**{"points": [[0]], "weights": [1]} | background)
    manifest = SimpleNamespace(inputs=[field], summary=SimpleNamespace(background=background))
    return Wording(manifest).fact(0, float(np.float32(value)), date(2026, 1, 1))


@pytest.mark.parametrize(
    ("field", "value", "typical", "words"),
    [
        (Number(**RANGED), 0.1, 0.6123, "Pay rise: 0.1 (typical: 0.612)."),
        (Number(**RANGED, whole=True), 54_000, 61_234.5, "Pay rise: 54,000 (typical: 61,200)."),
        (Number(**RANGED, whole=True), 2019, 2016.2, "Pay rise: 2019 (typical: 2016)."),
        (Number(**RANGED, percent=True), 0.11, 0.04, "Pay rise: 11% (typical: 4%)."),
        (Number(**RANGED, unit="years"), 1, 2.5, "Pay rise: 1 year (typical: 2.5 years)."),
        (Number(**RANGED, phrase=Phrase(unit="$")), 950.5, 20, "Pay rise: $950.50 (typical: $20)."),
        (Number(**RANGED, phrase=Phrase(unit="CHF")), 1200, None, "Pay rise: 1,200 CHF."),
        (Number(**RANGED), np.nan, 3, "Pay rise: blank (typical: 3)."),
        (Tenure(**RANGED), 1.4212, 5.16, "Tenure: 1.4 years (typical: 5.2 years)."),
        (Flag(**NAMED), 1, 0, "Pay rise: yes (typical: no)."),
        (Rating(**NAMED), 4, 3.46, "Pay rise: 4 out of 5 (typical: 3.5)."),
        (Rating(**NAMED, scale=(0, 100)), 4, 5, "Pay rise: 75 out of 100 (typical: 100)."),
        (Category(**NAMED, categories=("IT", "HR")), 0, 1, "Pay rise: IT (typical: HR)."),
        (Category(**NAMED, categories=("IT",)), 1, None, "Pay rise: a rare or unseen value."),
        (SINCE, 26, 7, "26 months since a rise (typical: 7 months)."),
        (SINCE, np.nan, 7, "No rise yet (typical: 7 months)."),
        (AGAINST_PEERS, -0.12, 0.01, "Paid 12% below peers (typical: +1%)."),
    ],
)
def test_a_fact_gives_the_value_with_its_unit_beside_what_is_typical(field, value, typical, words):
    assert fact(field, value, typical=[typical]) == words


def test_pay_is_told_as_it_is_paid_on_the_day_asked_about():
    rising = Inflation(days=(date(2025, 1, 1), date(2027, 1, 1)), levels=(0.6, 1), yearly_factor=1)
    pay = Number(**RANGED, whole=True, inflation=rising)
    assert fact(pay, 50_000, typical=[60_000]) == "Pay rise: 40,000 (typical: 48,000)."


def test_a_worded_rating_is_told_in_its_word():
    rating = Rating(**NAMED, words=(("never",), ("sometimes",), ("always",)), scale=(1, 3))
    assert fact(rating, 3, typical=[4]) == "Pay rise: sometimes, 2 out of 3 (typical: 2.5)."


def test_a_bundle_that_saved_nothing_typical_quotes_the_middle_of_its_background():
    words = fact(Tenure(**RANGED), 1, points=[[None], [9], [2], [4]], weights=[0.4, 0.2, 0.2, 0.2])
    assert words == "Tenure: 1 year (typical: 4 years)."


def test_sentences_speak_of_association():
    assert association("attrition", -4.2) == (
        "This is associated with a lower risk of leaving, by 4.2 percentage points."
    )
    assert "little or no difference" in association("performance", 0)
