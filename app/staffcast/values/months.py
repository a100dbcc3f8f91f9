"""Month names in English, French, German, Spanish, Portuguese, Italian and Dutch."""

from staffcast.values.words import UnreadableError, without_accents

_NAMES = (
    "january janvier januar janner enero janeiro gennaio januari",
    "february fevrier februar febrero fevereiro febbraio februari",
    "march mars marz maerz mrz marzo marco maart mrt",
    "april avril abril aprile",
    "may mai mayo maio maggio mei",
    "june juin juni junio junho giugno",
    "july juillet juli julio julho luglio",
    "august aout agosto augustus",
    "september septembre septiembre setembro settembre",
    "october octobre oktober octubre outubro ottobre",
    "november novembre noviembre novembro",
    "december decembre dezember diciembre dezembro dicembre",
)


def month_number(word: str) -> int:
    """The month that a lower-case name, or its first three letters or more, can only mean."""
    start = without_accents(word)
    months = [month for month, names in enumerate(_NAMES, 1) if f" {start}" in f" {names}"]
    if len(months) != 1:
        raise UnreadableError("expected a date, such as 2024-03-31")
    return months[0]
