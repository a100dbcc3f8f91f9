"""A run's folder. It never mixes two runs' files, and loses nothing that a person wrote there."""

import hashlib
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from staffcast.decisions.runs.file_names import file_key
from staffcast.drafts import drafted, naming_a_full_disk
from staffcast.errors import InputError
from staffcast.tasks import Task

SUMMARY = "summary.html"

_DRAFTS = ".staffcast-draft-"

Stamp = tuple[str, str]  # hashes of a file's name, which may be a person's, and of its content


@contextmanager
def replacing_run(out: Path, task: Task, names: Collection[str]) -> Iterator[Path]:
    """A private folder in which to write `names`. If all goes well, they replace the last run's."""
    if out.exists() and not out.is_dir():
        raise InputError(f"--out must be a folder, and {out} is a file.")
    index = out / f".staffcast-{task}"
    with naming_a_full_disk(out):
        out.mkdir(mode=0o700, parents=True, exist_ok=True)
        _last_run(index, names)  # to refuse before the work, as well as after it
        for abandoned in out.glob(f"{_DRAFTS}*"):
            shutil.rmtree(abandoned)
        with TemporaryDirectory(prefix=_DRAFTS, dir=out) as folder:
            yield Path(folder)
            _replace(_last_run(index, names), [Path(folder, name) for name in names], index)


def _last_run(index: Path, names: Collection[str]) -> list[Path]:
    """The files that a run wrote, and that are still as it left them."""
    stamps = _read(index)
    written, wanted = {name for name, _ in stamps}, set(map(file_key, names))
    found = []
    for path in sorted(index.parent.iterdir()):
        was_written = _name_hash(path) in written
        if was_written and path.is_file() and _stamp(path) in stamps:
            found.append(path)
        elif was_written or file_key(path.name) in wanted:
            why = "has been edited since the last run" if was_written else "is in the way"
            raise InputError(f"{path} {why}. Move it, or choose another --out.")
    return found


def _replace(old: list[Path], drafts: list[Path], index: Path) -> None:
    """The summary goes first and comes last, so a folder that has one is whole."""
    out = index.parent
    old = sorted(old, key=lambda path: path.name != SUMMARY)
    drafts = sorted(drafts, key=lambda path: path.name == SUMMARY)
    stamps = set(map(_stamp, drafts))
    _write(index, stamps | _read(index))

    def swap() -> None:
        while old:
            old[0].unlink(missing_ok=True)
            old.pop(0)
        for draft in filter(Path.exists, drafts):
            draft.chmod(0o600)
            draft.replace(out / draft.name)

    try:
        swap()
    except BaseException:  # such as Ctrl-C: having begun, it is better to finish
        swap()
        raise
    _write(index, stamps)


def _stamp(path: Path) -> Stamp:
    with path.open("rb") as file:
        return _name_hash(path), hashlib.file_digest(file, "sha256").hexdigest()


def _name_hash(path: Path) -> str:
    return hashlib.sha256(file_key(path.name).encode(errors="replace")).hexdigest()


def _read(index: Path) -> set[Stamp]:
    words = index.read_text("ascii", "replace").split() if index.exists() else []
    return set(zip(words[::2], words[1::2], strict=False))


def _write(index: Path, stamps: Iterable[Stamp]) -> None:
    with drafted(index) as draft:
        draft.write_text("".join(f"{name} {content}\n" for name, content in sorted(stamps)))
