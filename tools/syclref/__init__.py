"""A reference SYCL runtime."""
