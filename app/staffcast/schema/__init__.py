"""What a record holds, what its values mean, and the one encoder."""
