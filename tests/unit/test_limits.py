"""Each limit of docs/semantics.md, from just below and just above."""

import numpy as np
import pytest
from programs import ENGINES, LOOP_ENGINES, check, check_op, function, one_op

import xhlo
from xhlo.dialects.core import limits
from xhlo.rewrites.passes import inline

T = "tensor<f32>"
TWO = np.float32(2)


def main(body, result=T, name="main"):
    return f"func.func @{name}(%a: {T}) -> {result} {{\n{body}\nreturn %r : {result}\n}}\n"


def nested_ifs(count, innermost=f"mhlo.negate %a : {T}"):
    body = f"%v{count} = {innermost}"
    for i in reversed(range(count)):
        branches = f"{{{body}\nmhlo.return %v{i + 1} : {T}}}, {{mhlo.return %a : {T}}}"
        body = f'%v{i} = "mhlo.if"(%p) ({branches}) : (tensor<i1>) -> {T}'
    condition = f"%p = mhlo.compare EQ, %a, %a : ({T}, {T}) -> tensor<i1>"
    return f"{condition}\n{body}\n%r = mhlo.add %v0, %v0 : {T}"


def call(name):
    return f"func.call @{name}(%a) : ({T}) -> {T}"


def with_attribute(attribute, aliases=""):
    return aliases + main(f"%r = mhlo.negate %a {{x = {attribute}}} : {T}")


def test_regions_up_to_the_limit_are_read_and_run():
    module = xhlo.parse(xhlo.to_text(xhlo.parse(main(nested_ifs(limits.MAX_NESTING - 1)))))
    assert xhlo.compile(module, engine="tensor")(TWO) == -4
    check(main(nested_ifs(limits.MAX_NESTING - 2)), [TWO], [np.float32(-4)])  # A nest is a level.


@pytest.mark.parametrize("count", [limits.MAX_NESTING, 2000])
def test_regions_past_the_limit_are_refused(count):
    with pytest.raises(xhlo.Error, match="deeper than the limit of 50"):
        xhlo.parse(main(nested_ifs(count)))


def test_inlining_does_not_nest_past_the_limit():
    functions = [main(nested_ifs(40, call(f"f{i + 1}")), name=f"f{i}") for i in range(8)]
    module = xhlo.parse("".join(functions) + main(nested_ifs(1), name="f8"))
    with pytest.raises(xhlo.Error, match="after inlining, nesting is deeper"):
        xhlo.apply(module, "inline")


@pytest.mark.parametrize("regions", [0, 40])
def test_endless_recursion_is_refused(regions):
    module = xhlo.parse(main(nested_ifs(regions, call("main"))))
    for engine in "tensor", "vector":
        with pytest.raises(xhlo.Error, match="calls nest deeper|cannot lower"):
            xhlo.compile(module, engine=engine)(TWO)


def test_inlining_is_refused_before_it_grows_exponentially(monkeypatch):
    def doubling(count):
        def body(i):
            return f"%x = {call(f'f{i}')}\n%y = {call(f'f{i}')}\n%r = mhlo.add %x, %y : {T}"

        functions = (main(body(i), name=f"f{i + 1}") for i in range(count))
        return xhlo.parse(main(f"%r = mhlo.abs %a : {T}", name="f0") + "".join(functions))

    with pytest.raises(xhlo.Error, match="limit of 1,000,000 ops"):
        xhlo.apply(doubling(40), "inline")
    monkeypatch.setattr(inline, "MAX_INLINED_OPS", 200)
    assert xhlo.compile(doubling(4), "f4")(TWO) == 32
    with pytest.raises(xhlo.Error, match="limit of 200 ops"):
        xhlo.apply(doubling(5), "inline")


def lists_in_aliases(depth, width=1):
    lines = (f"#a{i + 1} = [{', '.join([f'#a{i}'] * width)}]\n" for i in range(depth))
    return with_attribute(f"#a{depth}", "#a0 = unit\n" + "".join(lines))


def affine_map(expression):
    return with_attribute(f"affine_map<(d0, d1) -> ({expression})>")


NESTINGS = {
    "lists": (lambda n: with_attribute("[" * n + "unit" + "]" * n), 48),
    "dictionaries": (lambda n: with_attribute("{a = " * n + "1.0" + "}" * n), 45),
    "aliases": (lists_in_aliases, 48),
    "parentheses": (lambda n: affine_map("(" * n + "d0" + ")" * n), 127),
    "negations": (lambda n: affine_map("-" * n + "d0"), 127),
    "sums": (lambda n: affine_map("d0" + " + d1" * n), 127),
}


@pytest.mark.parametrize("name", NESTINGS)
def test_nesting_in_an_attribute(name):
    text_for, deepest = NESTINGS[name]
    xhlo.parse(xhlo.to_text(xhlo.apply(xhlo.parse(text_for(deepest)), "cse")))
    for depth in deepest + 6, 3000:
        with pytest.raises(xhlo.Error, match="deeper than the limit"):
            xhlo.parse(text_for(depth))


def test_aliases_do_not_grow_exponentially():
    assert xhlo.to_text(xhlo.parse(lists_in_aliases(10, 2))).count("unit") == 1024
    with pytest.raises(xhlo.Error, match="expands to more than the limit"):
        xhlo.parse(lists_in_aliases(40, 2))


def test_locations_may_chain_through_any_number_of_aliases():
    aliases = "".join(f"#l{i + 1} = loc(callsite(#l{i} at #l{i}))\n" for i in range(2000))
    body = f"%r = mhlo.negate %a : {T} loc(#l2000)"
    check(f'#l0 = loc("a.py":1:1)\n{aliases}{main(body)}', [TWO], [-TWO], engines=["vector"])


def test_the_greatest_rank_runs_everywhere():
    x = np.arange(6, dtype="f").reshape(2, *[1] * (limits.MAX_RANK - 2), 3)
    order = [*range(1, x.ndim), 0]
    check_op(
        "mhlo.transpose", [x], x.transpose(order), f"permutation = dense<{order}> : tensor<32xi64>"
    )
    with pytest.raises(xhlo.Error, match="rank 33 is over the limit of 32"):
        xhlo.parse(function("%r = mhlo.abs %a", [x[None]], [x[None]]))


@pytest.mark.parametrize(
    ("size", "rank", "message"), [(1, 33, "rank 33"), (1, 70, "rank 70"), (2**40, 3, "2\\^62")]
)
def test_inference_does_not_pass_the_limits_of_a_type(size, rank, message):
    sizes = f"tensor<{rank}xi64>"
    body = f"""%k = mhlo.constant dense<{size}> : {sizes}
        %r = "tf.Fill"(%k, %a) : ({sizes}, {T}) -> tensor<*xf32>"""
    for engine in ENGINES:
        with pytest.raises(xhlo.Error, match=f"3:.*{message}"):
            xhlo.compile(xhlo.parse(main(body, "tensor<*xf32>")), engine=engine)


def broadcast(sizes):
    type = f"tensor<{sizes}xf32>"
    return main(f"%r = stablehlo.broadcast_in_dim %a, dims = [] : ({T}) -> {type}", type)


def test_the_largest_type_is_lowered_but_not_run():
    module = xhlo.parse(broadcast(2**62))
    xhlo.parse(xhlo.to_text(xhlo.apply(module, "xhlo-to-loops")))
    for engine in ENGINES:
        with pytest.raises(xhlo.Error, match="needs 16.0 EiB of memory"):
            xhlo.compile(module, engine=engine)
    with pytest.raises(xhlo.Error, match="limit of 2\\^62"):
        xhlo.parse(broadcast(2**62 + 1))


def test_an_empty_type_has_strides_that_fit():
    for engine in ENGINES:
        program = xhlo.compile(xhlo.parse(broadcast(f"0x{2**58}")), engine=engine)
        assert program(TWO).shape == (0, 2**58)
    with pytest.raises(xhlo.Error, match="limit of 2\\^58"):
        xhlo.parse(broadcast(f"0x{2**58 + 1}"))


@pytest.mark.parametrize("engine", ["tensor", *LOOP_ENGINES])
def test_the_memory_limit(engine, monkeypatch):
    monkeypatch.setenv("XHLO_MEMORY_LIMIT", "4K")
    assert xhlo.compile(xhlo.parse(broadcast(1020)), engine=engine)(TWO).sum() == 2040
    with pytest.raises(xhlo.Error, match="over the limit of 4.0 KiB"):
        xhlo.compile(xhlo.parse(broadcast(1025)), engine=engine)


def test_padding_counts_towards_the_memory_limit(monkeypatch):
    monkeypatch.setenv("XHLO_MEMORY_LIMIT", "8M")
    x = np.ones((1, 1, 4, 1), "f")
    window = 'ksize = [1, 1, 2147483647, 1], strides = [1, 1, 1, 1], padding = "SAME"'
    module = xhlo.parse(one_op("tf.MaxPool", [x], [x], window))
    for program in module, xhlo.apply(module, "xla-legalize-tf"):
        with pytest.raises(xhlo.Error, match="2:.*needs 8.0 GiB"):
            xhlo.compile(program, engine="tensor")(x)


def test_sizes_from_arguments_count_towards_the_memory_limit(monkeypatch):
    monkeypatch.setenv("XHLO_MEMORY_LIMIT", "8M")
    module = xhlo.parse(f"""func.func @main(%n: tensor<1xi64>, %a: {T}) -> tensor<?xf32> {{
        %r = "tf.Fill"(%n, %a) : (tensor<1xi64>, {T}) -> tensor<?xf32>
        return %r : tensor<?xf32> }}""")
    for engine in ENGINES:
        with pytest.raises(xhlo.Error, match="2:.*needs 16.0 MiB"):
            xhlo.compile(module, engine=engine)([2**22], TWO)


def test_a_huge_triangular_solve_lowers_to_few_ops():
    a, b = "tensor<10000000x10000000xf32>", "tensor<10000000x4xf32>"
    module = xhlo.parse(f"""func.func @main(%a: {a}, %b: {b}) -> {b} {{
        %r = "tf.MatrixTriangularSolve"(%a, %b) : ({a}, {b}) -> {b}
        return %r : {b} }}""")
    assert sum(1 for _ in xhlo.apply(module, "xhlo-to-loops").walk()) < 200
