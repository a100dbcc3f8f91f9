from datetime import date
from types import SimpleNamespace

import numpy as np

from staffcast.schema.encoder import Encoder
from staffcast.schema.fields import Category, Context, Flag, Number, Rating, Tenure
from staffcast_training.evaluation.known_answers import known_answers
from staffcast_training.examples import Examples

MODEL = SimpleNamespace(predict=lambda matrix: np.tanh(matrix.astype(float)).mean(axis=1))


def reread(fields, matrix, day):
    """The known answers as a later request on that day would encode them."""
    rows = np.arange(len(matrix))
    answers = known_answers(
        MODEL, Examples(fields, matrix.astype(np.float32), rows % 2, rows), date.today(), 0
    )
    encoded = np.array(
        [Encoder(fields).encode(each.record, Context(day)) for each in answers], np.float32
    )
    assert MODEL.predict(encoded).tolist() == [each.probability for each in answers]
    return answers, encoded


def test_every_kind_of_field_gets_a_value_that_draws_no_warning_years_later():
    random = np.random.default_rng(0)
    columns = {
        Number(name="pay", header="Pay", low=20_000, high=90_000, whole=True): (20_000, 90_000),
        Number(name="year", header="Year", low=2015, high=2020, whole=True): (2015, 2021),
        Number(name="rise", header="Rise", low=0, high=1, percent=True): (0, 2),
        Flag(name="remote", header="Remote"): (0, 2),
        Category(name="team", header="Team", categories=("IT", "HR")): (0, 3),
        Tenure(name="hired", header="Hired", low=0, high=30): (0, 30),
        Rating(name="drive", header="Drive", scale=(0, 10)): (1, 6),
    }
    fields = tuple(columns)
    matrix = np.column_stack([random.integers(*ends, 300) for ends in columns.values()]) * 1.0
    matrix[random.random(matrix.shape) < 0.6] = np.nan

    answers, encoded = reread(fields, matrix, date(2060, 1, 1))

    assert Encoder(fields).warnings(encoded) == {}
    assert all(each.record["pay"] % 1000 == 0 for each in answers)


def test_no_answer_is_a_real_row_even_where_most_profiles_occur():
    fields = tuple(Rating(name=name, header=name) for name in "abcd")
    matrix = np.random.default_rng(0).integers(1, 6, (900, 4))
    _, encoded = reread(fields, matrix, date.today())
    assert not set(map(tuple, encoded.tolist())) & set(map(tuple, matrix.tolist()))
