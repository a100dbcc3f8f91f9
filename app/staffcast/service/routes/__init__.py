"""Thin routes: who may call, what comes in, and which part of the service does the work."""
