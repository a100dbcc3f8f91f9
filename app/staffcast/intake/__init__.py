"""Records, frames and files to a roster: the people on one day."""
