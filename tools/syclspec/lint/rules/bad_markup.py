"""Markup that does not mean what it seems to, or means nothing."""
