"""CUDA's index variables, as queries of a three-dimensional `nd_item`."""

from dataclasses import replace

from tree_sitter import Node

from syclspec.migrate.arithmetic import infix
from syclspec.migrate.c_types import DIM3, UINT
from syclspec.migrate.context import Context
from syclspec.migrate.syntax import bare, field, quoted, split_name, text, unsupported
from syclspec.migrate.values import Binding, Bounds, Value

# The launcher enforces both.
MOST_IN_BLOCK, MOST_IN_DIMENSION = 1024, 2**31 - 1024

INDEX_VARIABLES: dict[str, tuple[str, Bounds]] = {
    "threadIdx": ("get_local_id", (0, MOST_IN_BLOCK - 1)),
    "blockDim": ("get_local_range", (1, MOST_IN_BLOCK)),
    "blockIdx": ("get_group", (0, MOST_IN_DIMENSION - 1)),
    "gridDim": ("get_group_range", (1, MOST_IN_DIMENSION)),
}
_BLOCK_METHODS = {
    "thread_index": "threadIdx",
    "group_index": "blockIdx",
    "group_dim": "blockDim",
    "dim_threads": "blockDim",
}
_DIMENSIONS = {"x": 2, "y": 1, "z": 0}


def _query(cx: Context, method: str, bounds: Bounds, axis: str) -> Value:
    return Value(cx.item(f"{method}({_DIMENSIONS[axis]})"), UINT, weak=True, known=bounds)


def _recognised(cx: Context, node: Node) -> tuple[str, str] | None:
    """The variable and the axis of `threadIdx.x`, or of `block.thread_index().x`."""
    node = bare(node)
    if node.type != "field_expression" or not cx.in_function:
        return None
    name, axis = _variable(cx, bare(field(node, "argument"))), text(field(node, "field"))
    return (name, axis) if name and axis in _DIMENSIONS else None


def _variable(cx: Context, node: Node) -> str | None:
    name = text(node)
    if node.type == "call_expression" and (method := field(node, "function")).type == "field_expression":
        return _BLOCK_METHODS.get(split_name(field(method, "field"))[1])
    if name not in cx.symbols:
        return name if name in INDEX_VARIABLES else None
    symbol = cx.symbols[name]
    return symbol.code if isinstance(symbol, Value) and symbol.type == DIM3 else None


def copied(cx: Context, initializer: Node | None) -> Value | None:
    """`dim3 t = threadIdx` gives another name for the same thing."""
    name = _variable(cx, bare(initializer)) if initializer else None
    return Value(name, DIM3) if name else None


def index_variable(cx: Context, node: Node) -> Value:
    found = _recognised(cx, node)
    if found is None:
        cx.value(field(node, "argument"))
        raise unsupported(node, f"the member {quoted(node)}")
    return _query(cx, *INDEX_VARIABLES[found[0]], found[1])


def _product(cx: Context, node: Node) -> set[tuple[str, str] | None]:
    node = bare(node)
    if node.type != "binary_expression" or node.children[1].type != "*":
        return set()
    return {_recognised(cx, each) for each in node.named_children}


def global_index(cx: Context, node: Node) -> Value | None:
    """SYCL has one query for `blockIdx.x * blockDim.x + threadIdx.x`, and one for `gridDim.x * blockDim.x`."""
    left, right = node.named_children
    if factors := _product(cx, node):
        for axis in _DIMENSIONS:
            if factors == {("gridDim", axis), ("blockDim", axis)}:
                return _query(cx, "get_global_range", (1, MOST_IN_DIMENSION), axis)
            if factors == {("blockIdx", axis), ("blockDim", axis)}:
                product = infix(
                    index_variable(cx, left), "*", index_variable(cx, right), Value("", UINT, Binding.PRODUCT)
                )
                return replace(product, weak=True, known=(0, MOST_IN_DIMENSION - 1))
    elif node.children[1].type == "+":
        for scaled, term in (left, right), (right, left):
            name, axis = _recognised(cx, term) or ("", "")
            if name == "threadIdx" and _product(cx, scaled) == {("blockIdx", axis), ("blockDim", axis)}:
                return _query(cx, "get_global_id", (0, MOST_IN_DIMENSION - 1), axis)
    return None
