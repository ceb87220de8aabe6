"""The kernel compiler: from a Python function and what it captures to IR."""
