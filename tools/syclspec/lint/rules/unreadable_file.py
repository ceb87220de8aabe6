"""A file that cannot be read: over 20 MB, not UTF-8, or outside the root."""
