import tomllib
from importlib.metadata import requires
from itertools import chain
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
WANTED = [*PROJECT["dependencies"], *chain(*PROJECT["optional-dependencies"].values())]
PINS = [Requirement(line) for line in (ROOT / "constraints.txt").read_text().splitlines()]


def pinned(name, python):
    machine = {"python_full_version": f"{python}.0", "python_version": python}
    applying = (pin for pin in PINS if not pin.marker or pin.marker.evaluate(machine))
    return [each.version for pin in applying if pin.name == name for each in pin.specifier]


def test_every_dependency_has_a_lower_bound_that_its_pin_meets():
    for wanted in map(Requirement, WANTED):
        assert ">=" in str(wanted.specifier), wanted
        assert all(version in wanted.specifier for version in pinned(wanted.name, "3.11")), wanted


@pytest.mark.parametrize("python", ["3.11", "3.14"])
def test_h5py_is_left_to_tensorflow_whose_wheels_differ_by_python(python):
    assert any(Requirement(each).name == "h5py" for each in requires("tensorflow"))
    assert pinned("h5py", python) == []
