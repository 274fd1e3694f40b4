"""Every elementwise op, on the special values of every type, against XLA:CPU.

XLA flushes subnormals and xhlo keeps them, so the inputs have none and tiny results may differ.
"""

import ml_dtypes
import numpy as np
import pytest
import xla
from programs import FAST_ENGINES, function, type_of
from special_values import all_pairs, dtype_named, special_values

import xhlo

INTEGERS = ["int4", "uint4", "int8", "uint8", "int32", "int64", "uint64"]
FLOATS = ["float8_e4m3fn", "float8_e5m2", "bfloat16", "float16", "float32", "float64"]
DIRECTIONS = [f"compare {x}," for x in ("EQ", "NE", "LT", "LE", "GT", "GE")]

ON_BITS = "add multiply maximum minimum and or xor"
ON_INTEGERS = "subtract divide remainder shift_left shift_right_arithmetic shift_right_logical"
EXACT_UNARY = "abs negate sign ceil floor round_nearest_afz round_nearest_even sqrt"
EXACT_BINARY = "add subtract multiply divide maximum minimum"
ROUNDED = (
    "exponential exponential_minus_one log log_plus_one logistic rsqrt sine cosine tan tanh "
    "chlo.acos chlo.acosh chlo.asin chlo.asinh chlo.atan chlo.atanh chlo.cosh chlo.sinh chlo.tan "
    "chlo.square"
)
SPECIAL = "chlo.bessel_i1e chlo.digamma chlo.erf chlo.erf_inv chlo.erfc chlo.lgamma"

# Where XLA:CPU strays from the mathematical value or from the specification. The unit tests have
# the right values.
XLA_IS_OFF = {
    "popcnt": lambda x: x.dtype.name == "int4",
    "chlo.mulhi": lambda x, _: x.dtype.name.endswith("int4"),
    "chlo.cosh": lambda x: np.abs(x) > 8,
    "chlo.sinh": lambda x: (np.abs(x) > 8) | (np.iscomplexobj(x) & (np.abs(x) < 0.01)),
    "sine": lambda x: np.iscomplexobj(x) & (np.abs(x) < 0.01),
    "chlo.lgamma": lambda x: x == 1,
    "maximum": lambda x, y: np.iscomplexobj(x) & (x.real == y.real),
    "minimum": lambda x, y: np.iscomplexobj(x) & (x.real == y.real),
}


def spelled(op, operands, result):
    types = ", ".join(map(type_of, operands))
    names = ", ".join(["%a", "%b", "%c"][: len(operands)])
    if op.startswith("chlo."):
        return f"{op} {names} : {types} -> {type_of(result)}"
    op, _, options = op.partition(";")
    return f"stablehlo.{op} {names}{options} : ({types}) -> {type_of(result)}"


def program(lines, arguments, results):
    """The lines define %v0, %v1, ..."""
    return (
        function("\n".join(lines), arguments, results).replace("%r#", "%v").replace("%r ", "%v0 ")
    )


def compare(arguments, cases, ulps=0, where=True):
    """`cases` has an op, how many of the arguments it takes, and an array like its result."""
    lines = [f"%v{i} = {spelled(op, arguments[:n], like)}" for i, (op, n, like) in enumerate(cases)]
    text = program(lines, arguments, [like for _, _, like in cases])
    module, expected, wrong = xhlo.parse(text), xla.run(text, *arguments), []
    for engine in FAST_ENGINES:
        results = xhlo.compile(module, engine=engine).run(*arguments)
        for (op, n, like), actual, wanted in zip(cases, results, expected, strict=True):
            assert actual.dtype == wanted.dtype
            is_off = op in XLA_IS_OFF and XLA_IS_OFF[op](*arguments[:n])
            faults = differs(actual, wanted, ulps) & where & np.logical_not(is_off)
            for at in map(tuple, np.argwhere(faults)[:2]):
                operands = ", ".join(str(x[at]) for x in arguments[:n] if x.shape == like.shape)
                got = f"{actual[at]} : {actual.dtype}"
                wrong.append(f"{engine}: {op}({operands}) is {got}, not {wanted[at]}")
    assert not wrong, "\n".join(wrong)


def differs(actual, expected, ulps):
    if "int" in actual.dtype.name or actual.dtype == np.bool_:
        return actual != expected
    info = ml_dtypes.finfo(actual.dtype)
    actual, expected = actual.astype(np.complex128), expected.astype(np.complex128)
    rtol, atol = ulps * float(info.eps), float(info.smallest_normal)
    other_zero = (expected == 0) & (np.signbit(actual.real) != np.signbit(expected.real))
    return ~np.isclose(actual, expected, rtol, atol, equal_nan=True) | (other_zero & (ulps == 0))


def each(ops, count, like):
    return [(op, count, like) for op in (ops.split() if isinstance(ops, str) else ops)]


@pytest.mark.parametrize("name", ["bool", *INTEGERS])
def test_integers(name):
    a, b = all_pairs(special_values(name))
    cases = each(ON_BITS, 2, a) + each("not", 1, a) + each(DIRECTIONS, 2, a == b)
    if name != "bool":
        cases += each(ON_INTEGERS, 2, a) + each("negate popcnt count_leading_zeros", 1, a)
        cases += each("chlo.mulhi", 2, a) + each("clamp", 3, a)
    if name.startswith("int"):
        cases += each("abs sign", 1, a)
    compare([a, b, a[::-1, ::-1].copy()], cases)


@pytest.mark.parametrize("name", ["int8", "uint8", "int32", "int64"])
def test_integer_powers(name):
    """XLA reads only the low six bits of an exponent."""
    a, b = all_pairs(special_values(name))
    compare([a, b], each("power", 2, a), where=b < 64)


@pytest.mark.parametrize("name", FLOATS)
def test_exact_float_ops(name):
    a, b = all_pairs(special_values(name))
    cases = each(EXACT_UNARY, 1, a) + each(f"{EXACT_BINARY} remainder chlo.next_after", 2, a)
    cases += each([*DIRECTIONS, "compare LT,;, TOTALORDER"], 2, a == b) + each("clamp", 3, a)
    cases += each("is_finite chlo.is_inf chlo.is_neg_inf chlo.is_pos_inf", 1, a == b)
    formats = "e2m1", "e4m3", "e8m2"
    cases += each([f"reduce_precision;, format = {x}" for x in formats], 1, a)
    compare([a, b, a[::-1, ::-1].copy()], cases)
    # On NaN without a mantissa, xhlo follows StableHLO's reference interpreter.
    compare([a], each(["reduce_precision;, format = e5m0"], 1, a), where=a == a)


@pytest.mark.parametrize("name", ["bfloat16", "float32", "float64"])
def test_rounded_float_ops(name):
    a, b = all_pairs(special_values(name))
    compare([a, b], each(f"{ROUNDED} cbrt", 1, a) + each("power atan2", 2, a), ulps=4)


@pytest.mark.parametrize("name", FLOATS[-2:])
def test_special_functions(name):
    """The tolerance allows for XLA's error. `test_special_functions.py` bounds xhlo's own."""
    x = special_values(name)
    compare([x], each(SPECIAL, 1, x), ulps=100)
    a, b = all_pairs(x[(np.abs(x) <= 3) | (x != x)])
    compare([a, b], each("chlo.zeta chlo.polygamma", 2, a), ulps=100)


@pytest.mark.parametrize("name", ["complex64", "complex128"])
def test_complex(name):
    """Both sides of each branch cut are here, a little way off the axes."""
    x, y = all_pairs(np.array([-7.75, -2, -0.9, -0.3, -1e-3, 1e-3, 0.5, 0.9, 1.5, 30]))
    a = (x + 1j * y).astype(name)
    cases = each(f"{ROUNDED} negate sign sqrt chlo.conj", 1, a) + each("abs real imag", 1, a.real)
    cases += each(EXACT_BINARY, 2, a) + each(DIRECTIONS[:2], 2, a == a)
    compare([a, a.T[::-1].copy()], cases, ulps=8)
    compare([a, (a.T[::-1] / 8).copy()], each("power atan2", 2, a), ulps=200)


def test_complex_special_values():
    """Parts are compared one by one, since one may be NaN while the other is not."""
    z = np.empty(49, np.complex64)
    z.real, z.imag = (x.ravel() for x in all_pairs([np.nan, np.inf, -np.inf, 0, -0.0, 1, 1e30]))
    a, b = all_pairs(z)
    cases = {
        ("compare LT,", 2): True,
        ("compare GT,", 2): True,
        ("divide", 2): b == 0,
        ("power", 2): a == 1,
        ("sign", 1): True,
        ("chlo.square", 1): True,
        **{(f"chlo.{op}", 1): np.isnan(a) & (a.real == 0) for op in ("acos", "acosh", "asin")},
    }
    likes = [a == b if "compare" in op else a for op, _ in cases]
    spellings = (spelled(op, [a, b][:n], like) for (op, n), like in zip(cases, likes, strict=True))
    text = program([f"%v{i} = {line}" for i, line in enumerate(spellings)], [a, b], likes)
    expected = xla.run(text, a, b)
    for engine in FAST_ENGINES:
        results = xhlo.compile(xhlo.parse(text), engine=engine).run(a, b)
        for (case, where), actual, wanted in zip(cases.items(), results, expected, strict=True):
            for part in np.real, np.imag:
                x, y = part(actual[where]), part(wanted[where])
                np.testing.assert_allclose(x, y, 1e-6, err_msg=f"{case} on {engine}")


@pytest.mark.parametrize("name", ["bool", *INTEGERS, *FLOATS])
def test_convert(name):
    x = special_values(name)
    targets = ["bool", *INTEGERS, *FLOATS, "complex64", "float8_e4m3fnuz", "float8_e3m4"]
    compare([x], [("convert", 1, np.zeros(x.shape, dtype_named(target))) for target in targets])


@pytest.mark.parametrize("name", ["uint4", "int8", "float32", "int64"])
def test_bitcast_convert(name):
    width = (ml_dtypes.iinfo if "int" in name else np.finfo)(dtype_named(name)).bits
    for target in map(dtype_named, ["int4", "uint8", "uint32", "uint64"]):
        bits = ml_dtypes.iinfo(target).bits
        x = np.resize(special_values(name), (5, max(bits // width, 1)))
        shape = (5,) if bits > width else x.shape if bits == width else (5, 1, width // bits)
        compare([x], [("bitcast_convert", 1, np.zeros(shape, target))])


@pytest.mark.parametrize(
    "algorithm, state",
    [
        ("THREE_FRY", [0x0123456789ABCDEF, 2**32 - 2]),
        ("PHILOX", [0x0123456789ABCDEF, 2**64 - 2, 7]),
        ("PHILOX", [0x0123456789ABCDEF, 2**64 - 2]),
        ("DEFAULT", [5, 6]),
    ],
)
def test_random_bits(algorithm, state):
    state, lines, results = np.array(state, np.uint64), [], []
    for shape, dtype in [((), "u4"), (5, "u8"), ((3, 4, 2), "u2"), ((3, 7, 5), "u4"), (3, "u1")]:
        pair = [state, np.zeros(shape, dtype)]
        lines.append(
            f"%v{len(results)}, %v{len(results) + 1} = stablehlo.rng_bit_generator %a, "
            f"algorithm = {algorithm} : ({type_of(state)}) -> ({', '.join(map(type_of, pair))})"
        )
        results += pair
    text = program(lines, [state], results)
    module, expected = xhlo.parse(text), xla.run(text, state)
    xla.verify(xhlo.to_text(xhlo.apply(module, "stablehlo-legalize-to-hlo")))
    xla.verify(xhlo.to_text(module, generic=True))
    for engine in FAST_ENGINES:
        actual = xhlo.compile(module, engine=engine).run(state)
        for x, wanted in zip(actual, expected, strict=True):
            np.testing.assert_array_equal(x, wanted, strict=True)
