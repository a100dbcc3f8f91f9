"""How the data check read the training table. Every later table is read in the same way."""

from pydantic import BaseModel

from staffcast.values.dates import DateOrder


class Raters(BaseModel, frozen=True):
    """The training table had a row for each rater."""

    header: str | None = None  # of the column that says who gave a row
    leniency: dict[str, float] = {}  # by kind of rater: the levels taken off their ratings


class Reading(BaseModel, frozen=True):
    """Columns are named by their header in the training table. Format 1 saved none of this."""

    encoding: str | None = None
    blanks: tuple[str, ...] = ()  # words that stand for an empty cell
    date_orders: dict[str, DateOrder] = {}  # by header
    mixed_dates: tuple[str, ...] = ()  # columns whose order held although some dates had the other

    target: str | None = None
    positive: tuple[str, ...] = ()  # the target's values that mean yes

    raters: Raters | None = None

    hired: str | None = None
    snapshot_date: str | None = None
    exit_reason: str | None = None
    resignation: tuple[str, ...] = ()  # the exit reasons that count as leaving
