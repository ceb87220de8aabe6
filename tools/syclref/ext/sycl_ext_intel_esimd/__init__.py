"""Explicit SIMD. It lowers to portable scalar code, not to Intel's vector instructions."""

from syclref.ext.sycl_ext_intel_esimd import functions, memory, restrictions, slm, vectors

__all__ = ["functions", "memory", "restrictions", "slm", "vectors"]
