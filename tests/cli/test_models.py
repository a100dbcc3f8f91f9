import pytest
from typer.testing import CliRunner

from staffcast.bundle.reading import Reading
from staffcast.bundle.store import ModelStore
from staffcast.cli import app
from staffcast.errors import BundleError, InputError
from tests.support.bundles import publish


def models(store, *arguments):
    arguments = ["models", *map(str, arguments), "--models", str(store.root)]
    return CliRunner().invoke(app, arguments, catch_exceptions=False).output


def test_the_list_marks_live_useless_and_damaged_versions(store):
    publish(store, "attrition", has_skill=False)
    (store.folder("attrition", publish(store, "attrition")) / "model.onnx").unlink()
    first, second, third = models(store, "list").strip().splitlines()[-3:]
    assert "1 (live)" in first
    assert "12 months" in first
    assert "the formula comes out as yes" in first
    assert "no skill" in second
    assert "damaged" in third


def test_promotion_shows_both_versions_and_rollback_undoes_it(store):
    publish(store, "attrition")
    assert models(store, "promote", "attrition", 2).count("0.750") == 2
    assert store.live_version("attrition") == 2
    models(store, "rollback", "attrition")
    assert store.live_version("attrition") == 1
    with pytest.raises(InputError, match="No earlier"):
        models(store, "rollback", "attrition")


def test_new_inputs_stop_a_promotion_unless_forced(tmp_path):
    store = ModelStore(tmp_path)
    publish(store, "attrition", inputs=4)
    publish(store, "attrition")
    with pytest.raises(InputError, match="hire_date is a new input"):
        models(store, "promote", "attrition", 2)
    assert store.live_version("attrition") == 1
    models(store, "promote", "attrition", 2, "--force")
    assert store.live_version("attrition") == 2


def test_a_damaged_bundle_cannot_be_promoted_even_by_force(store):
    (store.folder("attrition", publish(store, "attrition")) / "model.onnx").write_bytes(b"x")
    with pytest.raises(BundleError):
        models(store, "promote", "attrition", 2, "--force")
    assert store.live_version("attrition") == 1


LIVE = {
    "outcome": "the person resigns within 12 months",
    "id_header": "Staff No",
    "reading": Reading(target="Left", resignation=("Quit", "Moved")),
}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (
            {"horizon_months": 3, "outcome": "the person resigns within 3 months"},
            "1: the horizon was 12 months and is now 3 months. Prepare",
        ),
        ({"outcome": "the person leaves within 12 months"}, "is now that the person leaves"),
        ({"reading": Reading(target="Dismissed")}, "now comes from 'Dismissed'"),
        ({"reading": Reading(resignation=("Quit", "Retired"))}, "now one for quit, retired"),
        ({"id_header": "Worker ID"}, "the id was 'Staff No' and is now 'Worker ID'"),
        ({"id_header": None}, "the id was 'Staff No'"),
    ],
)
def test_another_horizon_outcome_or_id_stops_a_promotion_unless_forced(tmp_path, change, cause):
    store = ModelStore(tmp_path)
    publish(store, "attrition", **LIVE)
    publish(store, "attrition", **LIVE | change)
    with pytest.raises(InputError, match=cause):
        models(store, "promote", "attrition", 2)
    assert store.live_version("attrition") == 1
    assert "Warning: the " in models(store, "promote", "attrition", 2, "--force")
    assert "Warning: the " in models(store, "rollback", "attrition")


def test_another_spelling_of_the_same_columns_is_no_change(tmp_path):
    store = ModelStore(tmp_path)
    publish(store, "attrition", **LIVE)
    reading = Reading(target="left", resignation=("moved", "quit"))
    publish(store, "attrition", **LIVE | {"id_header": "staff_no", "reading": reading})
    assert "Warning" not in models(store, "promote", "attrition", 2)


def test_a_promotion_mends_a_folder_with_no_live_version(store):
    publish(store, "attrition")
    (store.root / "attrition" / "live.json").unlink()
    assert "attrition: no version is live" in models(store, "list")
    models(store, "promote", "attrition", 2)
    assert store.open("attrition").version == 2
