"""What the console's browser tests share."""

import secrets
import sqlite3
from contextlib import closing

from playwright.sync_api import expect

from staffcast.ledger.database import open_database
from staffcast.ledger.keys import KeyStore
from tests.support.server import KEY, wait_until
from tests.support.staff import staff

WINDOWS = {"phone": {"width": 360, "height": 640}, "laptop": {"width": 1366, "height": 650}}

# Wholly inside the window, and under nothing else, such as the form's foot.
CAN_BE_SEEN = """node => {
    const { top, bottom, left, right } = node.getBoundingClientRect();
    const isInside = top >= 0 && bottom <= innerHeight && left >= 0 && right <= innerWidth;
    return isInside && node.contains(document.elementFromPoint(left + 4, (top + bottom) / 2));
}"""


def expect_in_sight(target, text=""):
    expect(target).to_contain_text(text)
    assert target.evaluate(CAN_BE_SEEN), target.bounding_box()


def sign_in(page, server, key=KEY):
    page.goto(server.url)
    page.get_by_label("API key").fill(key)
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Forget key")).to_be_visible()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def choose(page, name):
    page.get_by_role("radio", name=name).check()


def upload(page, content, name="staff.csv"):
    choose(page, "A spreadsheet")
    page.set_input_files(".heading input[type=file]", as_file(content, name))


def as_file(content, name):
    return {"name": name, "mimeType": "text/csv", "buffer": content}


def named_staff(count, **options):
    """Their ids are new, so that a test can count what it has logged."""
    mark = secrets.token_hex(3)
    return [
        {"Employee ID": f"{mark}-{at}", "Name": f"Person {at}", "Site": f"S{at % 2}", **record}
        for at, record in enumerate(staff(count, **options))
    ]


def times_logged(server, id_pattern):
    """Scores of those whose id is LIKE this. A what-if is not one."""
    query = "SELECT count(*) FROM decisions WHERE employee_id LIKE ? AND route != 'what-if'"
    with closing(sqlite3.connect(server.database_url.removeprefix("sqlite:///"))) as log:
        return log.execute(query, [id_pattern]).fetchone()[0]


def create_key(server, scope):
    """The key, and a function that revokes it. Both return once the server knows."""
    name = f"{scope}-{secrets.token_hex(3)}"

    def change(act):
        engine = open_database(server.database_url)
        result = act(KeyStore(engine))
        engine.dispose()
        return result

    def wait_for(status):
        with server.connect(key) as client:
            wait_until(lambda: client.get("/key").status_code == status)

    def revoke():
        change(lambda keys: keys.revoke(name))
        wait_for(401)

    key = change(lambda keys: keys.create(name, [scope]))
    wait_for(200)
    return key, revoke
