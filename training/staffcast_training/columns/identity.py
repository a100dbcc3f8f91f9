"""Columns that say who someone is: ids, names and contact details."""

import re
from collections.abc import Iterable

import numpy as np
import polars as pl

from staffcast.intake.vocabulary import Vocabulary
from staffcast.values.words import header_key
from staffcast_training.columns.column import Codes, Column

_STAFF = (
    "employee emp empl ee worker staff person personnel personal associate candidate applicant "
    "student driver agent user payroll badge employe salarie mitarbeiter empleado funcionario "
    "colaborador dipendente medewerker"
)
_BOSSES = "manager mgr supervisor boss recruiter mentor reviewer responsable vorgesetzter gerente"
_ID_WORDS = "id ids guid uuid number num nr no nummer numero code codigo key ref"
_NAME_WORDS = "name names nom nombre nome naam"
_NAME_PARTS = "first last full middle given family maiden preferred legal display of de du completo"


def _any_of(*lists: str) -> str:
    return f"(?:{'|'.join(' '.join(lists).split())})"


def _id_of(people: str) -> re.Pattern[str]:
    who, number = _any_of(people), _any_of(_ID_WORDS)
    return re.compile(f"{who}{number}{{1,2}}|{number}(?:de|du|do)?{who}")


_EMPLOYEE_ID = re.compile(f"{_id_of(_STAFF).pattern}|id|eid|matricul[ea]|matricola|pernr|工号")
_BOSS_ID = _id_of(_BOSSES)
_AROUND_NAME = _any_of(_STAFF, _BOSSES, _NAME_PARTS) + "{0,3}"
_NAME = re.compile(
    f"{_AROUND_NAME}{_any_of(_NAME_WORDS)}{_AROUND_NAME}|(?:sur|fore|nick|vor|nach)name|prenom|"
    "apellidos?|sobrenome|cognome|voornaam|achternaam|姓名"
)
_SOMEONE = re.compile(f"(?:line|direct|hiring)?{_any_of(_STAFF, _BOSSES)}")
_SOMEONE_ELSE = Vocabulary(
    f"{_BOSSES} leader lead partner hrbp approver coach",
    "reportsto",
    unless="rating performance satisf relation feedback assess title role depart office location",
)
_FULL_NAME = re.compile(r"[^\W\d][^\d\s,]*(?:[ ,]+[^\d\s,]+){1,3}(?: ?[(\[].+[)\]])?")
_CODE = Vocabulary("id ids guid uuid code codigo")
_LABEL = Vocabulary(_NAME_WORDS, unless="nombre")  # a name in Spanish, but a count in French
_CONTACT = Vocabulary(
    "zip plz cep ssn nino cpf iban tel",
    "email phone address adresse direccion endereco postcode postal zipcode passport "
    "socialsecurity",
    unless="emails sent calls allowance",
)
_BOSS = Vocabulary(_BOSSES)
_ZERO_PADDED = r"^0\d+$"
_FEWEST_TO_TELL = 30


def find_id(columns: Iterable[Column]) -> str | None:
    """The header of the column most likely to hold employee ids."""
    named, unique = [], []
    for column in columns:
        if _EMPLOYEE_ID.fullmatch(header_key(column.header)) and len(column.values) > 2:
            named.append(column)
        elif _is_row_id(column) and not _CONTACT.found_in(column.header):
            unique.append(column)
    # Beside an employee id, a plain `id` is likely to be the row's.
    named.sort(key=lambda column: (header_key(column.header) == "id", -column.filled.sum()))
    return next((column.header for column in named + unique), None)


def people_of(ids: Column | None, rows: int) -> Codes:
    """(rows,) a code for each person. A row without an id is a person of its own."""
    codes = np.full(rows, -1) if ids is None else ids.value_codes
    return np.where(codes < 0, codes.max(initial=0) + np.cumsum(codes < 0), codes)


def identifies(column: Column) -> str | None:
    """Why the column would single people out, if it would."""
    letters = header_key(column.header)
    if _NAME.fullmatch(letters) and column.share(str.isdigit) < 0.5:
        return "Names of people."
    names_someone = _SOMEONE.fullmatch(letters) or _SOMEONE_ELSE.found_in(column.header)
    if names_someone and column.share(_FULL_NAME.fullmatch) > 0.8:
        return "Names of people."
    if _CONTACT.found_in(column.header) or column.share(lambda text: "@" in text) > 0.8:
        return "Contact details."
    if _EMPLOYEE_ID.fullmatch(letters) or _BOSS_ID.fullmatch(letters):
        return "Ids of people."
    if _is_row_id(column):
        return "An id: nearly every row has its own."
    return "Row numbers or ids." if _counts_rows(column) else None


def holds_codes(column: Column) -> bool:
    """Whether the column's numbers are labels, such as DeptID or 007, and not amounts."""
    named = _CODE.found_in(column.header) or _LABEL.found_in(column.header)
    return named or column.texts.str.contains(_ZERO_PADDED).any()


def is_about_a_manager(column: Column) -> bool:
    return _BOSS.found_in(column.header)


def _is_row_id(column: Column) -> bool:
    if len(column.values) <= max(0.8 * column.filled.sum(), _FEWEST_TO_TELL):
        return False
    return _CODE.found_in(column.header) or column.texts.str.contains(_ZERO_PADDED).any()


def _counts_rows(column: Column) -> bool:
    """Whole numbers that never repeat, packed too closely for that to be chance."""
    count = len(column.values)
    if count < _FEWEST_TO_TELL or count < column.filled.sum():
        return False
    numbers = column.values.cast(pl.Int64, strict=False)
    return not numbers.has_nulls() and bool(np.ptp(numbers.to_numpy()) < count**2 / 20)
