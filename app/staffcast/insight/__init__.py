"""Explanations, what-if, forecasts, drift and bias tables."""
