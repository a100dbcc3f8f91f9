"""Running a bundle on records, data frames and files."""
