from tests.support.accessibility import serious_faults
from tests.support.runs import FEBRUARY, JANUARY, MARCH, people

MARKUP = "<img src=x onerror=alert(1)>"


def test_the_summary_is_accessible_fits_a_phone_and_loads_nothing(office, browser):
    records = [each | {"Unit": (MARKUP, "Everyone")[at % 2]} for at, each in enumerate(people(120))]
    for record in records[:15]:
        record["Exit Date"] = "2025-02-10"
    for day in (JANUARY, FEBRUARY, MARCH):
        summary = office.run(records, day, "--reasons", 0, by="Unit")

    page, requests = browser.new_page(viewport={"width": 360, "height": 700}), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((office.out / "summary.html").as_uri())
    assert (serious_faults(page), len(requests)) == ([], 1)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert (page.locator("svg circle").count(), page.locator("img").count()) == (3, 0)

    row = page.get_by_role("row").filter(has_text=MARKUP).locator("td").all_inner_texts()
    expected = [
        f"{group['expected_leavers']:.1f}"
        for forecast in summary["forecasts"]
        for group in forecast["groups"]
        if group["group"] == MARKUP
    ]
    assert [cell.split()[0] for cell in row[:3]] == expected
    january = page.get_by_role("row").filter(has_text="2025-01-31").last.locator("td")
    months, scored, _, left, _ = january.all_inner_texts()
    assert (months, scored, left) == ("2", "120", "15")
