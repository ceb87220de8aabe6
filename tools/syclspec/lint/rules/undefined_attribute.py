"""An attribute or a substitution that is used and not defined."""
