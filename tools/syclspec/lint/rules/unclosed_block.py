"""A block or a conditional that is never closed."""
