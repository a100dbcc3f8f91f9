import pytest

from staffcast.errors import InputError, NotFoundError
from staffcast.ledger.keys import KeyStore, hash_key
from tests.ledger.samples import found_in


def test_a_key_has_its_own_scopes_until_it_is_revoked(log):
    store = KeyStore(log.engine)
    admin, payroll = store.create("admin", ["admin"]), store.create("payroll", ["audit", "score"])
    assert store.active() == {
        hash_key(admin): ("admin", {"admin"}),
        hash_key(payroll): ("payroll", {"score", "audit"}),
    }
    store.revoke("admin")
    listed = store.all()
    store.revoke("admin")
    assert list(store.active()) == [hash_key(payroll)]
    assert store.all() == listed
    assert [key.revoked is None for key in listed] == [False, True]


def test_a_name_is_never_used_twice(log):
    store = KeyStore(log.engine)
    store.create("payroll", ["score"])
    store.revoke("payroll")
    with pytest.raises(InputError, match="named payroll before"):
        store.create("payroll", ["score"])
    with pytest.raises(NotFoundError):
        store.revoke("payrol")


def test_only_the_hash_is_stored(sqlite_log, tmp_path):
    secret = KeyStore(sqlite_log.engine).create("payroll", ["score"])
    assert found_in(tmp_path, f"{secret[-20:]}|{hash_key(secret)}") == {hash_key(secret)}


@pytest.mark.parametrize("name", ["environment", "Demo", "command-line", "", "a\nb", "x" * 65])
def test_reserved_and_unprintable_names_are_refused(sqlite_log, name):
    with pytest.raises(InputError):
        KeyStore(sqlite_log.engine).create(name, ["score"])


@pytest.mark.parametrize("scopes", [[], ["score", "root"]])
def test_scopes_must_be_known(sqlite_log, scopes):
    with pytest.raises(InputError, match="score, forecast, audit, admin"):
        KeyStore(sqlite_log.engine).create("payroll", scopes)
