"""Bodies for functions of NumPy and `math`, so that they mean in a kernel what they mean in CPython."""

from syclref.lang.overloads import of_math, of_numpy

__all__ = ["of_math", "of_numpy"]
