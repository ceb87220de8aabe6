"""For extensions that add a vector type: what `vec` and `marray` are made of."""

from syclref.lang.elements import Assignable, Cells, Elements, View, apply_as_cxx, replaced
from syclref.lang.functional import operation_of
from syclref.lang.operators import COMPARISONS, as_number
from syclref.lang.templates import Vector, instantiate

__all__ = [
    "COMPARISONS",
    "Assignable",
    "Cells",
    "Elements",
    "Vector",
    "View",
    "apply_as_cxx",
    "as_number",
    "instantiate",
    "operation_of",
    "replaced",
]
