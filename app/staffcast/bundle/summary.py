"""What a bundle remembers about its training data. Nothing here describes one person."""

from pydantic import BaseModel


class TrainingSummary(BaseModel, frozen=True):
    pass
