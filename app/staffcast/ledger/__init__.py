"""The decision log and the API keys."""
