"""What monthly runs of a large workforce cost the decision log, and a service that shares it.

    python -m benchmarks.ledger_runs --people 100000 --runs 13

Each run's synthetic decisions are the size of real ones with three reasons. Meanwhile another
process logs one decision every 10 ms, as a service would. The defaults take about 2 GB.
"""

import argparse
import multiprocessing
import random
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path

import orjson

from benchmarks.ledger_scale import INPUTS, decisions
from staffcast.analysis.track_record.record import track_record
from staffcast.bundle.store import demo_store
from staffcast.decisions.known import Known
from staffcast.errors import UnavailableError
from staffcast.ledger.database import open_database
from staffcast.ledger.decisions import Decision, DecisionLog, new_ids
from staffcast.ledger.outcomes import Outcome, OutcomeChanges
from staffcast.ledger.people import erase_person
from staffcast.ledger.runs import Run, record_run
from staffcast.values.horizons import add_months

REASONS = [{"field": "salary", "value": 54_000, "effect": 0.01234567, "text": "x" * 90}] * 3
LEAVERS_A_MONTH = 0.012
LONGEST_SECONDS = 900

draw = random.Random(0)


def serve(url, stop, longest_wait, failures) -> None:
    log, deadline = DecisionLog(open_database(url)), time.monotonic() + LONGEST_SECONDS
    while not stop.wait(0.01) and time.monotonic() < deadline:
        started = time.perf_counter()
        try:
            log.record(decisions(1, 1000))
        except UnavailableError:
            failures.value += 1
        longest_wait.value = max(longest_wait.value, time.perf_counter() - started)


def scored(people: list[str], run: Run) -> list[Decision]:
    source = (0, "benchmark", "run", run.task, run.version, run.digest)
    made = []
    for prediction_id, who in zip(new_ids(len(people)), people, strict=True):
        answer = {"prediction_id": prediction_id, "employee_id": who, "reasons": REASONS}
        answer |= {"probability": round(draw.betavariate(2, 12), 6), "band": "low"}
        made.append(Decision(prediction_id, *source, who, INPUTS, orjson.dumps(answer)))
    return made


@contextmanager
def timed(job: str) -> Iterator[None]:
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    print(f"{job:28} {time.perf_counter() - wall:6.2f} s, CPU {time.process_time() - cpu:5.2f} s")


def measure(url: str, count: int, runs: int) -> None:
    engine, store = open_database(url), demo_store()
    bundle = store.open("attrition")
    processes = multiprocessing.get_context("spawn")
    stop, longest_wait, failures = processes.Event(), processes.Value("d"), processes.Value("i")
    service = processes.Process(target=serve, args=(url, stop, longest_wait, failures), daemon=True)
    service.start()
    people, exits = [f"E-{number:07}" for number in range(count)], []
    for month in range(runs):
        day = add_months(date(2024, 12, 31), month)
        run = Run("attrition", day, bundle.version, bundle.digest, 12, "", {})
        made = scored(people, run)
        with timed(f"log run {month + 1}"):
            record_run(engine, run, made, OutcomeChanges(exits))
        exits = []
        for place in draw.sample(range(count), int(count * LEAVERS_A_MONTH)):
            exits.append(Outcome(people[place], add_months(day, 1), True))
            people[place] = f"E-{month}-{place}"
    stop.set()
    service.join()
    print(f"the service's longest wait   {longest_wait.value:6.2f} s")
    print(f"the service's failures       {failures.value:6}")
    with timed("find who has been scored"):
        Known(engine, "attrition")
    with timed("track record"):
        track_record(engine, store, "attrition")
    with timed("erase a person"):
        erase_person(engine, people[0], key="benchmark")
    engine.dispose()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=100_000)
    parser.add_argument("--runs", type=int, default=13)
    parser.add_argument("--folder", type=Path, help="Where SQLite's files go. Use a real disk.")
    parser.add_argument("--postgres", metavar="URL", help="An empty database, in place of SQLite.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        measure(options.postgres or f"sqlite:///{folder}/log.db", options.people, options.runs)


if __name__ == "__main__":
    main()
