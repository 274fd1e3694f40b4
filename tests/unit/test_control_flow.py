"""Loops, branches and custom calls on every engine."""

import numpy as np
import pytest
from programs import check, check_op, function

import xhlo
from xhlo.dialects import loop
from xhlo.runtime import lapack

V = "tensor<6xi32>"
A, B = np.int32([1, 2, 3, 4, 5, 6]), np.int32([60, 50, 40, 30, 20, 10])
HEAD = f"""
%one = mhlo.constant dense<1> : tensor<i32>
%six = mhlo.constant dense<6> : tensor<i32>
%r:3 = mhlo.while(%x = %a, %y = %b, %i = %one) : {V}, {V}, tensor<i32> cond {{
  %go = mhlo.compare LT, %i, %six : (tensor<i32>, tensor<i32>) -> tensor<i1>
  mhlo.return %go : tensor<i1>
}} do {{
  %next = mhlo.add %i, %one : tensor<i32>
  %before = mhlo.subtract %i, %one : tensor<i32>
"""


def read(name, x, at):
    sizes = "{slice_sizes = dense<1> : tensor<1xi64>}"
    return (
        f'{name} = "mhlo.dynamic_slice"({x}, {at}) {sizes} : ({V}, tensor<i32>) -> tensor<1xi32>\n'
    )


def write(name, x, value, at):
    types = f"({V}, tensor<1xi32>, tensor<i32>) -> {V}"
    return f"{name} = mhlo.dynamic_update_slice {x}, {value}, {at} : {types}\n"


def updated(x, i, value):
    return np.where(np.arange(6) == i, value, x)


SHIFT = read("%e", "%y", "%before") + write("%new", "%x", "%e", "%i")
BODIES = {
    "swap": ("", "%y, %x", lambda x, y, i: (y, x)),
    "twice": (f"%s = mhlo.add %x, %y : {V}", "%s, %s", lambda x, y, i: (x + y, x + y)),
    "old_and_new": (SHIFT, "%new, %x", lambda x, y, i: (updated(x, i, y[i - 1]), x)),
    "old_after_update": (
        SHIFT + f"%s = mhlo.add %x, %new : {V}",
        "%new, %s",
        lambda x, y, i: (new := updated(x, i, y[i - 1]), x + new),
    ),
    "reversed": (
        f'%s = "mhlo.reverse"(%x) {{dimensions = dense<0> : tensor<1xi64>}} : ({V}) -> {V}',
        "%s, %y",
        lambda x, y, i: (x[::-1], y),
    ),
    "scan": (SHIFT, "%new, %y", lambda x, y, i: (updated(x, i, y[i - 1]), y)),
    "running_sum": (
        read("%e", "%x", "%before")
        + read("%f", "%x", "%i")
        + "%s = mhlo.add %e, %f : tensor<1xi32>\n"
        + write("%new", "%x", "%s", "%i"),
        "%new, %y",
        lambda x, y, i: (updated(x, i, x[i - 1] + x[i]), y),
    ),
    "in_a_branch": (
        f"""%odd = mhlo.and %i, %one : tensor<i32>
        %s = "mhlo.case"(%odd) ({{ mhlo.return %x : {V} }}, {{ {SHIFT} mhlo.return %new : {V} }})
          : (tensor<i32>) -> {V}""",
        "%s, %y",
        lambda x, y, i: (updated(x, i, y[i - 1]) if i % 2 else x, y),
    ),
    "in_an_inner_loop": (
        f"""%s:2 = mhlo.while(%z = %x, %j = %i) : {V}, tensor<i32> cond {{
          %more = mhlo.compare LT, %j, %six : (tensor<i32>, tensor<i32>) -> tensor<i1>
          mhlo.return %more : tensor<i1>
        }} do {{
          {read("%e", "%y", "%i")} {write("%new", "%z", "%e", "%j")}
          %k = mhlo.add %j, %one : tensor<i32>
          mhlo.return %new, %k : {V}, tensor<i32>
        }}""",
        "%s#0, %y",
        lambda x, y, i: (np.where(np.arange(6) >= i, y[i], x), y),
    ),
}


def loop_program(name):
    body, returned, step = BODIES[name]
    state = A, B
    for i in range(1, 6):
        state = step(*state, i)
    results = [*state, np.int32(6)]
    tail = f"\nmhlo.return {returned}, %next : {V}, {V}, tensor<i32>\n}}"
    return function(HEAD + body + tail, [A, B], results), results


@pytest.mark.parametrize("name", BODIES)
def test_loop(name):
    text, results = loop_program(name)
    check(text, [A, B], results)


@pytest.mark.parametrize("name", ["scan", "running_sum", "in_a_branch", "in_an_inner_loop"])
def test_an_update_does_not_copy_the_state(name):
    lowered = xhlo.apply(xhlo.parse(loop_program(name)[0]), "xhlo-to-loops")
    outer = next(op for op in lowered.walk() if isinstance(op, loop.WhileOp))
    nests = [op for op in outer.walk() if isinstance(op, loop.NestOp)]
    assert nests and not any(axis.extent == 6 for nest in nests for axis in nest.axes)


@pytest.mark.parametrize(
    ("index", "expected"), [(0, A), (1, -A), (2, A * A), (3, A * A), (-1, A * A)]
)
def test_case_takes_the_last_branch_when_out_of_range(index, expected):
    body = f"""
    %r = "mhlo.case"(%b) ({{ mhlo.return %a : {V} }},
      {{ %s = mhlo.negate %a : {V}  mhlo.return %s : {V} }},
      {{ %s = mhlo.multiply %a, %a : {V}  mhlo.return %s : {V} }}) : (tensor<i32>) -> {V}"""
    arguments = [A, np.int32(index)]
    check(function(body, arguments, [expected]), arguments, [expected])


@pytest.mark.parametrize("pred", [False, True])
def test_if(pred):
    body = f"""%r = "mhlo.if"(%c) ({{ mhlo.return %a : {V} }}, {{ mhlo.return %b : {V} }})
      : (tensor<i1>) -> {V}"""
    arguments = [A, B, np.bool_(pred)]
    check(function(body, arguments, [A]), arguments, [A if pred else B])


def test_map_sees_values_from_outside():
    body = f"""%r = "mhlo.map"(%a, %b) ({{
    ^bb0(%x: tensor<i32>, %y: tensor<i32>):
      %p = mhlo.multiply %x, %c : tensor<i32>
      %q = mhlo.compare LT, %p, %y : (tensor<i32>, tensor<i32>) -> tensor<i1>
      mhlo.return %q : tensor<i1>
    }}) {{dimensions = dense<0> : tensor<1xi64>}} : ({V}, {V}) -> tensor<6xi1>"""
    arguments, results = [A, B, np.int32(9)], [A * 9 < B]
    check(function(body, arguments, results), arguments, results)


def test_folding_gives_up_on_an_endless_loop():
    text = """func.func @main() -> tensor<i1> {
      %true = mhlo.constant dense<true> : tensor<i1>
      %r:2 = mhlo.while(%p = %true, %q = %true) : tensor<i1>, tensor<i1>
      cond { mhlo.return %p : tensor<i1> } do { mhlo.return %q, %p : tensor<i1>, tensor<i1> }
      return %r#0 : tensor<i1>
    }"""
    assert "mhlo.while" in xhlo.to_text(xhlo.apply(xhlo.parse(text), "canonicalize"))


@pytest.mark.parametrize("constants", [(), (2, 3, 4)])
def test_dynamic_pad(constants):
    amounts = np.int64([-1, 1]), np.int64([1, -2]), np.int64([1, 2])
    expected = np.int32([[9, 9, 9, 9, 9, 9], [9, 4, 9, 9, 5, 9], [9, 9, 9, 9, 9, 9]])
    arguments = [A.reshape(2, 3), np.int32(9), *amounts]
    check_op("mhlo.dynamic_pad", arguments, expected, constants=constants)


@pytest.mark.parametrize("constants", [(), (3,), (1, 2, 3)])
@pytest.mark.parametrize("stride", [1, 2])
def test_real_dynamic_slice(constants, stride):
    x = np.arange(24, dtype=np.float32).reshape(4, 6)
    arguments = [x, np.int32([2, 1]), np.int32([4, 6]), np.int32([1, stride])]
    check_op("mhlo.real_dynamic_slice", arguments, x[2:4, 1:6:stride], constants=constants)


def test_lu_finds_its_pivots_and_its_first_zero():
    a = np.float32([[1, 2, 1], [2, 4, 0], [4, 8, 2]])
    lu = np.float32([[4, 8, 2], [0.5, 0, -1], [0.25, 0, 0.5]])
    results = [lu, np.int32([3, 2, 3]), np.int32(2)]
    check_op("mhlo.custom_call", [a], results, 'call_target_name = "lapack_sgetrf_ffi"')


@pytest.mark.parametrize("shape", [(2, 70, 70), (40, 75), (75, 40)])
def test_lu_of_several_panels(shape):
    a = np.random.default_rng(0).standard_normal(shape)
    lu, pivots, info = lapack.getrf(a)
    steps = min(shape[-2:])
    product = (np.tril(lu, -1) + np.eye(*shape[-2:]))[..., :steps] @ np.triu(lu)[..., :steps, :]
    for at in np.ndindex(shape[:-2]):
        for row, other in enumerate(pivots[at] - 1):
            a[at][[row, other]] = a[at][[other, row]]
    np.testing.assert_allclose(product, a, atol=1e-12)
    assert not info.any() and np.abs(np.tril(lu, -1)).max() <= 1


def test_cholesky_names_the_first_bad_minor():
    a = np.float64([[[4, 2, 0], [7, 10, 0], [7, 7, 1]], [[1, 2, 0], [2, 1, 0], [0, 0, 1]]])
    factor, info = lapack.potrf(a, lower=False)
    np.testing.assert_array_equal(factor[0], [[2, 1, 0], [7, 3, 0], [7, 7, 1]])
    assert info.tolist() == [0, 2]


def test_tuples_in_the_entry_are_passed_member_by_member():
    pair = f"tuple<{V}, tuple<{V}>>"
    text = f"""func.func @main(%t: {pair}) -> tuple<{V}, {V}> {{
      %a = mhlo.get_tuple_element %t[0] : ({pair}) -> {V}
      %rest = mhlo.get_tuple_element %t[1] : ({pair}) -> tuple<{V}>
      %b = mhlo.get_tuple_element %rest[0] : (tuple<{V}>) -> {V}
      %r = mhlo.tuple %b, %a : tuple<{V}, {V}>
      return %r : tuple<{V}, {V}>
    }}"""
    check(text, [A, B], [B, A])
