"""The words that Staffcast knows: one file for each language or HR system. See README.md."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from itertools import product
from pathlib import Path


def phrases(section: str, key: str, spelling: Callable[[str], str] = str) -> list[str]:
    """Every phrase that any file lists under the key, respelled as the caller compares them."""
    entries = spelling(",".join(lists().get((section, key), []))).split(",")
    return [phrase for entry in entries if entry for phrase in expand(entry)]


def expand(entry: str) -> list[str]:
    """`{hire|start} date` stands for `hire date` and `start date`."""
    if "{" not in entry:
        return [entry.strip()]
    choices = (part.split("|") for part in re.split("[{}]", entry))
    return ["".join(parts).strip() for parts in product(*choices)]


@cache
def lists() -> dict[tuple[str, str], list[str]]:
    """Each file's comma-separated list, by section and key."""
    found = defaultdict(list)
    for path in sorted(Path(__file__).parent.glob("*.toml")):
        for section, keys in tomllib.loads(path.read_text(encoding="utf-8")).items():
            for key, listed in keys.items():
                found[section, key].append(listed)
    return dict(found)
