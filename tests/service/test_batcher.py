import asyncio
from datetime import date

import orjson
import pytest

from staffcast.decisions.recorder import Recorder
from staffcast.errors import RecordError, UnavailableError
from staffcast.inference.predictor import Predictor
from staffcast.ledger.database import open_database
from staffcast.ledger.decisions import DecisionLog
from staffcast.service.running.batcher import Batcher
from staffcast.service.telemetry.metrics import Metrics
from tests.support.bundles import EXAMPLES


@pytest.fixture
def log(tmp_path):
    log = DecisionLog(open_database(f"sqlite:///{tmp_path}/log.db"))
    yield log
    log.close()


def sent_together(store, log, *requests):
    async def send():
        batcher = Batcher(Recorder(log, Metrics().count_predictions))
        batcher.start()
        models = {task: Predictor(store.open(task)) for task in EXAMPLES}
        answers = [
            batcher.predict(models[task], orjson.dumps(body), "k", date.today())
            for task, body in requests
        ]
        return await asyncio.gather(*answers, return_exceptions=True)

    return asyncio.run(send())


def test_both_models_share_one_commit(store, log, monkeypatch):
    commits, record = [], log.record
    monkeypatch.setattr(log, "record", lambda rows: (commits.append(len(rows)), record(rows)))
    answers = sent_together(store, log, *EXAMPLES.items())
    assert [log.get(orjson.loads(each)["prediction_id"]).task for each in answers] == [*EXAMPLES]
    assert commits == [2]


def test_a_bad_record_keeps_its_own_error_when_the_log_is_down(store, log, monkeypatch):
    def fail(rows):
        raise UnavailableError

    monkeypatch.setattr(log, "record", fail)
    answers = sent_together(store, log, ("attrition", {}), ("attrition", EXAMPLES["attrition"]))
    assert [type(each) for each in answers] == [RecordError, UnavailableError]
