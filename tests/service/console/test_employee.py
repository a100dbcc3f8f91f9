"""Signing in, and the form for one employee."""

import os
import re
import secrets
import signal

import pytest
from playwright.sync_api import expect

from tests.support.accessibility import serious_faults
from tests.support.bundles import EXAMPLES
from tests.support.console import (
    WINDOWS,
    choose,
    create_key,
    expect_in_sight,
    press,
    sign_in,
    times_logged,
)

SCORE = "Score and explain"
HEADLINE, FOOT_ERROR = ".result .headline strong", ".actions .error"

BROKEN_WORDS = """nodes => nodes.flatMap(({ firstChild: text }) =>
    [...text.data.matchAll(/\\S+/g)].filter(({ 0: word, index }) => {
        const range = new Range();
        range.setStart(text, index);
        range.setEnd(text, index + word.length);
        return range.getClientRects().length > 1;
    }).map(([word]) => word))"""


def explained(server, task="attrition", query="", **changes):
    return server.client.post(f"/explain/{task}{query}", json=EXAMPLES[task] | changes).json()


def percent(*arguments, **changes):
    return f"{explained(*arguments, **changes)['probability']:.0%}"


def tab_to(page, target):
    for _ in range(40):
        page.keyboard.press("Tab")
        if target.evaluate("node => node === document.activeElement"):
            return
    pytest.fail("Tab never reaches it")


def test_a_wrong_key_is_refused_and_a_right_one_can_be_forgotten(page, server):
    page.goto(server.url)
    expect(page.get_by_label("API key")).to_be_focused()
    page.keyboard.type("wrong\n")
    expect(page.get_by_label("API key")).to_have_accessible_description(re.compile("not accepted"))
    sign_in(page, server)
    expect(page.get_by_text("Demo model")).to_have_count(0)
    press(page, "Forget key")
    expect(page.get_by_label("API key")).to_be_focused()


def test_by_keyboard_an_error_and_then_the_score_come_into_sight(window, server):
    sign_in(window, server)
    expect(window.get_by_label("Risk of leaving")).to_be_focused()
    salary = window.get_by_label("Salary")
    tab_to(window, salary)
    window.keyboard.type("lots\n")
    expect_in_sight(window.locator(".field .error"), "Expected a number")
    expect_in_sight(window.locator(FOOT_ERROR), "Salary: expected a number.")
    expect(salary).to_be_focused()
    expect(salary).to_have_accessible_description(re.compile("Expected a number"))

    window.keyboard.press("Control+A")
    window.keyboard.type("$80,000.00\n")
    expect_in_sight(window.locator(HEADLINE), percent(server, salary=80_000))
    expect(window.locator(FOOT_ERROR)).to_be_empty()
    widths = [mark.bounding_box()["width"] for mark in window.locator("li .mark:not(.tick)").all()]
    assert (len(widths), widths) == (5, sorted(widths, reverse=True))


def test_the_card_follows_the_form_and_is_never_stale(window, server):
    sign_in(window, server)
    choose(window, "Meeting goals")
    press(window, SCORE)
    expect(window.locator(HEADLINE)).to_have_text(before := percent(server, "performance"))
    changes = {"perception": 1, "memory": 5, "self_control": 5}
    after = explained(server, "performance", **changes)

    held = []
    window.route("**/what-if/**", lambda route: held.append(route))
    for name, level in changes.items():
        window.get_by_label(name.replace("_", " ")).select_option(str(level))
    assert before not in window.inner_text(".verdict") + window.inner_text(".actions")
    window.unroute("**/what-if/**")

    expect(window.locator(".result .headline")).to_have_text(
        f"{after['probability']:.0%}{after['band'].title()}With 3 changes; it was {before}"
    )
    expect(window.locator(".result .reasons")).to_contain_text(after["factors"][0]["text"])
    expect_in_sight(window.locator(".echo strong"), f"{after['probability']:.0%}")


def test_an_invalid_value_leaves_no_score_and_a_warning_stands_by_its_field(window, server):
    sign_in(window, server)
    press(window, SCORE)
    expect(window.locator(HEADLINE)).to_have_text(percent(server))
    window.get_by_label("Leaving within").select_option("6m")
    expect(window.locator(HEADLINE)).to_have_text(percent(server, "attrition", "?horizon=6m"))
    expect(window.locator(".verdict")).to_contain_text("within 6 months")

    window.get_by_label("Salary").fill("lots")
    expect_in_sight(window.locator(FOOT_ERROR), "Salary: expected a number.")
    assert "%" not in window.inner_text(".result") + window.inner_text(".actions")
    window.get_by_label("Salary").fill("54000")
    window.get_by_label("Over Time").select_option("")
    blank = re.compile("Over Time is blank")
    expect(window.get_by_label("Over Time")).to_have_accessible_description(blank)
    expect(window.locator("main")).not_to_contain_text("over_time")


@pytest.mark.parametrize("size", WINDOWS)
def test_a_service_that_is_gone_or_hung_says_so_in_sight(browser, size, awkward_server):
    window = browser.new_page(viewport=WINDOWS[size])  # of its own, since its clock is false
    window.clock.install()
    sign_in(window, awkward_server)
    window.context.set_offline(True)
    press(window, SCORE)
    expect_in_sight(window.locator(FOOT_ERROR), "could not be reached")
    window.context.set_offline(False)

    os.killpg(awkward_server.process.pid, signal.SIGSTOP)
    try:
        press(window, SCORE)
        expect_in_sight(window.locator(".echo"), "Scoring…")
        window.clock.fast_forward(16_000)
        expect_in_sight(window.locator(FOOT_ERROR), "did not answer within 15 seconds")
    finally:
        os.killpg(awkward_server.process.pid, signal.SIGCONT)
        window.close()


def test_an_awkward_model_reads_well_with_its_warnings_beside_the_score(window, awkward_server):
    sign_in(window, awkward_server)
    expect(window.get_by_label("Pay rise")).to_have_value("14%")
    press(window, SCORE)
    expect_in_sight(window.locator(HEADLINE), "%")
    expect_in_sight(window.locator(".verdict .notice"), re.compile("chance.*demo model"))
    assert (
        window.eval_on_selector_all(".field label, .bars span:first-child:not(.mark)", BROKEN_WORDS)
        == []
    )

    expect(window.get_by_text("invented example")).to_be_visible()
    window.get_by_label("Pay rise").fill("20%")
    expect(window.get_by_text("invented example")).to_have_count(0)
    expect(window.locator(".bars")).to_contain_text("Pay rise (20%)")
    expect_in_sight(window.locator(".echo"), "No better than chance")


def test_the_longest_form_leaves_its_score_in_sight(window, demo_server):
    sign_in(window, demo_server)
    choose(window, "Meeting goals")
    window.locator(".record select").last.focus()
    press(window, SCORE)
    expect_in_sight(window.locator(HEADLINE), "%")
    expect_in_sight(window.locator(".verdict .notice"), "demo model")


def test_a_double_click_logs_once_and_switching_keeps_what_was_typed(page, server):
    sign_in(page, server)
    page.get_by_label("Employee ID").fill(who := secrets.token_hex())
    page.get_by_role("button", name=SCORE).dblclick()
    expect(page.locator(HEADLINE)).to_have_text(percent(server))
    with page.expect_response("**/explain/**"):
        press(page, SCORE)
    assert times_logged(server, who) == 1

    choose(page, "Meeting goals")
    expect(page.get_by_label("Employee ID")).to_be_empty()
    choose(page, "Risk of leaving")
    expect(page.get_by_label("Employee ID")).to_have_value(who)
    expect(page.locator(HEADLINE)).to_have_text(percent(server))
    page.get_by_label("Employee ID").fill("somebody else")
    expect(page.locator(HEADLINE)).to_have_count(0)


def test_a_revoked_key_clears_the_page_and_asks_for_another(window, server):
    key, revoke = create_key(server, "score")
    sign_in(window, server, key)
    press(window, SCORE)
    expect(window.locator(HEADLINE)).to_have_text(percent(server))
    revoke()
    window.get_by_label("Salary").fill("60000")
    expect_in_sight(window.locator("#key-error"), "no longer accepted")
    expect(window.get_by_label("API key")).to_be_focused()
    expect(window.locator("#workspace")).to_be_empty()


def test_a_key_without_the_scope_gets_no_form(page, server):
    page.set_viewport_size(WINDOWS["phone"])
    sign_in(page, server, create_key(server, "audit")[0])
    expect_in_sight(page.locator("#workspace p"), "score or forecast scope")
    expect(page.get_by_role("button", name=SCORE)).to_have_count(0)


def test_axe_finds_nothing_serious_in_signing_in_or_the_form(page, awkward_server):
    page.goto(awkward_server.url)
    expect(page.get_by_label("API key")).to_be_focused()
    assert serious_faults(page) == []
    sign_in(page, awkward_server)
    page.get_by_label("Satisfaction").fill("")
    press(page, SCORE)
    expect(page.locator(".field .caution", has_text="is blank")).to_be_visible()
    assert serious_faults(page) == []

    page.set_viewport_size(WINDOWS["phone"])
    page.emulate_media(color_scheme="dark")
    assert serious_faults(page) == []
    page.get_by_label("Pay rise").fill("lots")
    expect(page.locator(FOOT_ERROR)).to_contain_text("Pay rise")
    assert serious_faults(page) == []
