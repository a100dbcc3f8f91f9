"""The column that a forecast sums, such as salary, read as numbers."""

import numpy as np
from numpy.typing import NDArray

from staffcast.errors import InputError
from staffcast.intake.cells import Cells
from staffcast.schema.fields.number import LARGEST
from staffcast.values.numbers import DecimalMark, decimal_mark, spell_number
from staffcast.values.odds import Floats
from staffcast.values.words import UnreadableError, Value, is_blank


def read_amounts(
    cells: Cells, row_numbers: NDArray[np.int64], trained: DecimalMark | None
) -> Floats:
    """(people,) with NaN for a blank. `trained` is the decimal mark of the training table."""
    mark = decimal_mark(value for value in cells.values if isinstance(value, str)) or trained
    amounts = np.full(len(cells.values), np.nan)
    for code in np.unique(cells.codes).tolist():
        try:
            amounts[code] = _amount(cells.values[code], mark)
        except UnreadableError as error:
            row = row_numbers[np.argmax(cells.codes == code)]
            raise InputError(f"The column to sum, row {row}: {error}.") from None
    by_person: Floats = amounts[cells.codes]
    if np.isnan(by_person).all():
        raise InputError("The column to sum is blank for everyone. Choose one with numbers.")
    return by_person


def _amount(value: Value, mark: DecimalMark | None) -> float:
    if is_blank(value):
        return np.nan
    amount = value if type(value) is int or type(value) is float else _from_text(str(value), mark)
    if not abs(amount) < LARGEST:
        raise UnreadableError("expected a finite number")
    return amount


def _from_text(text: str, mark: DecimalMark | None) -> float:
    spelling = spell_number(text)
    # Nobody writes every amount with a decimal comma and three places: 54,000 is thousands.
    number = spelling.under(mark or ("." if "," in text else None))
    if number is None:
        raise UnreadableError("the point could mark decimals or thousands; write it plainly")
    return number / 100 if spelling.percent else number
