"""How the data check read the training table. Every later table is read in the same way."""

from pydantic import BaseModel

from staffcast.values.dates import DateOrder


class Reading(BaseModel, frozen=True):
    """Columns are named by their header in the training table. Format 1 saved none of this."""

    encoding: str | None = None
    blanks: tuple[str, ...] = ()  # words that stand for an empty cell
    date_orders: dict[str, DateOrder] = {}  # by header
    mixed_dates: tuple[str, ...] = ()  # columns whose order held although some dates had the other

    target: str | None = None
    positive: tuple[str, ...] = ()  # the target's values that mean yes

    hired: str | None = None
    snapshot_date: str | None = None
    exit_reason: str | None = None
    resignation: tuple[str, ...] = ()  # the exit reasons that count as leaving
