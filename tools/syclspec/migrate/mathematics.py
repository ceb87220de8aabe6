"""CUDA's math functions and its intrinsics on numbers, as SYCL's built-ins."""

import math
from functools import partial, reduce

from tree_sitter import Node

from syclspec.migrate import arithmetic, literals, memory
from syclspec.migrate.c_types import BOOL, DOUBLE, FLOAT, INT, LONG, UINT, ULONG, Pointer, Scalar, common, promoted
from syclspec.migrate.casts import dereferenced
from syclspec.migrate.context import Context
from syclspec.migrate.conversions import assigned
from syclspec.migrate.declarators import described
from syclspec.migrate.library import Call, Translator
from syclspec.migrate.syntax import addressed, bare, descendants, split_name, unsupported
from syclspec.migrate.values import Value, bit_cast, call, cast, constant, converted, integer, strong

_REAL = {
    1: "acos acosh asin asinh atan atanh cbrt ceil cos cosh cospi erf erfc exp exp10 exp2 expm1 fabs floor lgamma log "
    "log10 log1p log2 logb rint round rsqrt sin sinh sinpi sqrt tan tanh tgamma trunc",
    2: "atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder",
    3: "fma",
}
_FAST = {1: "cos exp exp10 log log10 log2 sin tan tanh", 2: "pow"}
_SECOND_PARAMETERS: dict[str, Scalar | Pointer | None] = {"ldexp": INT, "frexp": Pointer(INT), "modf": None}
_ROUNDINGS = {"rn": "rint", "rz": "trunc", "ru": "ceil", "rd": "floor"}
_INTEGERS = {"int": INT, "uint": UINT, "ll": LONG, "ull": ULONG}
_REALS = {"float": FLOAT, "double": DOUBLE}


def _built_in(name: str, values: list[Value], scalar: Scalar, result: Scalar | None = None) -> Value:
    """One operand with a NumPy type settles that of the others."""
    values = [converted(each, scalar) for each in values]
    if all(each.weak for each in values):
        values[0] = strong(values[0])
    return Value(call(name, *values), result or scalar)


def _overloaded(values: list[Value]) -> Scalar:
    """As in <cmath>, an integer counts as a double."""
    return FLOAT if all(each.type == FLOAT for each in values) else DOUBLE


def _real(name: str, count: int, scalar: Scalar | None, use: Call, result: Scalar | None = None) -> Value:
    values = use.numbers(count)
    return _built_in(f"sycl.{name}", values, scalar or _overloaded(values), result)


def _extreme(name: str, scalar: Scalar | None, use: Call) -> Value:
    values = use.numbers(2)
    scalar = scalar or reduce(common, (each.scalar for each in values))
    if scalar.is_float:
        return _built_in(f"sycl.f{name}", values, scalar)
    first, second = (converted(each, scalar) for each in values)
    choose = min if name == "min" else max
    known = choose(first.bounds[0], second.bounds[0]), choose(first.bounds[1], second.bounds[1])
    number = None if first.number is None or second.number is None else choose(first.number, second.number)
    return Value(
        call(f"sycl.{name}", first, second), scalar, weak=first.weak and second.weak, number=number, known=known
    )


def _absolute(scalar: Scalar | None, use: Call) -> Value:
    (value,) = use.numbers(1)
    scalar = scalar or promoted(value.scalar)
    return _built_in("sycl.fabs" if scalar.is_float else "sycl.abs", [value], scalar)


def _exact(name: str, count: int, scalar: Scalar, use: Call) -> Value:
    return _built_in(name, use.numbers(count), scalar)


def _bit_count(name: str, scalar: Scalar, use: Call) -> Value:
    result = _built_in(name, use.numbers(1), scalar, INT if name == "cuda_ffs" else scalar)
    code = converted(result, INT).code
    return Value(code, INT, known=(0, 8 * scalar.size))


def _product_of_24_bits(scalar: Scalar, use: Call) -> Value:
    spare = integer(8)
    first, second = (
        arithmetic.binary(">>", arithmetic.binary("<<", cast(each, scalar), spare), spare) for each in use.numbers(2)
    )
    return converted(arithmetic.binary("*", cast(first, UINT), second), scalar)


def _operator(symbol: str, scalar: Scalar, use: Call) -> Value:
    return arithmetic.binary(symbol, *(converted(each, scalar) for each in use.numbers(2)))


def _reciprocal(scalar: Scalar, use: Call) -> Value:
    return arithmetic.binary("/", constant(1, scalar), converted(use.numbers(1)[0], scalar))


def _reinterpreted(source: Scalar, target: Scalar, use: Call) -> Value:
    return bit_cast(converted(use.numbers(1)[0], source), target)


def _half_of_double(shift: int, use: Call) -> Value:
    return cast(arithmetic.binary(">>", _reinterpreted(DOUBLE, LONG, use), integer(shift)), INT)


def _double_of_halves(use: Call) -> Value:
    high, low = (cast(converted(each, UINT), ULONG) for each in use.numbers(2))
    return bit_cast(arithmetic.binary("|", arithmetic.binary("<<", high, integer(32)), low), DOUBLE)


def _converted(source: Scalar, target: Scalar, use: Call) -> Value:
    return cast(converted(use.numbers(1)[0], source), target)


def _rounded(rounding: str, source: Scalar | None, target: Scalar, use: Call) -> Value:
    return Value(call("cuda_to_integer", target.numpy, _real(rounding, 1, source, use)), target)


def _with_second(name: str, scalar: Scalar | None, second: Scalar | Pointer | None, use: Call) -> Value:
    """The second parameter is an exponent, or points to where another result goes."""
    use.expect(2)
    value, node = use.number(0), use.arguments[1]
    scalar = scalar or _overloaded([value])
    other = assigned(use.cx.value(node), second or Pointer(scalar), node)
    code = call(f"sycl.{name}", cast(value, scalar), other)
    return use.effect(code, scalar) if memory.is_memory(other) else Value(code, scalar)


def _sincos(scalar: Scalar | None, use: Call) -> Value:
    use.expect(3)
    angle = use.number(0)
    scalar = scalar or _overloaded([angle])
    sine, cosine = (assigned(use.cx.value(node), Pointer(scalar), node) for node in use.arguments[1:])
    use.cx.emit(f"{memory.element(sine, integer(0)).code} = {call('sycl.sincos', cast(angle, scalar), cosine)}")
    return use.effect("")


def _load(use: Call) -> Value:
    use.expect(1)
    node = bare(use.arguments[0])
    if operand := addressed(node):
        return use.cx.value(operand)
    return dereferenced(use.cx, use.cx.value(node), node)


def numeric_limit(cx: Context, callee: Node) -> Value:
    scalar = described(cx, next((each for each in descendants(callee) if each.type == "type_descriptor"), callee))
    limits: dict[str, float] = {}
    if isinstance(scalar, Scalar) and scalar.is_float:
        prefix = "FLT" if scalar == FLOAT else "DBL"
        limits = {each: literals.STANDARD[f"{prefix}_{each.upper()}"][0] for each in ("min", "max", "epsilon")}
        limits |= {"lowest": -limits["max"], "infinity": math.inf, "quiet_NaN": math.nan}
    elif isinstance(scalar, Scalar):
        limits = {"min": scalar.limits[0], "lowest": scalar.limits[0], "max": scalar.limits[1]}
    if not isinstance(scalar, Scalar) or (name := split_name(callee)[1]) not in limits:
        raise unsupported(callee)
    return constant(limits[name], scalar)


def _standard_functions() -> dict[str, Translator]:
    """Those of <cmath>."""
    table: dict[str, Translator] = {}
    for suffix, scalar in ("", None), ("f", FLOAT):
        for count, names in _REAL.items():
            table |= {name + suffix: partial(_real, name, count, scalar) for name in names.split()}
        for name, second in _SECOND_PARAMETERS.items():
            table[name + suffix] = partial(_with_second, name, scalar, second)
        for name in "rint", "round":
            table |= dict.fromkeys((f"l{name}{suffix}", f"ll{name}{suffix}"), partial(_rounded, name, scalar, LONG))
        table[f"nearbyint{suffix}"] = table[f"rint{suffix}"]
        table[f"scalbn{suffix}"] = table[f"ldexp{suffix}"]
        table[f"sincos{suffix}"] = partial(_sincos, scalar)
    for count, names in _FAST.items():
        table |= {f"__{name}f": partial(_real, name, count, FLOAT) for name in names.split()}
    for name in "isnan", "isinf", "isfinite", "signbit":
        table[name] = partial(_real, name, 1, None, result=BOOL)
    return table


def _intrinsics() -> dict[str, Translator]:
    """CUDA's own."""
    table: dict[str, Translator] = {}
    for prefix, scalar in ("", None), ("u", UINT), ("ll", LONG), ("ull", ULONG):
        table |= {prefix + name: partial(_extreme, name, scalar) for name in ("min", "max")}
    for prefix, scalar in ("f", FLOAT), ("d", DOUBLE):
        for name, symbol in {"add": "+", "sub": "-", "mul": "*", "div": "/"}.items():
            table[f"__{prefix}{name}_rn"] = partial(_operator, symbol, scalar)
        table[f"__{prefix}sqrt_rn"] = partial(_real, "sqrt", 1, scalar)
        table[f"__{prefix}rcp_rn"] = partial(_reciprocal, scalar)
    for suffix, scalar in ("", UINT), ("ll", ULONG):
        for name, target in {"popc": "sycl.popcount", "clz": "sycl.clz", "ffs": "cuda_ffs"}.items():
            table[f"__{name}{suffix}"] = partial(_bit_count, target, scalar)
        table[f"__brev{suffix}"] = partial(_exact, "cuda_brev", 1, scalar)
    for name, scalar in {"mulhi": INT, "umulhi": UINT, "mul64hi": LONG, "umul64hi": ULONG}.items():
        table[f"__{name}"] = partial(_exact, "sycl.mul_hi", 2, scalar)
    for real_name, name, scalar in ("float", "int", INT), ("float", "uint", UINT), ("double", "longlong", LONG):
        table[f"__{real_name}_as_{name}"] = partial(_reinterpreted, _REALS[real_name], scalar)
        table[f"__{name}_as_{real_name}"] = partial(_reinterpreted, scalar, _REALS[real_name])
    for real_name, real_type in _REALS.items():
        for name, scalar in _INTEGERS.items():
            table[f"__{name}2{real_name}_rn"] = partial(_converted, scalar, real_type)
            for mode, rounding in _ROUNDINGS.items():
                table[f"__{real_name}2{name}_{mode}"] = partial(_rounded, rounding, real_type, scalar)
    return table


FUNCTIONS: dict[str, Translator] = {
    **_standard_functions(),
    **_intrinsics(),
    "abs": partial(_absolute, None),
    **dict.fromkeys(("labs", "llabs"), partial(_absolute, LONG)),
    **dict.fromkeys(("fdividef", "__fdividef"), partial(_operator, "/", FLOAT)),
    "__saturatef": partial(_exact, "cuda_saturate", 1, FLOAT),
    "__frsqrt_rn": partial(_real, "rsqrt", 1, FLOAT),
    "__fmaf_rn": partial(_real, "fma", 3, FLOAT),
    "__fma_rn": partial(_real, "fma", 3, DOUBLE),
    "__sincosf": partial(_sincos, FLOAT),
    "__double2float_rn": partial(_converted, DOUBLE, FLOAT),
    "__double2hiint": partial(_half_of_double, 32),
    "__double2loint": partial(_half_of_double, 0),
    "__hiloint2double": _double_of_halves,
    "__mul24": partial(_product_of_24_bits, INT),
    "__umul24": partial(_product_of_24_bits, UINT),
    "__ldg": _load,
}
