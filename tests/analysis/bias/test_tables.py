import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from staffcast.analysis.bias.conclusion import conclude
from staffcast.analysis.bias.grouping import UNKNOWN, Grouping
from staffcast.analysis.bias.proxies import find_proxies
from staffcast.analysis.bias.tables import BiasTable, Scored, bias_table, format_ratio
from staffcast.schema.fields import Category, Number


def groups_of(*tallies, favourable="high"):
    """The table for groups given as (answered yes, size)."""
    codes = np.repeat(range(len(tallies)), [size for _, size in tallies])
    scores = np.concatenate([np.where(np.arange(size) < yes, 0.9, 0.1) for yes, size in tallies])
    return bias_table(Grouping.of("Group", "ABCDEF", codes), Scored(scores, 0.5, favourable)).groups


@pytest.mark.parametrize(
    ("lower", "higher", "ratio", "places"),
    [((555, 1181), (667, 1390), 0.979, 3), ((34, 76), (50, 92), 0.82, 2)],
)
def test_new_york_citys_examples(lower, higher, ratio, places):
    first, second = groups_of(lower, higher)
    assert round(first.selection.impact_ratio, places) == ratio
    assert second.selection.impact_ratio == 1
    assert first.finding == "meets four fifths"


def test_exactly_four_fifths_meets_the_rule():
    assert (12 / 20) / (15 / 20) < 0.8
    group = groups_of((12, 20), (15, 20))[0]
    assert (group.selection.impact_ratio, group.finding) == (0.8, "meets four fifths")


def test_a_shortfall_is_never_printed_as_four_fifths():
    group = groups_of((7999, 10_000), (10_000, 10_000))[0]
    assert group.finding == "below four fifths"
    assert format_ratio(group.selection.impact_ratio) == "0.799"


def test_a_shortfall_in_small_groups_is_marked_as_possible_luck():
    assert groups_of((11, 20), (15, 20))[0].finding == "below, perhaps by luck"


def test_each_gap_is_held_to_two_standard_deviations_however_many_groups_there_are():
    others = [(75, 100)] * 3
    past_two, short_of_two = groups_of((34, 60), (14, 24), (75, 100), *others)[:2]
    assert (past_two.finding, short_of_two.finding) == (  # z is 2.4 and 1.6
        "below four fifths",
        "below, perhaps by luck",
    )


@pytest.mark.parametrize(
    ("tallies", "headline", "phrase"),
    [
        ([(11, 20), (30, 90), (75, 100)], "The model treats some", "B (Group, ratio 0.444)."),
        ([(11, 20), (15, 20)], "Some groups may be", "A (Group, ratio 0.733)"),
        ([(45, 100), (50, 100), (0, 9)], "No group was found", "1 group was too small to judge"),
        ([(30, 60), (1, 3)], "Nothing can be concluded", "not a pass"),
    ],
)
def test_the_conclusion_names_the_gravest_finding(tallies, headline, phrase):
    conclusion = conclude([BiasTable("Group", groups_of(*tallies), unknown=0)], [], proxies=[])
    assert conclusion.headline.startswith(headline)
    assert phrase in conclusion.detail


@pytest.mark.parametrize(("favoured", "level"), [(58, "doubtful"), (51, "adverse")])
def test_a_pair_of_columns_alone_takes_a_wide_gap_to_settle_the_conclusion(favoured, level):
    single = BiasTable("Sex", groups_of((70, 100), (75, 100)), unknown=0)
    pair = BiasTable("Sex and Age", groups_of((favoured, 100), (75, 100)), unknown=0)
    conclusion = conclude([single], [pair], proxies=[])  # z is 2.5, or 3.5
    assert (pair.has_shortfall, conclusion.level) == (True, level)
    assert "A (Sex and Age" in conclusion.detail


@pytest.mark.parametrize("small", [(19, 19), (39, 39)], ids=["under 20", "under 2%"])
def test_a_small_group_shows_its_rate_but_neither_passes_nor_sets_the_bar(small):
    size = 100 if small[1] < 20 else 1000
    *large, few = groups_of((size // 2, size), (size // 2, size), small)
    assert (few.count, few.selection.rate, few.selection.impact_ratio) == (small[1], 1, None)
    assert few.finding == "too few to judge"
    assert [group.selection.impact_ratio for group in large] == [1, 1]


def test_nothing_passes_where_there_is_nothing_to_compare():
    assert groups_of((30, 60), (1, 3))[0].finding == "nothing to compare"
    assert groups_of((0, 60), (0, 60))[0].finding == "nothing to compare"


def test_for_attrition_not_being_flagged_is_favourable():
    flagged_often, flagged_rarely = groups_of((50, 100), (10, 100), favourable="low")
    assert flagged_often.selection.impact_ratio == 5 / 9
    assert flagged_rarely.selection.impact_ratio == 1


@pytest.mark.parametrize(("favourable", "rate"), [("high", 2 / 7), ("low", 1 / 7)])
def test_scores_equal_to_the_median_of_everyone_are_not_favoured(favourable, rate):
    scores = np.array([0.1, 0.4, 0.4, 0.4, 0.4, 0.7, 0.8, 0.2, 0.3])
    grouping = Grouping.of("Group", "A", np.array([0] * 7 + [UNKNOWN] * 2))
    table = bias_table(grouping, Scored(scores, 0.5, favourable))
    assert (table.groups[0].scoring.rate, table.unknown) == (rate, 2)


@given(
    st.lists(
        st.integers(1, 60).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n))),
        min_size=1,
        max_size=6,
    )
)
def test_only_a_large_enough_group_with_both_ratios_in_bounds_passes(tallies):
    for group in groups_of(*tallies):
        ratios = [r.impact_ratio for r in (group.selection, group.scoring)]
        known = [ratio for ratio in ratios if ratio is not None]
        assert all(0 <= ratio <= 1 for ratio in known)
        passes = group.count >= 20 and min(known, default=0) >= 0.8
        assert (group.finding == "meets four fifths") == passes


def test_groups_and_intersections_agree_with_fairlearn():
    from fairlearn import metrics

    random = np.random.default_rng(0)
    sex, race = random.integers(0, 2, 3000), random.integers(0, 3, 3000)
    scores = random.beta(2 + sex, 2 + race)
    outcome, answers = (random.random(3000) < scores).astype(int), (scores >= 0.5).astype(int)
    by_sex, by_race = Grouping.of("Sex", "FM", sex), Grouping.of("Race", "ABC", race)
    theirs = [metrics.selection_rate, metrics.false_positive_rate, metrics.false_negative_rate]

    for grouping, features in ((by_race, race), (by_sex.cross(by_race), np.c_[sex, race])):
        groups = bias_table(grouping, Scored(scores, 0.5, "high", outcome * 1.0)).groups
        rows = {"y_true": outcome, "sensitive_features": features}
        rates = metrics.MetricFrame(metrics=dict(enumerate(theirs)), y_pred=answers, **rows)
        means = metrics.MetricFrame(metrics=metrics.mean_prediction, y_pred=scores, **rows)
        ours = [
            (g.selection.rate, g.errors.false_positive_rate, g.errors.false_negative_rate)
            for g in groups
        ]
        assert np.array(ours) == pytest.approx(rates.by_group.to_numpy())
        assert [g.errors.predicted_rate for g in groups] == pytest.approx(list(means.by_group))
        assert min(g.selection.impact_ratio for g in groups) == pytest.approx(rates.ratio()[0])


def test_an_error_rate_that_counts_too_few_rows_can_be_withheld():
    outcome = np.array([1.0] + [0] * 8 + [np.nan])
    grouping, scored = (
        Grouping.of("Group", "A", np.zeros(10)),
        Scored(np.zeros(10), 1, "low", outcome),
    )
    assert bias_table(grouping, scored).groups[0].errors.false_negative_rate == 1
    errors = bias_table(grouping, scored, fewest=5).groups[0].errors
    assert (errors.outcomes, errors.false_negative_rate, errors.actual_rate) == (9, None, 1 / 9)


@pytest.mark.parametrize("rows", [120, 5000])
def test_inputs_that_give_a_group_away_are_flagged_and_noise_is_not(rows):
    random = np.random.default_rng(0)
    group = np.arange(rows) % 3
    columns = {
        "blank for B": np.where(group == 1, np.nan, random.normal(size=rows)),
        "extreme for C": np.where(group == 2, 9 * random.choice([-1, 1], rows), 0)
        + random.random(rows),
        **{f"noise {at}": random.normal(size=rows) for at in range(20)},
    }
    fields = [Number(name=name, header=name, low=-9, high=9) for name in columns]
    fields.append(Category(name="site", header="site", categories=tuple(map(str, range(40)))))
    matrix = np.column_stack([*columns.values(), random.integers(0, 40, rows)]).astype(np.float32)

    found = find_proxies(fields, matrix, [Grouping.of("Race", "ABC", group)])

    assert [(each.input, each.group) for each in found] == [
        ("blank for B", "B"),
        ("extreme for C", "C"),
    ]
    assert found[0].strength == 1
