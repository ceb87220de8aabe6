"""The project's site: the specifications in spec/ and the manual in docs/."""

project = html_title = "syclspec"
extensions = ["syclspec.site"]
include_patterns = ["spec/**", "docs/**"]

html_theme = "syclspec"
html_copy_source = html_show_copyright = False
