"""Predicted against actual, for each run and each model version."""
