"""Loops, branches, maps and tuples, on every engine."""

import numpy as np
import pytest
from programs import check, check_body, function

import xhlo
from xhlo.dialects import loop
from xhlo.runtime.tensor.interpreter import Frame

V = "tensor<6xi32>"
A, B = np.int32([1, 2, 3, 4, 5, 6]), np.int32([60, 50, 40, 30, 20, 10])
HEAD = f"""
%one = mhlo.constant dense<1> : tensor<i32>
%limit = mhlo.constant dense<6> : tensor<i32>
%six = mhlo.optimization_barrier %limit : tensor<i32>  // So that the engines get a loop.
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
    check_body(body, arguments, [expected])


@pytest.mark.parametrize("pred", [False, True])
def test_if(pred):
    body = f"""%r = "mhlo.if"(%c) ({{ mhlo.return %a : {V} }}, {{ mhlo.return %b : {V} }})
      : (tensor<i1>) -> {V}"""
    arguments = [A, B, np.bool_(pred)]
    check_body(body, arguments, [A if pred else B])


def test_map_sees_values_from_outside():
    body = f"""%r = "mhlo.map"(%a, %b) ({{
    ^bb0(%x: tensor<i32>, %y: tensor<i32>):
      %p = mhlo.multiply %x, %c : tensor<i32>
      %q = mhlo.compare LT, %p, %y : (tensor<i32>, tensor<i32>) -> tensor<i1>
      mhlo.return %q : tensor<i1>
    }}) {{dimensions = dense<0> : tensor<1xi64>}} : ({V}, {V}) -> tensor<6xi1>"""
    arguments, results = [A, B, np.int32(9)], [A * 9 < B]
    check_body(body, arguments, results)


def test_folding_gives_up_on_an_endless_loop():
    text = """func.func @main() -> tensor<i1> {
      %true = mhlo.constant dense<true> : tensor<i1>
      %r:2 = mhlo.while(%p = %true, %q = %true) : tensor<i1>, tensor<i1>
      cond { mhlo.return %p : tensor<i1> } do { mhlo.return %q, %p : tensor<i1>, tensor<i1> }
      return %r#0 : tensor<i1>
    }"""
    assert "mhlo.while" in xhlo.to_text(xhlo.apply(xhlo.parse(text), "canonicalize"))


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


@pytest.mark.parametrize("length, reverse", [(4, False), (4, True), (0, False)])
def test_scan(length, reverse):
    x, start = np.arange(3 * length, dtype=np.int32).reshape(3, length), np.int32([1, 2, 3])
    before, carry = np.zeros_like(x), start
    for i in range(length)[:: -1 if reverse else 1]:
        before[:, i], carry = carry, x[:, i] - carry
    types, flag = f"(tensor<3x{length}xi32>, tensor<3xi32>)", str(reverse).lower()
    body = f"""
      %r:2 = chlo.scan(%a) inits(%b) dimension=1 attributes {{is_reverse = {flag}}} {{
      ^bb0(%x: tensor<3xi32>, %c: tensor<3xi32>):
        %d = stablehlo.subtract %x, %c : tensor<3xi32>
        stablehlo.return %c, %d : tensor<3xi32>, tensor<3xi32>
      }} : {types} -> {types}"""
    module = xhlo.parse(function(body, [x, start], [before, carry]))
    for generic in False, True:
        check(xhlo.to_text(module, generic=generic), [x, start], [before, carry])


def test_a_scan_compares_lengths_that_are_known_only_as_it_runs():
    text = """
    func.func @main(%x: tensor<3xf32>, %n: tensor<1xi32>) -> tensor<?xf32> {
      %y = stablehlo.dynamic_iota %n, dim = 0 : (tensor<1xi32>) -> tensor<?xf32>
      %r = chlo.scan(%x, %y) inits () dimension=0 {
      ^bb0(%a: tensor<f32>, %b: tensor<f32>):
        stablehlo.return %b : tensor<f32>
      } : (tensor<3xf32>, tensor<?xf32>) -> tensor<?xf32>
      return %r : tensor<?xf32>
    }"""
    frame = Frame(xhlo.parse(text))
    x = np.zeros(3, np.float32)
    assert frame.call("main", x, np.int32([3]))[0].tolist() == [0, 1, 2]
    with pytest.raises(xhlo.Error, match=r"one length along the axis, but got \[3, 4\]"):
        frame.call("main", x, np.int32([4]))
