"""Why one person scores as they do."""
