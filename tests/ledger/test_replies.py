from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from staffcast.ledger import replies
from staffcast.ledger.database import open_database
from staffcast.ledger.decisions import DecisionLog
from staffcast.ledger.people import erase_person, export_person
from staffcast.ledger.replies import (
    Instalment,
    KeyReusedError,
    Part,
    earlier_reply,
    keyed_request,
    record_once,
)
from staffcast.ledger.tables import DAY, now
from tests.ledger.samples import count, decision, found_in


def request(key=b"one", body=b"{}", secret=b"secret"):
    return keyed_request(secret, key, b"/predict/attrition", b"", body)


def instalment(asked, people, **fields):
    made = [decision(who) for who in people]
    return Instalment(asked, made, [Part(e.employee_id, e.answer) for e in made], **fields)


def bodies(*instalments):
    return [part.body for each in instalments for part in each.parts]


def test_the_first_answer_stands_and_no_other_is_logged(log):
    assert earlier_reply(log.engine, request()) == ([], False)
    first, second, third = (instalment(request(), ["É-1"]) for _ in range(3))
    other_caller = instalment(request(secret=b"another"), ["É-1"])
    assert record_once(log, [first, second, other_caller]) == [True, False, True]
    assert record_once(log, [third]) == [False]
    assert earlier_reply(log.engine, request()) == (bodies(first), True)
    assert count(log) == 2


def test_another_request_under_the_key_is_refused(log):
    record_once(log, [instalment(request(), ["E-1"])])
    changed = request(body=b"{ }")
    assert record_once(log, [instalment(changed, ["E-1"])]) == [False]
    with pytest.raises(KeyReusedError):
        earlier_reply(log.engine, changed)


def test_the_hashes_cannot_be_made_without_the_callers_secret():
    assert not set(request()) & set(request(secret=b"a guess"))
    assert keyed_request(b"s", b"k", b"ab", b"c") != keyed_request(b"s", b"k", b"a", b"bc")


def test_of_workers_that_race_one_logs_each_request(log, url):
    asked = [request(str(number).encode()) for number in range(20)]

    def race(worker, order):
        return sum(record_once(worker, [instalment(each, ["A", "B"]) for each in asked[::order]]))

    with closing(DecisionLog(open_database(url))) as other, ThreadPoolExecutor(4) as threads:
        assert sum(threads.map(race, [log, other] * 2, [1, -1, -1, 1])) == 20
    assert count(log) == 40


def test_an_interrupted_batch_goes_on_where_it_stopped(log):
    first = instalment(request(), map(str, range(1200)), is_last=False)
    record_once(log, [first])
    assert earlier_reply(log.engine, request()) == (bodies(first), False)
    record_once(log, [rest := instalment(request(), ["A", None], start=1200)])
    assert earlier_reply(log.engine, request()) == (bodies(first, rest), True)
    assert earlier_reply(log.engine, request(), start=1200) == (bodies(rest), True)


def test_an_erasure_takes_one_person_out_of_a_batchs_answer(log, tmp_path):
    batch = instalment(request(), ["Hopper", "Noether"])
    batch.parts.append(Part("Hopper", b'{"employee_id":"Hopper","error":"salary: missing"}'))
    record_once(log, [batch])
    assert len(export_person(log.engine, "Hopper")["replies"]) == 2
    assert erase_person(log.engine, "Hopper", key="officer").replies == 2
    assert earlier_reply(log.engine, request()) == ([None, batch.parts[1].body, None], True)
    assert record_once(log, [instalment(request(), ["Hopper", "Noether"])]) == [False]
    if log.engine.name == "sqlite":
        assert found_in(tmp_path, "Hopper|Noether") == {"Noether"}


def test_a_reply_expires_whole_after_a_day_with_no_retention_period(log, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(replies, "now", lambda: now() - DAY - 1)
        record_once(log, [instalment(request(), ["A"], is_last=False)])
    record_once(log, [instalment(request(), ["B"], start=1)])
    record_once(log, [instalment(request(b"two"), ["C"])])
    assert log.expire(None) == 0
    assert earlier_reply(log.engine, request(body=b"[]")) == ([], False)
    assert earlier_reply(log.engine, request(b"two")).complete
    assert count(log) == 3
