"""The `cxx` device: C++ examples and tests, built by a real SYCL compiler."""
