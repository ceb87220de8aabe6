"""The host side of SYCL.

A member with a leading underscore is hidden from users, whose names are SYCL's alone, but shared within this package.
"""
