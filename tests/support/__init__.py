"""Real parts for tests: a running server, and small bundles whose answers are known."""
