"""The data check for history tables: how each is dated, and what is worth deriving from it."""
