"""Words for blanks, lengths of time and older encodings, from the data check to a request."""

import numpy as np
import polars as pl
import pytest
from typer.testing import CliRunner

import staffcast
from staffcast.cli import app
from staffcast.errors import InputError
from staffcast_training.columns.column import Column

HEADER = "id,Стаж,Start Year,left"


def staff():
    rows = []
    for at in range(200):
        months, year = at * 7 % 96, "Not Stated" if at % 10 == 0 else 2000 + at % 13
        left = (months < 30) != (at % 9 == 0)
        rows.append(f'E{at},"{months // 12} year(s), {months % 12} month(s)",{year},{int(left)}')
    return "\n".join([HEADER, *rows])


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def test_what_training_was_told_holds_for_later_files_and_requests(tmp_path):
    old, new, out, models = (tmp_path / name for name in ("a.csv", "b.csv", "out.csv", "models"))
    old.write_text(staff(), encoding="cp1251")
    new.write_text(staff(), encoding="utf-8")
    options = ("attrition", old, "--target", "left", "--encoding", "cp1251", "--allow", "Стаж")
    with pytest.raises(InputError, match="pass --blank 'Not Stated'"):
        run("check", *options)
    report = run("train", *options, "--blank", "not stated", "--models", models)
    assert "A length of time, in years" in report

    scores = []
    for file in (old, new):
        run("score", "attrition", file, "--out", out, "--include-leavers", "--models", models)
        scores.append(pl.read_csv(out)["probability"].to_list())
    assert scores[0] == scores[1]
    assert None not in scores[0]
    records = [{"Стаж": length, "Start Year": "NOT STATED"} for length in ("70 months", 70 / 12)]
    answers = staffcast.load("attrition", models=models).predict(records)
    assert [answer["probability"] for answer in answers] == [scores[0][10]] * 2


def test_an_accent_typed_apart_makes_no_new_category():
    cells = pl.Series("team", ["Qualit\u00e9", "Qualite\u0301", "\uff31ualit\u00e9"])
    assert len(Column.of(cells, np.arange(3)).values) == 1
