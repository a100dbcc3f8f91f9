"""Counts in plain words."""


def count_of(count: float, noun: str, plural: str | None = None) -> str:
    """`1 month`, `1,200 months` or, given the plural, `3 people`."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
