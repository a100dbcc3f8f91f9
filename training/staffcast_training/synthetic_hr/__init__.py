"""A seeded, synthetic HR system: a roster and its dated tables, with known true risks."""
