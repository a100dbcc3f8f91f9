import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage

from staffcast.schema.fields import Category, Number
from staffcast_training.examples import Examples
from staffcast_training.report import charts, views
from staffcast_training.report.clusters import ClusterView


def examples(codes, outcome, groups=None):
    field = Category(name="team", header="Team", categories=("Board", "IT", "Sales"))
    groups = np.arange(len(codes)) if groups is None else groups
    return Examples((field,), np.array(codes, np.float32)[:, None], np.array(outcome), groups)


def test_one_persons_many_rows_are_not_shown_as_a_group():
    codes = np.repeat([0, 1, 2], [12, 20, 40])
    people = np.where(codes == 0, -1, np.arange(72))
    shown = views.outcome_by_input(examples(codes, codes == 0, people), 0)
    assert [each[:2] for each in shown] == [("IT", 20), ("Sales", 40)]


def test_a_percentage_is_charted_as_one():
    field = Number(name="rise", header="Rise", low=0, high=1, percent=True)
    rises = np.repeat(np.float32([0.025, 0.07]), 10)[:, None]
    shown = views.outcome_by_input(Examples((field,), rises, np.arange(20) % 2, np.arange(20)), 0)
    assert [each.label for each in shown] == ["2.5%", "7%"]


def test_calibration_bins_hold_everyone_and_none_is_thin():
    scores = np.append(np.random.default_rng(0).beta(1, 6, 300), [0.75, 1.0])
    bins = views.calibration(examples(np.zeros(302), scores > 0.3), scores)
    assert sum(each.rows for each in bins) == 302
    assert len(bins) > 2
    assert min(each.rows for each in bins) >= 20


def test_the_confusion_matrix_has_outcomes_down_and_answers_across():
    outcome, yes = np.repeat([[1, 1, 0, 0], [1, 0, 1, 0]], [1, 2, 3, 4], axis=1)
    assert views.confusion(outcome, yes == 1) == [[1, 2], [3, 4]]


def test_an_outlier_gets_no_branch_and_no_dot():
    random = np.random.default_rng(0)
    blobs = [random.normal(centre, 0.3, (150, 3)) for centre in (0, 5)]
    points = np.vstack([*blobs, [[40, 40, 40]]])
    view = ClusterView(linkage(points, "average"), points, np.arange(301) >= 150, 0.5)
    assert min(leaf.rows for leaf in view.leaves) >= 10
    assert {leaf.actual for leaf in view.leaves} == {0, 1}
    assert max(join.height for join in view.joins) == pytest.approx(5 * 3**0.5, rel=0.05)
    assert max(abs(cell.x) for cell in view.cells) < 10


def test_a_few_rows_of_one_column_still_draw():
    points = np.arange(16.0)[:, None]
    view = ClusterView(linkage(points, "average"), points, np.arange(16) % 2, table_rate=0.1)
    assert view.leaves[0].actual == pytest.approx(0.1)  # though half of the sample left
    assert (len(view.leaves), view.cells) == (1, [])
    assert charts.dendrogram(view.joins, view.leaves).startswith("data:image/svg+xml")
    assert charts.components(view.cells, view.centres, view.variance).startswith("data:image/svg")
