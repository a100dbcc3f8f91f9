"""A record gets one probability, whichever way it comes in."""

import pandas as pd
import polars as pl
import pytest

import staffcast
from staffcast_training import synthetic
from tests.support import server as command_line


@pytest.mark.parametrize("task", ["performance", "attrition"])
def test_alone_in_a_batch_as_a_file_and_from_python(demo_server, tmp_path, task):
    table = getattr(synthetic, f"{task}_table")(300, seed=11).drop("left", strict=False)
    source, scored = tmp_path / "in.csv", tmp_path / "out.csv"
    table.write_csv(source)
    records, client = table.to_dicts(), demo_server.client
    predictor = staffcast.load(task, models=demo_server.models)
    command_line.staffcast("score", task, source, "--out", scored, "--models", demo_server.models)

    def batch(**body):
        results = client.post(f"/predict/{task}/batch", **body).json()["results"]
        return [each["probability"] for each in results]

    alone = [client.post(f"/predict/{task}", json=each).json()["probability"] for each in records]
    assert len(set(alone)) > 100
    for other in (
        batch(json={"records": records}),
        batch(content=source.read_bytes()),
        pl.read_csv(scored)["probability"],
        [each["probability"] for each in predictor.predict(records)],
        predictor.predict(table)["probability"],
        predictor.predict(pd.read_csv(source))["probability"],
    ):
        assert list(other) == pytest.approx(alone, abs=1e-5)
