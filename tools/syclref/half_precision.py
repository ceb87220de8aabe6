"""`sycl::half_precision`, which has the same functions as `sycl::native`."""

from syclref.native import *  # noqa: F403
