import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from staffcast.bundle.folder import seal
from staffcast.errors import BundleError, NotFoundError
from tests.support.bundles import publish


def test_the_first_version_goes_live_and_later_ones_wait(store):
    assert publish(store, "attrition") == 2
    assert store.open("attrition").version == 1


def test_a_failed_draft_leaves_nothing(store):
    with pytest.raises(KeyboardInterrupt), store.draft("attrition") as draft:
        (draft / "model.onnx").write_bytes(b"half")
        assert store.versions("attrition") == [1]
        raise KeyboardInterrupt
    assert [path.name for path in (store.root / "attrition").iterdir()] == ["1"]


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
