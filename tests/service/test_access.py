"""Every route against no key, a wrong key and each scope."""

import pytest
from fastapi.routing import iter_route_contexts

from staffcast.ledger.database import open_database
from staffcast.ledger.keys import SCOPES, KeyStore
from staffcast.service.app import create_app
from tests.support.server import staffcast, wait_until

OPEN, ANY_KEY = "open", "any key"
NEEDS = {
    "POST /predict/{task}": "score",
    "POST /predict/{task}/batch": "score",
    "POST /inspect/{task}": "score",
    "GET /key": ANY_KEY,
    "POST /explain/{task}": "score",
    "POST /what-if/{task}": "score",
    "POST /forecast/attrition": "score",
    "GET /forecast/attrition": "forecast",
    "GET /models/{task}": ANY_KEY,
    "GET /models/{task}/drift": "audit",
    "GET /decisions/{prediction_id}": "audit",
    "GET /decisions/{prediction_id}/explanation": "audit",
    "POST /decisions/{prediction_id}/override": "audit",
    "GET /employees/{employee_id}": "audit",
    "DELETE /employees/{employee_id}": "admin",
    "GET /outcomes/{task}": "audit",
    "POST /outcomes/{task}": "admin",
    "DELETE /outcomes/{task}": "admin",
    "GET /v2": ANY_KEY,
    "GET /v2/models/{task}": ANY_KEY,
    "GET /v2/models/{task}/versions/{version}": ANY_KEY,
    "POST /v2/models/{task}/infer": "score",
    "POST /v2/models/{task}/versions/{version}/infer": "score",
    "GET /v2/models/{task}/ready": OPEN,
    "GET /v2/models/{task}/versions/{version}/ready": OPEN,
    "GET /v2/health/live": OPEN,
    "GET /v2/health/ready": OPEN,
    "GET /health/live": OPEN,
    "GET /health/ready": OPEN,
    "GET /metrics": ANY_KEY,
    "GET /": OPEN,
    "GET /docs": OPEN,
    "GET /openapi.json": OPEN,
}


def create_key(server, name, scope):
    engine = open_database(server.database_url)
    secret = KeyStore(engine).create(name, [scope])
    engine.dispose()
    wait_until(lambda: status(server, "GET /metrics", secret) == 200)
    return secret


def status(server, route, key, query=""):
    method, template = route.split()
    path = template.format(task="attrition", version=1, prediction_id="0", employee_id="nobody")
    with server.connect(key) as client:
        return client.request(method, path + query).status_code


@pytest.fixture(scope="module")
def keys(server):
    return {scope: create_key(server, f"only-{scope}", scope) for scope in SCOPES}


def test_the_table_above_lists_every_route():
    routes = iter_route_contexts(create_app(service=None).app.routes)
    served = {f"{method} {each.path_format}" for each in routes for method in each.methods or ()}
    assert {route for route in served if not route.endswith("{path}/")} == set(NEEDS)


@pytest.mark.parametrize("query", ["", "?version=1"])
@pytest.mark.parametrize(("route", "needs"), NEEDS.items())
def test_only_the_right_scope_gets_in(server, keys, route, needs, query):
    for stranger in (None, "not-a-key"):
        assert status(server, route, stranger, query) == (200 if needs == OPEN else 401)
    for scope, key in keys.items():
        allowed = needs in (OPEN, ANY_KEY, scope)
        if scope == "metrics":
            allowed = needs == OPEN or route == "GET /metrics"
        found = status(server, route, key, query)
        assert found in (200, 400, 404, 422) if allowed else found == 403


def test_a_revoked_key_stops_working_without_a_restart(server):
    key = create_key(server, "short-lived", "score")
    revoked = staffcast("keys", "revoke", "short-lived", STAFFCAST_DATABASE_URL=server.database_url)
    assert revoked.returncode == 0
    wait_until(lambda: status(server, "POST /predict/{task}", key) == 401, seconds=10)
