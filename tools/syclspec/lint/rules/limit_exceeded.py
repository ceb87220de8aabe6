"""A document that is nested too deeply or expands too far."""
