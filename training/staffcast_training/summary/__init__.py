"""What a bundle remembers of its training data, without keeping anyone."""
