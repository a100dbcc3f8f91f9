"""Feature selection by grasshopper optimisation on a Kuwahara-filtered table."""
