"""Whether today's people still look like those that a model learned from."""
