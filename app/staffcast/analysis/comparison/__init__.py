"""Two versions of a model on the same people and the same outcomes."""
