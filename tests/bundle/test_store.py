import json
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from staffcast.bundle.folder import seal
from staffcast.bundle.manifest import Cutoffs
from staffcast.bundle.store import ModelStore, demo_store
from staffcast.errors import BundleError, NotFoundError
from tests.support.bundles import publish


def test_the_first_version_goes_live_and_later_ones_wait(store):
    assert publish(store, "attrition") == 2
    assert store.open("attrition").version == 1


def test_a_lone_version_is_live_without_a_record_and_stays_so_when_joined(store):
    (store.root / "attrition" / "live.json").unlink()
    assert store.live_version("attrition") == 1
    publish(store, "attrition")
    assert json.loads((store.root / "attrition" / "live.json").read_text()) == [1]


def test_among_several_versions_none_is_live_without_a_record(store):
    publish(store, "attrition")
    (store.root / "attrition" / "live.json").unlink()
    publish(store, "attrition")
    with pytest.raises(NotFoundError, match="models promote attrition"):
        store.open("attrition")


def test_the_digest_covers_what_changes_answers_and_nothing_else(store):
    def digest(**changes):
        return store.open("attrition", publish(store, "attrition", **changes)).digest

    assert digest(libraries={"numpy": "9"}) == store.open("attrition", 1).digest
    cutoffs = Cutoffs(yes=0.4, medium=0.3, high=0.6)
    changes = [{}, {"bias": 1}, {"cutoffs": cutoffs}, {"horizon_months": 3}, {"id_header": "No"}]
    assert len({digest(**change) for change in changes}) == len(changes)


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_the_demo_survives_a_clone_with_the_line_ends_of_windows(tmp_path):
    def git(*arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        subprocess.run(["git", *identity, *arguments], cwd=tmp_path / "origin", check=True)

    shutil.copytree(demo_store().root, tmp_path / "origin" / "models" / "demo")
    shutil.copy(Path(__file__).parents[2] / ".gitattributes", tmp_path / "origin")
    git("init")
    git("add", ".")
    git("commit", "--message", "The demo")
    git("clone", "--config", "core.autocrlf=true", ".", tmp_path / "clone")
    clone = ModelStore(tmp_path / "clone" / "models" / "demo")
    for task in ("performance", "attrition"):
        assert clone.open(task).digest == demo_store().open(task).digest


def test_a_failed_draft_leaves_nothing(store):
    with pytest.raises(KeyboardInterrupt), store.draft("attrition") as draft:
        (draft / "model.onnx").write_bytes(b"half")
        assert store.versions("attrition") == [1]
        raise KeyboardInterrupt
    assert sorted(path.name for path in (store.root / "attrition").iterdir()) == ["1", "live.json"]


def test_simultaneous_trainings_get_their_own_versions(store):
    manifest = store.open("attrition").manifest

    def train(number):
        with store.draft("attrition") as draft:
            (draft / "model.onnx").write_text(str(number))
            seal(draft, manifest)
            return store.publish("attrition", draft)

    with ThreadPoolExecutor(8) as threads:
        versions = list(threads.map(train, range(16)))
    assert [int(store.open("attrition", version).model) for version in versions] == list(range(16))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(name=st.sampled_from(["manifest.json", "model.onnx"]), place=st.floats(0, 0.999))
def test_a_flipped_bit_is_refused_or_changes_nothing(store, name, place):
    sound, path = store.open("attrition"), store.folder("attrition", 1) / name
    original = path.read_bytes()
    damaged = bytearray(original)
    damaged[int(place * len(original))] ^= 1
    path.write_bytes(damaged)
    try:
        assert store.open("attrition") == sound
    except BundleError as error:
        assert str(sound.folder) in str(error)
    finally:
        path.write_bytes(original)


def test_a_bundle_from_a_newer_release_says_so(store):
    path = store.folder("attrition", 1) / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format_version": 99}))
    with pytest.raises(BundleError, match="newer Staffcast"):
        store.open("attrition")


def test_a_missing_version_is_named(store):
    with pytest.raises(NotFoundError, match="no version 7"):
        store.open("attrition", 7)
