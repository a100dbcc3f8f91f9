from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest

from staffcast.errors import UnavailableError
from staffcast.ledger import runs
from staffcast.ledger.people import erase_person, export_person
from staffcast.ledger.runs import Run, latest_run, list_runs, logged_before, record_run, scores_of
from staffcast.ledger.tables import DAY, now
from tests.ledger.samples import count, decision, found_in

MAY, JUNE = date(2026, 5, 31), date(2026, 6, 30)


def run(log, day, chances, fingerprint="first", **fields):
    made = [
        decision(who, task="attrition", answer={"probability": chance})
        for who, chance in chances.items()
    ]
    header = Run("attrition", day, 1, "0123456789abcdef", 12, fingerprint, {"people": len(made)})
    return record_run(log.engine, header._replace(**fields), made)


def chances(log, logged):
    return {who: score.probability for who, score in scores_of(log.engine, logged).items()}


def test_runs_come_back_in_the_order_of_their_days(log):
    june, _ = run(log, JUNE, {"A": 0.3, "B": 0.123457, None: 0.5}, forecast={"leavers": 0.9})
    may, _ = run(log, MAY, {"A": 0.2})
    assert list_runs(log.engine, "attrition") == [may, june]
    assert latest_run(log.engine, "attrition").forecast == {"leavers": 0.9}
    assert latest_run(log.engine, "attrition", before=JUNE) == may
    assert latest_run(log.engine, "performance") is None
    assert chances(log, june) == {"A": 0.3, "B": 0.123457}
    logged = log.get(scores_of(log.engine, may)["A"].prediction_id)
    assert (logged.route, logged.as_of) == ("run", MAY)


def test_a_repeat_logs_nothing_twice_even_at_the_same_moment(log):
    with ThreadPoolExecutor(3) as threads:
        results = list(threads.map(lambda _: run(log, MAY, {"A": 0.2, "B": 0.4}), range(3)))
    assert sorted(is_new for _, is_new in results) == [False, False, True]
    assert count(log) == 2
    regrouped, _ = run(log, MAY, {"A": 0.2, "B": 0.4}, forecast={"groups": []})
    assert list_runs(log.engine, "attrition") == [regrouped]
    assert regrouped.at == results[0][0].at


def test_corrected_files_replace_the_days_run_and_its_decisions_stay_on_record(log):
    first, _ = run(log, MAY, {"A": 0.2})
    corrected, is_new = run(log, MAY, {"A": 0.6}, "corrected")
    assert is_new
    assert list_runs(log.engine, "attrition") == [corrected]
    assert len(export_person(log.engine, "A")["decisions"]) == 2
    assert logged_before(log.engine, first._replace(at=0)) == first
    assert run(log, MAY, {"A": 0.2}) == (first, False)
    assert list_runs(log.engine, "attrition") == [first]


def test_a_run_that_fails_leaves_nothing_and_replaces_nothing(log):
    first, _ = run(log, MAY, {"A": 0.2})
    made = [decision(f"E-{number}") for number in range(2100)]
    with pytest.raises(UnavailableError):
        record_run(log.engine, first._replace(fingerprint="second"), [*made, made[0]])
    assert (count(log), list_runs(log.engine, "attrition")) == (1, [first])


def test_erasure_and_retention_reach_a_run(log, monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        patch.setattr(runs, "now", lambda: now() - 40 * DAY)
        may, _ = run(log, MAY, {"Hopper": 0.2})
    replaced, _ = run(log, JUNE, {"Lovelace": 0.2})
    june, _ = run(log, JUNE, {"Lovelace": 0.2, "Noether": 0.4}, "corrected")
    assert erase_person(log.engine, "Lovelace", key="officer").decisions == 2
    assert log.expire(30) == 1
    assert list_runs(log.engine, "attrition") == [june]
    assert [chances(log, each) for each in (may, replaced, june)] == [{}, {}, {"Noether": 0.4}]
    if log.engine.name == "sqlite":
        assert found_in(tmp_path, "Hopper|Lovelace|Noether") == {"Noether"}
