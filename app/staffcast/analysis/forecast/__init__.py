"""How many of a workforce are expected to leave."""
