"""Callers that are not httpx: other HTTP clients, proxies, and a browser on Windows."""

import http.client
import json
import socket

import pytest

from tests.support.bundles import EXAMPLES
from tests.support.server import KEY, Server

RECORD = json.dumps(EXAMPLES["performance"]).encode()
# As java.net.http.HttpClient sends them by default.
JAVA_HEAD = (
    "POST /predict/performance HTTP/1.1\r\nConnection: Upgrade, HTTP2-Settings\r\nHost: x\r\n"
    f"HTTP2-Settings: AAEAAEAAAAIAAAAB\r\nUpgrade: h2c\r\nAuthorization: Bearer {KEY}\r\n"
).encode()


@pytest.mark.parametrize(
    "parts",
    [
        [b"Content-Length: %d\r\n\r\n%b" % (len(RECORD), RECORD)],
        [b"Content-Length: %d\r\nExpect: 100-continue\r\n\r\n" % len(RECORD), RECORD],
        [b"Transfer-Encoding: chunked\r\n\r\n%x\r\n%b\r\n0\r\n\r\n" % (len(RECORD), RECORD)],
    ],
    ids=["whole", "body later", "chunked"],
)
def test_an_offer_to_upgrade_is_ignored_and_the_body_is_kept(server, parts):
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as connection:
        for _ in range(2):
            connection.sendall(JAVA_HEAD + parts[0])
            for part in parts[1:]:
                assert b"100 Continue" in connection.recv(100)
                connection.sendall(part)
            with http.client.HTTPResponse(connection) as response:
                response.begin()
                assert "probability" in json.load(response)


def test_requests_sent_without_waiting_are_answered_in_turn(server):
    request = JAVA_HEAD + b"Content-Length: %d\r\n\r\n%b" % (len(RECORD), RECORD)
    last = b"GET /health/live HTTP/1.1\r\nHost: x\r\nConnection: close\r\n\r\n"
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as connection:
        connection.sendall(request + request + last)
        answers = b"".join(iter(lambda: connection.recv(65536), b""))
    assert answers.count(b"prediction_id") == 2
    assert answers.endswith(b'{"live":true}')


def test_an_answer_without_a_body_is_sent(server):
    assert server.client.head("/console/main.js").status_code == 200


@pytest.mark.parametrize(
    ("path", "target"),
    [("/docs/", "/hr/docs"), ("/models/attrition/?version=1", "/hr/models/attrition?version=1")],
)
def test_redirects_stay_under_a_prefix_that_the_proxy_strips(server, path, target):
    response = server.client.get(path)
    public = response.url.copy_with(host="proxy", raw_path=f"/hr{path}".encode())
    assert response.status_code == 307
    assert public.join(response.headers["location"]) == public.copy_with(raw_path=target.encode())


def test_the_api_page_sends_its_requests_under_such_a_prefix(server, browser):
    def proxy(route):
        path = route.request.url.removeprefix(server.url)
        if path.startswith("/hr/"):
            route.fulfill(response=route.fetch(url=server.url + path.removeprefix("/hr")))
        else:
            route.fulfill(status=404)

    with browser.new_context() as context:
        page = context.new_page()
        page.route("**/*", proxy)
        page.goto(f"{server.url}/hr/docs")
        page.locator("[data-path='/health/live']").click()
        with page.expect_response("**/health/live") as response:
            page.get_by_role("button", name="Execute").click()
        assert (response.value.url, response.value.status) == (f"{server.url}/hr/health/live", 200)


@pytest.fixture(scope="module")
def odd_server(tmp_path_factory, server):
    """Under a prefix, and with the media types that a Windows registry may hold."""
    folder = tmp_path_factory.mktemp("odd-server")
    (folder / "sitecustomize.py").write_text(
        "import mimetypes\nfor end in '.js', '.css', '.svg': mimetypes.add_type('text/plain', end)"
    )
    with Server(folder, server.models, STAFFCAST_ROOT_PATH="/hr/", PYTHONPATH=folder) as odd:
        yield odd


def test_a_prefix_that_the_proxy_passes_on_is_answered(odd_server):
    client = odd_server.client
    assert client.post("/hr/predict/performance", content=RECORD).status_code == 200
    assert client.get("/hr/openapi.json").json()["servers"] == [{"url": "/hr"}]
    assert client.get("/hr", follow_redirects=True).url.path == "/hr/"
    assert client.get("/hr/docs/", follow_redirects=True).url.path == "/hr/docs"
    assert client.get("/hrx/docs").status_code == 404


@pytest.mark.parametrize(
    ("path", "media_type"),
    [
        ("/console/main.js", "text/javascript"),
        ("/console/icon.svg", "image/svg+xml"),
        ("/swagger/swagger-ui.css", "text/css"),
    ],
)
def test_media_types_do_not_come_from_the_machine(odd_server, path, media_type):
    assert odd_server.client.get(path).headers["content-type"].startswith(media_type)
