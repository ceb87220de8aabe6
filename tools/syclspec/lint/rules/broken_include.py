"""An include that is missing, leaves the root or includes itself."""
