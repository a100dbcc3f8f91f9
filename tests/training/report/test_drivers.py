import pytest

from staffcast.schema.fields import Category, Number, Rating
from staffcast_training.report.drivers import Bar, direction, group_weights
from staffcast_training.report.views import Slice

PAY = Number(name="pay", header="Pay", low=0, high=1)


def chart(rates, labels="ABCDEFG", rows=1000):
    return [Slice(label, rows, rate) for label, rate in zip(labels, rates, strict=False)]


@pytest.mark.parametrize(
    ("rates", "words"),
    [
        ([0.4, 0.12, 0.08, 0.07, 0.06, 0.06, 0.05], "leaving is rarer at higher values"),
        ([0.05, 0.08, 0.07, 0.12, 0.2], "leaving is commoner at higher values"),
        ([0.25, 0.08, 0.07, 0.18], "leaving is commonest for “A” and rarest for “C”"),
        ([0.08, 0.02, 0.03, 0.08, 0.2], "leaving is commonest for “E” and rarest for “B”"),
        ([0.1, 0.11, 0.1, 0.09, 0.1], "no clear pattern by itself"),
        ([0, 0], "no clear pattern by itself"),
        ([0.3], "no clear pattern by itself"),
    ],
)
def test_a_direction_says_what_its_chart_shows(rates, words):
    assert direction(PAY, chart(rates), "leaving") == words


def test_blanks_and_categories_have_no_order():
    falling = chart([0.3, 0.2, 0.1, 0.25], ["A", "B", "C", "Blank"])
    team = Category(name="team", header="Team", categories=("A", "B", "C"))
    assert "rarer at higher values" in direction(PAY, falling, "leaving")
    high_blanks = chart([0.3, 0.2, 0.1, 0.45], ["A", "B", "C", "Blank"])
    assert direction(PAY, high_blanks, "leaving").endswith("commonest where it is blank")
    assert "commonest for “A”" in direction(team, falling, "leaving")


def test_a_score_that_moves_against_the_chart_is_pointed_out():
    falling = chart([0.3, 0.2, 0.1])
    assert "the other way" in direction(PAY, falling, "leaving", lean=1)
    assert "the other way" not in direction(PAY, falling, "leaving", lean=-1)


def test_group_weights_sum_their_attributes():
    groups = {"a": "Emotion", "b": "Emotion", "c": None}
    fields = tuple(Rating(name=name, header=name, group=group) for name, group in groups.items())
    weights = [Bar("c", 0.375), Bar("a", 0.375), Bar("b", 0.25)]
    summed = group_weights(fields, weights)
    assert [bar[:2] for bar in summed] == [("Emotion", 0.625), ("Other", 0.375)]
    assert group_weights(fields[2:], weights[:1]) == []
