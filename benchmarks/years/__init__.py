"""Attrition on later years: real payrolls, simulated shocks and a table of latest values."""
