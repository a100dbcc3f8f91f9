"""One version's folder: sealed with hashes when written, and verified when read."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from staffcast.bundle.manifest import FORMAT_VERSION, MODEL_FILE, Manifest
from staffcast.errors import BundleError

MANIFEST_FILE = "manifest.json"
EXPLAINER_FILE = "explainer.onnx"

# Two trainings that differ only in these give the same answers.
_INCIDENTAL = ("trained_at", "libraries")


@dataclass(frozen=True)
class Bundle:
    folder: Path
    version: int
    manifest: Manifest
    model: bytes  # the very bytes whose hash was checked
    digest: str  # tells this model from another that once had its version number
    explainer: bytes | None = None  # format 1 has none

    def damaged(self, reason: str) -> BundleError:
        return _damaged(self.folder, reason)


def seal(folder: Path, manifest: Manifest) -> None:
    """Write the manifest, with the hash of every other file in the folder and of itself."""
    others = sorted(path for path in folder.iterdir() if path.name != MANIFEST_FILE)
    files = {path.name: _sha256(path.read_bytes()) for path in others}
    content = manifest.model_copy(update={"files": files}).model_dump(mode="json")
    text = json.dumps({**content, "checksum": _checksum(content)}, indent=1, ensure_ascii=False)
    (folder / MANIFEST_FILE).write_text(text + "\n", encoding="utf-8")


def read_bundle(folder: Path, version: int) -> Bundle:
    sealed = _read_sealed(folder)
    manifest = _as_manifest(folder, sealed)
    contents = {name: _read(folder, name) for name in {MODEL_FILE, *manifest.files}}
    for name, content in contents.items():
        if _sha256(content) != manifest.files.get(name):
            raise _damaged(folder, f"{name} does not match its hash")
    return Bundle(
        folder,
        version,
        manifest,
        contents[MODEL_FILE],
        _digest(sealed),
        contents.get(EXPLAINER_FILE),
    )


def read_manifest(folder: Path) -> Manifest:
    return _as_manifest(folder, _read_sealed(folder))


def fingerprint(folder: Path) -> str:
    """Changes whenever the bundle is replaced, and is quick enough to take for each request."""
    return _sha256(_read(folder, MANIFEST_FILE))


def _digest(sealed: dict[str, Any]) -> str:
    """Of the graphs, and of the manifest that says how inputs are read and where bands begin."""
    files: dict[str, str] = sealed["files"]
    if sealed["format_version"] == 1:  # as decision logs already know these bundles
        return files[MODEL_FILE][:16]
    lasting = {key: value for key, value in sealed.items() if key not in _INCIDENTAL}
    graphs = {name: sha256 for name, sha256 in files.items() if name.endswith(".onnx")}
    return _checksum(lasting | {"files": graphs})[:16]


def _read_sealed(folder: Path) -> dict[str, Any]:
    try:
        content: dict[str, Any] = json.loads(_read(folder, MANIFEST_FILE))
        newer = content["format_version"] > FORMAT_VERSION
    except (ValueError, TypeError, KeyError):
        raise _damaged(folder, f"{MANIFEST_FILE} is not a manifest") from None
    if newer:
        raise BundleError(f"{folder} was written by a newer Staffcast. Upgrade to open it.")
    if content.pop("checksum", None) != _checksum(content):
        raise _damaged(folder, f"{MANIFEST_FILE} does not match its checksum")
    return content


def _as_manifest(folder: Path, content: dict[str, Any]) -> Manifest:
    try:
        return Manifest.model_validate(content)
    except ValidationError as error:
        where = ".".join(map(str, error.errors()[0]["loc"]))
        raise _damaged(folder, f"{MANIFEST_FILE} has no valid {where}") from None


def _read(folder: Path, name: str) -> bytes:
    try:
        return (folder / Path(name).name).read_bytes()
    except OSError as error:
        raise _damaged(folder, f"{name} cannot be read ({error.strerror})") from None


def _checksum(content: dict[str, Any]) -> str:
    return _sha256(json.dumps(content, sort_keys=True).encode())


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _damaged(folder: Path, reason: str) -> BundleError:
    return BundleError(f"The bundle {folder} is damaged: {reason}. Restore it or train again.")
