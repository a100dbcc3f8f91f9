"""Counts and text, as they are shown to people."""


def count_of(count: float, noun: str, plural: str | None = None) -> str:
    """`1 month`, `1,200 months` or, given the plural, `3 people`."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def printable(text: str) -> str:
    """A header or a cell may hold line breaks, or codes that a terminal would obey."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
