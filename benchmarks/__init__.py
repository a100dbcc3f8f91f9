"""Measurements, as ratios from one run. docs/benchmarks.md has the commands and the figures."""
