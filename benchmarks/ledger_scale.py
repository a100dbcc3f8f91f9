"""Does a large decision log slow down scoring, or finding and erasing one person?

    python -m benchmarks.ledger_scale --rows 5000000

Fills a log with synthetic decisions, then times it in turns against a log that starts empty.
Five million rows take about 4 GB. For PostgreSQL, give --postgres two empty databases' URLs.
"""

import argparse
import random
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import orjson

from staffcast.ledger.database import open_database
from staffcast.ledger.decisions import Decision, DecisionLog, new_ids
from staffcast.ledger.people import erase_person, export_person
from staffcast.ledger.tables import now

INPUTS = orjson.dumps({f"attribute_{number}": 3 for number in range(22)})
ANSWER = {"probability": 0.312345, "prediction": False, "band": "medium", "warnings": []}
BUDGET_SECONDS = 1
PEOPLE_TRIED = 10
TURNS = 10
CALLS_PER_TURN = {1: 200, 30: 100, 1000: 5}  # by rows per call

draw = random.Random(0)


def decisions(count: int, people: int) -> list[Decision]:
    source = (now(), "benchmark", "batch", "performance", 1, "0" * 16)
    made = []
    for prediction_id in new_ids(count):
        who = f"E-{draw.randrange(people):07}"
        answer = orjson.dumps({"prediction_id": prediction_id, "employee_id": who, **ANSWER})
        made.append(Decision(prediction_id, *source, who, INPUTS, answer))
    return made


def time_writes(log: DecisionLog, size: int, people: int) -> tuple[float, float]:
    """Wall and CPU microseconds per row."""
    batches = [decisions(size, people) for _ in range(CALLS_PER_TURN[size])]
    wall, cpu = time.perf_counter(), time.process_time()
    for batch in batches:
        log.record(batch)
    scale = 1e6 / (size * len(batches))
    return (time.perf_counter() - wall) * scale, (time.process_time() - cpu) * scale


def compare_writes(empty: DecisionLog, full: DecisionLog, people: int) -> None:
    print("rows a call  wall us a row: empty, full  ratio   CPU us a row: empty, full  ratio")
    for size in CALLS_PER_TURN:
        turns = [[time_writes(log, size, people) for log in (empty, full)] for _ in range(TURNS)]
        line = f"{size:11}"
        for clock in (0, 1):
            before, after = (median(turn[log][clock] for turn in turns) for log in (0, 1))
            line += f"{before:21.1f} {after:6.1f} {after / before:6.2f}"
        print(line)


def time_lookups(log: DecisionLog, people: int) -> bool:
    """Print the slowest of several tries at each job, and say whether all kept to the budget."""
    jobs = {
        "find a decision": lambda decision: log.get(decision.id),
        "read drift's rows": lambda decision: list(log.recent_inputs(decision.task, 1, 5000)),
        "export a person": lambda decision: export_person(log.engine, decision.employee_id),
        "erase a person": lambda decision: erase_person(log.engine, decision.employee_id, key="me"),
    }
    within = True
    for name, job in jobs.items():
        log.record(sample := decisions(PEOPLE_TRIED, people))
        slowest = 0.0
        for decision in sample:
            started = time.perf_counter()
            job(decision)
            slowest = max(slowest, time.perf_counter() - started)
        print(f"{name:18} slowest {slowest:.3f} s, {slowest / BUDGET_SECONDS:.0%} of the budget")
        within &= slowest < BUDGET_SECONDS
    return within


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--people", type=int, default=50_000)
    parser.add_argument("--folder", type=Path, help="Where SQLite's files go. Use a real disk.")
    parser.add_argument("--postgres", nargs=2, metavar="URL")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        urls = options.postgres or [f"sqlite:///{folder}/{name}.db" for name in ("empty", "full")]
        empty, full = (DecisionLog(open_database(url)) for url in urls)
        for done in range(0, options.rows, 1000):
            full.record(decisions(min(1000, options.rows - done), options.people))
        print(f"{options.rows:,} decisions about {options.people:,} people")
        compare_writes(empty, full, options.people)
        within = time_lookups(full, options.people)
        empty.close()
        full.close()
    sys.exit(not within)


if __name__ == "__main__":
    main()
