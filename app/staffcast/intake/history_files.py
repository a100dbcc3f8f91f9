"""The forms in which history may be handed over. Nothing here needs Polars."""

from pathlib import Path
from typing import Any, NamedTuple, Protocol


class Upload(NamedTuple):
    name: str
    content: bytes


class Frame(Protocol):
    """A pandas or Polars data frame."""

    @property
    def columns(self) -> Any: ...


HistoryFile = Path | Upload | Frame
