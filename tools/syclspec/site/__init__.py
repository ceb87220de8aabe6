"""The Sphinx extension that turns specifications and their results into a site."""
