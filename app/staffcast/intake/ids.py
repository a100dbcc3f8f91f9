"""Who a row is about: which headers hold the id, and when two spellings are one id."""

import re
from collections.abc import Mapping, Sequence

from staffcast.errors import Problem, RecordError
from staffcast.intake.vocabulary import header_role
from staffcast.schema.headers import headers_named
from staffcast.schema.records import EMPLOYEE_ID, LONGEST_ID, EmployeeId
from staffcast.values.words import is_blank

IdHeaders = list[list[str]]  # by rank: the first rank that holds an id says who it is

# A column of whole numbers gains these zeros once it has passed through a float.
_WHOLE_NUMBER = re.compile(r"([0-9]+)\.0+")
_LARGEST_NUMBER = 2**53  # past this a JSON number may already have been rounded
_UNREADABLE = Problem(
    EMPLOYEE_ID, f"expected a whole number, or text of at most {LONGEST_ID} characters"
)


def id_headers(headers: Sequence[str], trained: str | None) -> IdHeaders:
    """The training table's id column, then the usual headers, then a plain `id`."""
    own = headers_named(headers, trained)
    others = [header for header in headers if header not in own]
    usual = [header for header in others if header_role(header) == "id"]
    # Beside an employee id, a plain `id` is the row's or the request's.
    bare = [header for header in others if header_role(header) == "bare id"]
    return [rank for rank in (own, usual) if rank] or ([bare] if bare else [])


def read_id(value: object) -> EmployeeId:
    """An id as it is echoed. `1042.0` is `1042`, and `NA` is no id."""
    if type(value) is float and value.is_integer():
        value = int(value)
    if value is None or (type(value) is int and abs(value) < _LARGEST_NUMBER):
        return value
    if type(value) is not str or len(value) > LONGEST_ID or "\0" in value:
        raise RecordError([_UNREADABLE])
    text = value.strip()
    if text[-1:].isdigit() and "." not in text:  # as nearly every id is
        return text
    if whole := _WHOLE_NUMBER.fullmatch(text):
        return whole[1]
    return None if is_blank(text) else text


def id_text(value: object) -> str | None:
    """An id as the decision log holds it, so that 1042 and "1042" are one person."""
    employee_id = read_id(value)
    return None if employee_id is None else str(employee_id)


def one_id(ranks: IdHeaders, cells: Mapping[str, object]) -> EmployeeId:
    """The id in a row's cells, by header."""
    for headers in ranks:
        found = None
        for header in headers:
            other = read_id(cells[header])
            if found is None:
                found = other
            elif other is not None and str(other) != str(found):
                clash = f"{' and '.join(headers)} hold different ids; keep one, or choose with --id"
                raise RecordError([Problem(EMPLOYEE_ID, clash)])
        if found is not None:
            return found
    return None
