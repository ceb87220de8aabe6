"""`sycl::half_precision`, which has the same functions as `sycl::native`."""

from syclref.lang.builtin.native import *  # noqa: F403
