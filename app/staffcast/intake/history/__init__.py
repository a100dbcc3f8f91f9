"""Inputs derived from dated tables, by the same code in training and in scoring."""
