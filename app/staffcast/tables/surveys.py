"""The extra header rows that survey tools write: question wordings, import ids, and items."""

import re
from collections.abc import Sequence

from staffcast.values.words import header_key

Row = Sequence[str | None]

_IMPORT_ID = re.compile(r"""\{\s*["']ImportId["']""")
_NOT_AN_ITEM = {"response", "openendedresponse"}
_RESPONDENT = "respondentid"
_FEWEST_QUESTIONS = 3
_QUESTION_WORDS = 3
_ROWS_COMPARED = 20


def is_survey_monkey(header: Row, below: Row) -> bool:
    """Its header has the questions, and the row below has each item, or just "Response"."""
    keys = [header_key(cell or "") for cell in below]
    if not header or not any(keys):
        return False
    if header_key(header[0] or "") == _RESPONDENT:
        return not keys[0]
    responses = sum(key in _NOT_AN_ITEM for key in keys)
    return responses > 1 and (not keys[0] or responses == sum(map(bool, keys)))


def with_items(header: Row, items: Row) -> Row:
    """A matrix question's columns are named after its items."""
    names = list(header)
    for at, item in enumerate(items[: len(names)]):
        if item and header_key(item) not in {"", *_NOT_AN_ITEM}:
            names[at] = item
    return names


def qualtrics_rows(header: Row, rows: Sequence[Row]) -> int:
    """How many of the rows under the header belong to it."""
    for count, row in enumerate(rows[:2], 1):
        if any(_IMPORT_ID.match(cell or "") for cell in row):
            return count
    return int(bool(rows) and _words_the_questions(header, rows[0], rows[1:_ROWS_COMPARED]))


def _words_the_questions(header: Row, row: Row, answers: Sequence[Row]) -> bool:
    """Whether it repeats the names (StartDate, Start Date), or has sentences above numbers."""
    repeats, questions = 0, set()
    for at, (name, cell) in enumerate(zip(header, row, strict=False)):
        if not cell or not any(map(str.isalpha, cell)):
            continue
        repeats += header_key(cell) == header_key(name or "")
        below = "".join(answer[at] or "" for answer in answers if at < len(answer))
        if len(cell.split()) >= _QUESTION_WORDS and below.isdigit():
            questions.add(cell)
    return max(repeats, len(questions)) >= _FEWEST_QUESTIONS
