"""What became of each person, from an outcome column or from dates."""
