"""What each column of a training table holds."""
