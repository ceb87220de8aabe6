"""The host side of SYCL."""
