"""Offline training: a table goes in and a verified bundle comes out."""
