"""C's types as nvcc has them on 64-bit Linux, with the integer promotions and the usual arithmetic conversions."""

from dataclasses import dataclass, field
from math import prod
from typing import Literal


@dataclass(frozen=True, slots=True)
class Scalar:
    name: str = field(compare=False)
    kind: Literal["bool", "int", "uint", "float"]
    size: int

    def __str__(self) -> str:
        return self.name

    @property
    def numpy(self) -> str:
        return "np.bool_" if self.kind == "bool" else f"np.{self.kind}{8 * self.size}"

    @property
    def is_float(self) -> bool:
        return self.kind == "float"

    @property
    def limits(self) -> tuple[int, int]:
        count = 2 if self.kind == "bool" else 1 << 8 * self.size
        return (-count // 2, count // 2 - 1) if self.kind == "int" else (0, count - 1)

    def holds(self, bounds: tuple[int, int]) -> bool:
        low, high = self.limits
        return low <= bounds[0] and bounds[1] <= high

    def wrapped(self, number: int) -> int:
        low, high = self.limits
        return (number - low) % (high - low + 1) + low


@dataclass(frozen=True, slots=True)
class Array:
    element: Scalar
    shape: tuple[int, ...]  # An extent that the source leaves out is 0.
    spelled: tuple[str, ...] = field(default=(), compare=False)
    home: Literal["shared", "private", "table"] = "shared"  # A table is constants in nested tuples.

    def __str__(self) -> str:
        return f"{self.element}{''.join(f'[{extent or str()}]' for extent in self.shape)}"

    @property
    def size(self) -> int:
        return prod(self.shape) * self.element.size


@dataclass(frozen=True, slots=True)
class Pointer:
    element: Scalar
    row: tuple[int, ...] = ()  # The shape of what it points to, as in `float tile[][16]`.
    stored: Scalar | None = None  # The memory's own type, if a cast has made the pointer's differ.

    size = 8

    def __str__(self) -> str:
        return f"{Array(self.element, self.row)}*" + (f" to {self.stored}" if self.stored else "")


@dataclass(frozen=True, slots=True)
class Group:
    """A cooperative group. Only a tile has a width."""

    name: Literal["thread_block", "thread_block_tile", "thread_group"]
    width: int = 0
    parent_width: int | None = field(default=None, compare=False)  # 0 for the block, and None for a parameter.

    def __str__(self) -> str:
        return f"{self.name}<{self.width}>" if self.width else self.name


@dataclass(frozen=True, slots=True)
class Opaque:
    """A type that has no values to compute with."""

    name: str

    def __str__(self) -> str:
        return self.name


Type = Scalar | Array | Pointer | Group | Opaque

BOOL = Scalar("bool", "bool", 1)
CHAR, UCHAR = Scalar("char", "int", 1), Scalar("unsigned char", "uint", 1)
SHORT, USHORT = Scalar("short", "int", 2), Scalar("unsigned short", "uint", 2)
INT, UINT = Scalar("int", "int", 4), Scalar("unsigned", "uint", 4)
LONG, ULONG = Scalar("long long", "int", 8), Scalar("unsigned long long", "uint", 8)
FLOAT, DOUBLE = Scalar("float", "float", 4), Scalar("double", "float", 8)
VOID, AUTO, NULL, SCRATCH = Opaque("void"), Opaque("auto"), Opaque("nullptr"), Opaque("block_tile_memory")
DIM3 = Opaque("dim3")
BLOCK, ANY_GROUP = Group("thread_block"), Group("thread_group")
WARP_SIZE = 32

TYPE_WORDS = {"bool", "char", "short", "int", "long", "signed", "unsigned", "float", "double"}
NAMED: dict[str, Type] = {
    **{f"{each.kind}{8 * each.size}_t": each for each in (CHAR, UCHAR, SHORT, USHORT, INT, UINT, LONG, ULONG)},
    **{each.name: each for each in (BOOL, FLOAT, DOUBLE, VOID, AUTO, BLOCK, ANY_GROUP, SCRATCH)},
    **dict.fromkeys(("size_t", "uintptr_t", "ulong"), ULONG),
    **dict.fromkeys(("ssize_t", "intptr_t", "ptrdiff_t"), LONG),
    **dict.fromkeys(("dim3", "uint3"), DIM3),
    "uint": UINT,
    "ushort": USHORT,
}


def integer_named(words: list[str]) -> Scalar | None:
    """From keywords such as `unsigned long`."""
    if not set(words) <= TYPE_WORDS - {"bool", "float", "double"}:
        return None
    sized = {"char": (CHAR, UCHAR), "short": (SHORT, USHORT), "long": (LONG, ULONG)}
    return next((sized[word] for word in words if word in sized), (INT, UINT))["unsigned" in words]


def promoted(scalar: Scalar) -> Scalar:
    return INT if scalar.size < INT.size else scalar


def common(left: Scalar, right: Scalar) -> Scalar:
    return max(promoted(left), promoted(right), key=lambda each: (each.is_float, each.size, each.kind == "uint"))
