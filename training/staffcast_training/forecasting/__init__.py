"""What a dated table says of the years to come: the level, its shocks, and the timing of exits."""
