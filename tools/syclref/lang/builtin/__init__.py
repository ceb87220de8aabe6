"""SYCL's built-in functions, for scalars, vec and marray, on the host and in kernels."""
