"""Scoring on the record, and what is later asked of that record."""
