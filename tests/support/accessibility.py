"""axe-core, run on a page that a browser test has open. `.ci/run` installs it from npm."""

from pathlib import Path

import pytest

AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"


def serious_faults(page):
    """Each serious or critical violation on the page as it stands: its rule, and where it is."""
    if not AXE.exists():
        pytest.skip("axe-core is not installed")
    page.evaluate(AXE.read_text())  # the page's content security policy would refuse a script tag
    violations = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
    return [
        (violation["id"], node["html"])
        for violation in violations
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]
