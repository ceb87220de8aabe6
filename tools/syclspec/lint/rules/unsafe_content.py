"""A link that would run code in the browser."""
