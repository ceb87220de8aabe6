"""A table whose rows do not all have the same number of cells."""
