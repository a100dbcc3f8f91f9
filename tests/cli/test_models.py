import pytest
from typer.testing import CliRunner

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
    first, second, third = models(store, "list").split("attrition")[1].strip().splitlines()[-3:]
    assert "1 (live)" in first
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
