import json
import logging
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from staffcast.service.telemetry.logs import JsonFormatter
from tests.support.bundles import EXAMPLES
from tests.support.server import Server, wait_until

SECRET = "Quentin-83412"
REQUEST_ID = "0123456789abcdef0123456789abcdef"


def send_personal_data(server):
    record = EXAMPLES["attrition"] | {"employee_id": SECRET, "department": SECRET}
    server.client.post("/predict/attrition", json=record)
    server.client.post(f"/predict/attrition?who={SECRET}", json=record | {"salary": SECRET})
    server.client.post(f"/predict/{SECRET}", headers={"X-Request-ID": SECRET})
    server.client.get(f"/{SECRET}")
    return server.client.get(f"/employees/{SECRET}", headers={"X-Request-ID": REQUEST_ID})


def test_logs_and_metrics_name_routes_and_hold_no_employee_data(server):
    assert send_personal_data(server).headers["x-request-id"] == REQUEST_ID
    wait_until(lambda: REQUEST_ID in server.output.read_text())
    output, metrics = server.output.read_text(), server.client.get("/metrics").text
    line = next(json.loads(line) for line in output.splitlines() if REQUEST_ID in line)
    assert (line["route"], line["key"]) == ("/employees/{employee_id}", "environment")
    assert 'route="/predict/attrition",status="422"' in metrics
    assert SECRET not in output + metrics


def test_a_crash_is_logged_without_its_text():
    try:
        int(SECRET)
    except ValueError as error:
        record = logging.makeLogRecord({"levelname": "ERROR", "exc_info": (None, error, None)})
    line = JsonFormatter().format(record)
    assert json.loads(line)["error"] == "ValueError"
    assert SECRET not in line


def test_spans_reach_a_configured_collector_without_employee_data(store, tmp_path):
    received = bytearray()

    class Collector(BaseHTTPRequestHandler):
        def do_POST(self):
            received.extend(self.rfile.read(int(self.headers["content-length"])))
            self.send_response_only(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Collector) as collector:
        threading.Thread(target=collector.serve_forever, daemon=True).start()
        endpoint = f"http://127.0.0.1:{collector.server_port}"
        with Server(tmp_path, store.root, OTEL_EXPORTER_OTLP_ENDPOINT=endpoint) as server:
            send_personal_data(server)
            server.process.terminate()
            server.process.wait()
        collector.shutdown()
    assert b"GET /employees/{employee_id}" in received
    assert SECRET.encode() not in received
