"""`sycl::native`. These may be less accurate than the ordinary functions, and here they are the same."""

import operator

from syclref.lang.builtin.lifting import Builtin
from syclref.lang.builtin.reals import cos, exp, exp2, exp10, log, log2, log10, powr, rsqrt, sin, sqrt, tan

__all__ = [
    "cos", "divide", "exp", "exp2", "exp10", "log", "log2", "log10", "powr", "recip", "rsqrt", "sin", "sqrt", "tan",
]  # fmt: skip

divide = Builtin("divide", operator.truediv, "f")
recip = Builtin("recip", lambda x: 1 / x, "f")
