"""Which columns and rows may be learned from."""
