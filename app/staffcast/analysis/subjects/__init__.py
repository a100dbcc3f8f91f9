"""The people whom an audit or a comparison covers, and their outcomes."""
