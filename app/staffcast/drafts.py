"""Files that appear whole or not at all."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from staffcast.errors import InputError, StaffcastError

# Polars and XlsxWriter pass on the system's words, but not its error number. The last is Windows'.
_NO_ROOM = (*map(os.strerror, (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)), "(os error 112)")


@contextmanager
def drafted(path: Path, *, durable: bool = False) -> Iterator[Path]:
    """A private file to write, which takes the path's place only if all goes well."""
    target = path.resolve()
    if not target.parent.is_dir() or (target.exists() and not target.is_file()):
        raise InputError(f"{path} must be a file in a folder that exists.")
    with (
        naming_a_full_disk(path),
        TemporaryDirectory(prefix=".staffcast-", dir=target.parent) as folder,
    ):
        draft = Path(folder, "draft")
        yield draft
        draft.chmod(0o600)
        if durable:
            move_into_place(draft, target)
        else:
            draft.replace(target)


def move_into_place(draft: Path, target: Path) -> None:
    """So that a power cut leaves the old file or the new one."""
    flush(draft)
    draft.replace(target)
    if os.name == "posix":
        folder = os.open(target.parent, os.O_RDONLY)
        os.fsync(folder)
        os.close(folder)


def flush(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


@contextmanager
def naming_a_full_disk(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if cause := next((words for words in _NO_ROOM if words in str(error)), None):
            fix = "Free some space on the disk, or write somewhere else."
            raise StaffcastError(f"There is no room to write {path}: {cause}. {fix}") from None
        raise
