"""Regions and types that the lowering to loops must take, with or without the passes before it."""

import numpy as np
import pytest
from programs import assert_same, check, check_body, function, one_op
from special_values import dtype_named

import xhlo

S, V = "tensor<i32>", "tensor<3xi32>"
A = np.int32([3, 1, 2])


def mapped(x, type, parameter, body):
    axes = "dense<> : tensor<0xi64>" if type == S else "dense<0> : tensor<1xi64>"
    region = f"{{ ^bb0({parameter}: {S}): {body} }}"
    return f'"mhlo.map"({x}) ({region}) {{dimensions = {axes}}} : ({type}) -> {type}'


def summed(x, init):
    types = f"({V}, {S}) -> {S}"
    return f"mhlo.reduce({x} init: {init}) applies mhlo.add across dimensions = [0] : {types}"


def test_a_loop_that_never_runs_keeps_its_state():
    """The condition needs the constant in a buffer, and the body returns that constant."""
    body = f"""
    %sevens = mhlo.constant dense<7> : {V}
    %r = mhlo.while(%x = %a) : {V} cond {{
      %s:2 = "mhlo.sort"(%a, %sevens) <{{dimension = 0}}> ({{
      ^bb0(%p: {S}, %q: {S}, %u: {S}, %v: {S}):
        %less = mhlo.compare LT, %p, %q : ({S}, {S}) -> tensor<i1>
        mhlo.return %less : tensor<i1>
      }}) : ({V}, {V}) -> ({V}, {V})
      %sum = {summed("%s#1", "%b")}
      %go = mhlo.compare LT, %sum, %b : ({S}, {S}) -> tensor<i1>
      mhlo.return %go : tensor<i1>
    }} do {{
      mhlo.return %sevens : {V}
    }}"""
    arguments = [A, np.int32(0)]
    check_body(body, arguments, [A])


def test_a_region_may_be_a_long_chain():
    chain = "".join(f"%n{i + 1} = mhlo.add %n{i}, %n0 : {S}\n" for i in range(500))
    body = "%r = " + mapped("%a", V, "%n0", f"{chain} mhlo.return %n500 : {S}")
    check_body(body, [A], [501 * A], engines=["vector"])


def test_a_reduction_in_an_inner_region_sees_the_arguments_of_the_outer():
    inner = f"%sum = {summed('%a', '%x')}  %z = mhlo.add %sum, %y : {S}  mhlo.return %z : {S}"
    outer = f"%inner = {mapped('%b', S, '%y', inner)}  mhlo.return %inner : {S}"
    arguments = [A, np.int32(5)]
    text = function("%r = " + mapped("%a", V, "%x", outer), arguments, [A])
    check(text, arguments, [A + A.sum(dtype=np.int32) + 5])


@pytest.mark.parametrize(("name", "count"), [("bfloat16", 1024), ("int4", 19)])
def test_a_narrow_product_is_widened_even_if_nothing_has_expanded_it(name, count):
    ones, total = np.ones(count, dtype_named(name)), np.array(count).astype(dtype_named(name))
    module = xhlo.parse(one_op("mhlo.dot", [ones, ones], [total]))
    program = xhlo.compile(xhlo.apply(module, "mhlo-lower-to-loops"), engine="scalar")
    assert_same(program(ones, ones), total)


def test_a_narrow_convolution_is_widened_even_if_nothing_has_expanded_it():
    ones, total = (np.full((1, n, 1), x, dtype_named("bfloat16")) for n, x in [(300, 1), (1, 300)])
    properties = """dimension_numbers = #mhlo.conv<[b, 0, f]x[i, 0, o]->[b, 0, f]>,
        feature_group_count = 1, batch_group_count = 1"""
    module = xhlo.parse(one_op("mhlo.convolution", [ones, ones], [total], properties))
    program = xhlo.compile(xhlo.apply(module, "mhlo-lower-to-loops"), engine="scalar")
    assert_same(program(ones, ones), total)
