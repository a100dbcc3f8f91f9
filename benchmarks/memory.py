"""The costliest requests within the limits, on one worker that is capped at the documented size."""

import contextlib
import io
import random
import shutil
import subprocess
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import httpx
import orjson
import polars as pl

from benchmarks.harness import peak_mb, print_table
from benchmarks.workloads import as_workbook
from staffcast.service.http.workbooks import XLSX
from staffcast.service.limits import BULK_BYTES, JSON_CONTAINERS, JSON_VALUES, ROWS
from staffcast.tables.limits import UPLOAD_LIMITS
from tests.support.server import Server

CAP_MB = 700
_KERNEL_CAP = ("systemd-run", "--user", "--scope", "--quiet")
_KERNEL_CAP += (f"--property=MemoryMax={CAP_MB}M", "--property=MemorySwapMax=0")
_COLUMNS = int(UPLOAD_LIMITS.cells // ROWS) - 1


class Trial(NamedTuple):
    path: str
    body: bytes
    headers: tuple[tuple[str, str], ...] = ()
    at_once: int = 1


def measure(workloads, seconds):
    """One worker takes every trial in turn, so whatever one leaves behind counts in the next."""
    by_task = {workload.task: workload for workload in workloads}
    rows = []
    with _capped_server(workloads[0].models) as server:
        for name, trial in _trials(by_task["performance"], by_task["attrition"]):
            Path(f"/proc/{server.process.pid}/clear_refs").write_text("5")  # resets the peak
            with ThreadPoolExecutor(trial.at_once) as threads:
                statuses = sorted(
                    threads.map(_send, [server] * trial.at_once, [trial] * trial.at_once)
                )
            is_alive = server.process.poll() is None
            peak = peak_mb(server.process.pid) if is_alive else float("inf")
            rows.append((name, f"{len(trial.body) / 2**20:.1f}", " ".join(statuses), f"{peak:.0f}"))
            if peak > CAP_MB:
                break
    print_table(f"Memory, capped at {CAP_MB} MB", ("Request", "MiB", "Status", "Peak MB"), rows)
    if peak > CAP_MB:
        raise SystemExit(f"The worker passed its cap of {CAP_MB} MB.")


def _trials(performance, attrition):
    batch, infer = "/predict/performance/batch", "/v2/models/performance/infer"
    forecast = "/forecast/attrition"
    names = [field.name for field in performance.predictor.manifest.inputs]
    records = _fitting(performance.records(ROWS))
    yield "The most records that fit", Trial(batch, records)
    yield "Records with only an id", Trial(batch, _fitting([{"id": n} for n in range(ROWS)]))
    yield "Records in which every value is wrong", Trial(batch, _fitting(_wrong_records(names)))
    yield "Records whose keys are in no order", Trial(batch, _fitting(_shuffled(performance)))
    yield "The most JSON values, ignored", Trial(batch, _short_texts(performance))
    yield "The most JSON objects, ignored", Trial(batch, _small_objects(performance))
    yield (
        "300 binary tensors",
        _int8_tensors(infer, [*names, *(f"x{n}" for n in range(len(names), 300))]),
    )
    wide = _widened(performance.table(ROWS))
    csv = wide.write_csv().encode()
    yield "CSV with the most cells", Trial(batch, csv)
    yield "The same, with an idempotency key", Trial(batch, csv, (("Idempotency-Key", "1"),))
    keep = "&".join(f"keep={name}" for name in wide.columns)
    yield "The same, with every column kept", Trial(f"{batch}?{keep}", csv)
    yield "The same, answered as xlsx", Trial(f"{batch}?{keep}", csv, (("Accept", XLSX),))
    wrong = pl.DataFrame(_wrong_records(names)).write_csv().encode()
    yield "CSV in which every cell is wrong", Trial(batch, wrong)
    yield "Parquet that unpacks to the most", Trial(batch, _long_cells_in_parquet(wide))
    yield "xlsx with the most that unpacks", Trial(batch, as_workbook(performance.table(ROWS)))
    if performance.predictor.bundle.explainer:  # without one this takes a quarter of an hour
        yield "Every reason for every row", Trial(f"{batch}?reasons=100", csv)
    yield "A forecast of the most records", Trial(forecast, _fitting(attrition.records(ROWS)))
    yield "Drift of the most decisions", Trial(f"/models/performance/drift?last={ROWS}", b"")
    yield "The most records, four at once", Trial(batch, records, at_once=4)
    yield "CSV with the most cells, four at once", Trial(batch, csv, at_once=4)


@contextlib.contextmanager
def _capped_server(models):
    can_cap = shutil.which("systemd-run") and _succeeds([*_KERNEL_CAP, "true"])
    if not can_cap:
        print("\nsystemd cannot cap memory here, so a watch kills the worker at the cap instead.")
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder), models, prefix=_KERNEL_CAP if can_cap else ()) as server,
    ):
        threading.Thread(target=_kill_at_the_cap, args=[server.process], daemon=True).start()
        yield server


def _succeeds(command):
    return subprocess.run(command, capture_output=True).returncode == 0


def _kill_at_the_cap(process):
    with contextlib.suppress(OSError, KeyError):  # it has ended
        while peak_mb(process.pid) <= CAP_MB:
            time.sleep(0.02)
        process.kill()


def _send(server, trial):
    method = "POST" if trial.body else "GET"
    options = {"content": trial.body, "headers": trial.headers, "timeout": 600}
    try:
        with server.client.stream(method, trial.path, **options) as response:
            for _ in response.iter_raw():
                pass
    except httpx.TransportError:
        return "lost"
    return str(response.status_code)


def _fitting(records):
    """A batch of as many of the records as one body may hold."""
    size = len(orjson.dumps(records))
    return orjson.dumps({"records": records[: int(len(records) * 0.995 * BULK_BYTES / size)]})


def _wrong_records(names):
    return [dict.fromkeys(names, f"?{number % 100}") for number in range(ROWS)]


def _shuffled(workload):
    chance = random.Random(0)
    items = (list(record.items()) for record in workload.records(ROWS))
    return [dict(chance.sample(each, len(each))) for each in items]


def _short_texts(workload):
    """Python keeps some fifty bytes for each, however short."""
    texts = [f"{number:05x}"[-5:] for number in range(JSON_VALUES - 1000)]
    return orjson.dumps({"records": [workload.records(1)[0] | {"notes": texts}]})


def _small_objects(workload):
    objects = [dict.fromkeys("abcdefg", 0.5)] * (JSON_CONTAINERS - 10)
    return orjson.dumps({"records": [workload.records(1)[0] | {"notes": objects}]})


def _int8_tensors(path, names):
    tensor = {"shape": [ROWS], "datatype": "INT8", "parameters": {"binary_data_size": ROWS}}
    header = orjson.dumps({"inputs": [tensor | {"name": name} for name in names]})
    length = ("Inference-Header-Content-Length", str(len(header)))
    return Trial(path, header + b"\3" * (len(names) * ROWS), (length,))


def _widened(table):
    filler = pl.int_range(ROWS).cast(pl.String) + "-text"
    return table.with_columns(**{f"x{n}": filler for n in range(table.width, _COLUMNS)})


def _long_cells_in_parquet(table):
    room = (
        0.95 * UPLOAD_LIMITS.unpacked_bytes - table.estimated_size() - 16 * UPLOAD_LIMITS.cells / 4
    )
    notes = pl.int_range(ROWS).cast(pl.String).str.pad_end(int(room / ROWS), "x")
    file = io.BytesIO()
    table.with_columns(notes=notes).write_parquet(file)
    return file.getvalue()
