"""The data check: a table as it was exported goes in, and encoded examples come out."""
