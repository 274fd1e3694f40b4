"""Each limit of docs/reference/semantics.md, from just below and just above."""

import io
import sys
import tracemalloc

import numpy as np
import pytest
from programs import ENGINES, LOOP_ENGINES, assert_same, check, check_op, function, one_op

import xhlo
from xhlo.dialects.core import limits
from xhlo.dialects.text import files
from xhlo.dialects.tf import pools
from xhlo.rewrites.hlo.calls import inlining
from xhlo.runtime.memory import require_memory
from xhlo.runtime.tensor.interpreter import Frame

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
    def inlined(inner):
        text = main(nested_ifs(25, call("f"))) + main(nested_ifs(inner), name="f")
        return xhlo.apply(xhlo.parse(text), "inline")

    assert "call" not in xhlo.to_text(inlined(24))  # The function's own body is a level.
    with pytest.raises(xhlo.Error, match="after inlining, nesting is deeper"):
        inlined(25)


def test_calls_nest_up_to_the_limit_as_they_run():
    def run(count):
        callers = (main(f"%r = {call(f'f{i}')}", name=f"f{i + 1}") for i in range(1, count))
        module = xhlo.parse(main(f"%r = mhlo.negate %a : {T}", name="f1") + "".join(callers))
        return Frame(module).call(f"f{count}", np.array(TWO))  # `compile` would inline them.

    assert run(50) == [-2]
    with pytest.raises(xhlo.Error, match="calls nest deeper than the limit of 50"):
        run(51)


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
    size = 3  # Of @f0. Each doubling adds a function, two calls, an add and a return.
    for _ in range(4):
        size = 2 * size + 5
    monkeypatch.setattr(inlining, "MAX_INLINED_OPS", size)  # The real limit takes too long.
    assert xhlo.compile(xhlo.apply(doubling(4), "inline"), "f4")(TWO) == 32
    monkeypatch.setattr(inlining, "MAX_INLINED_OPS", size - 1)
    with pytest.raises(xhlo.Error, match=f"limit of {size - 1} ops"):
        xhlo.apply(doubling(4), "inline")


def lists_in_aliases(depth, width=1):
    lines = (f"#a{i + 1} = [{', '.join([f'#a{i}'] * width)}]\n" for i in range(depth))
    return with_attribute(f"#a{depth}", "#a0 = unit\n" + "".join(lines))


def affine_map(expression):
    return with_attribute(f"affine_map<(d0, d1) -> ({expression})>")


def location(text):
    return main(f"%r = mhlo.negate %a : {T} loc({text})")


NESTINGS = {  # The innermost attribute or location is a level too.
    "lists": (lambda n: with_attribute("[" * n + "unit" + "]" * n), 49),
    "dictionaries": (lambda n: with_attribute("{a = " * n + "true" + "}" * n), 49),
    "aliases": (lists_in_aliases, 49),
    "locations": (lambda n: location("fused[" * n + "unknown" + "]" * n), 49),
    "parentheses": (lambda n: affine_map("(" * n + "d0" + ")" * n), 128),
    "negations": (lambda n: affine_map("-" * n + "d0"), 128),
    "sums": (lambda n: affine_map("d0" + " + d1" * n), 128),
}


@pytest.mark.parametrize("name", NESTINGS)
def test_nesting_in_an_attribute(name):
    text_for, deepest = NESTINGS[name]
    xhlo.parse(xhlo.to_text(xhlo.apply(xhlo.parse(text_for(deepest)), "cse")))
    for depth in deepest + 1, 3000:
        with pytest.raises(xhlo.Error, match="deeper than the limit"):
            xhlo.parse(text_for(depth))


def test_aliases_do_not_grow_exponentially():
    assert xhlo.to_text(xhlo.parse(lists_in_aliases(10, 2))).count("unit") == 1024
    with pytest.raises(xhlo.Error, match="expands to more than the limit"):
        xhlo.parse(lists_in_aliases(40, 2))


def test_the_parts_of_an_alias():
    thousand = f"#a = [{', '.join(['unit'] * 999)}]\n"  # A list is a part too.

    def with_parts(count):
        items = ["#a"] * ((count - 1) // 1000) + ["unit"] * ((count - 1) % 1000)
        return with_attribute("#b", f"{thousand}#b = [{', '.join(items)}]\n")

    xhlo.parse(with_parts(1_000_000))
    with pytest.raises(xhlo.Error, match="'#b' expands to more than the limit of 1,000,000 parts"):
        xhlo.parse(with_parts(1_000_001))


def test_the_widest_integer_type():
    assert "i16777215" in xhlo.to_text(xhlo.parse(with_attribute("i16777215")))
    with pytest.raises(xhlo.Error, match="i16777216 is wider than the limit"):
        xhlo.parse(with_attribute("i16777216"))


def test_locations_may_chain_through_any_number_of_aliases():
    aliases = "".join(f"#l{i + 1} = loc(callsite(#l{i} at #l{i}))\n" for i in range(2000))
    text = f'#l0 = loc("a.py":1:1)\n{aliases}{location("#l2000")}'
    check(text, [TWO], [-TWO], engines=["vector"])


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


def test_the_most_axes_in_a_nest():
    def transposing(count):
        units = "".join(f", %u{i} < 1" for i in range(count - 2))
        return f"""func.func @main(%a: memref<2x3xf32>) -> memref<3x2xf32> {{
            %r = loop.alloc : memref<3x2xf32>
            loop.nest (%i < 2{units}, %j < 3) {{
                %x = loop.load %a[%i, %j] : memref<2x3xf32>
                loop.store %x, %r[%j, %i] : memref<3x2xf32>
            }}
            return %r : memref<3x2xf32> }}"""

    x = np.arange(6, dtype="f").reshape(2, 3)
    for engine in LOOP_ENGINES:
        assert_same(xhlo.compile(xhlo.parse(transposing(64)), engine=engine)(x), x.T)
    with pytest.raises(xhlo.Error, match="has 65 axes, over the limit of 64"):
        xhlo.parse(transposing(65))


def test_the_longest_side_of_an_image():
    def shrinking(side):
        image, pixel = f"tensor<1x1x{side}x1xf32>", "tensor<1x1x1x1xf32>"
        return f"""func.func @main(%a: {image}) -> {pixel} {{
            %k = mhlo.constant dense<1> : tensor<2xi32>
            %r = "tf.ResizeNearestNeighbor"(%a, %k) : ({image}, tensor<2xi32>) -> {pixel}
            return %r : {pixel} }}"""

    x = np.broadcast_to(TWO, (1, 1, 2**24, 1))
    assert xhlo.compile(xhlo.parse(shrinking(2**24)), engine="tensor")(x) == 2
    with pytest.raises(xhlo.Error, match="a side of 16777217 pixels, over the limit"):
        xhlo.parse(shrinking(2**24 + 1))


@pytest.mark.parametrize("name", ["tf.ExtractImagePatches", "tf.MaxPool3DGrad"])
def test_the_most_taps_of_a_window(name, monkeypatch):
    def with_window(taps):
        if name == "tf.MaxPool3DGrad":
            arguments = [result := np.ones((1,) * 5, np.float32)] * 3
            window = f"ksize = [1, {taps}, 1, 1, 1], strides = [1, 1, 1, 1, 1]"
        else:
            arguments = [np.ones((1,) * 4, np.float32)]
            result = np.broadcast_to(TWO, (1, 1, 1, taps))
            window = f"ksizes = [1, {taps}, 1, 1], strides = [1, 1, 1, 1], rates = [1, 1, 1, 1]"
        return one_op(name, arguments, [result], f'{window}, padding = "SAME"')

    assert name in xhlo.to_text(xhlo.parse(with_window(2**16)))
    for taps in 2**16 + 1, 2**31 - 1:
        with pytest.raises(xhlo.Error, match=f"a window of {taps} taps, over the limit"):
            xhlo.parse(with_window(taps))
    monkeypatch.setattr(pools, "_MOST_TAPS", 8)
    assert name not in xhlo.to_text(xhlo.apply(xhlo.parse(with_window(8)), "xhlo-to-loops"))
    with pytest.raises(xhlo.Error, match="over the limit"):
        xhlo.parse(with_window(9))


def test_a_file_over_the_limit_is_refused_before_it_is_read(tmp_path):
    with open(path := tmp_path / "huge.mlir", "wb") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)
    with pytest.raises(xhlo.Error, match="over the limit of 2.0 GiB for a file"):
        xhlo.load(path)


@pytest.mark.parametrize("is_piped", [False, True])
def test_a_file_of_the_greatest_size_is_read(is_piped, tmp_path, monkeypatch):
    def read(size):
        (path := tmp_path / "blank.mlir").write_bytes(b"/" * size)
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(path.read_bytes())))
        return files.read_bytes("-" if is_piped else path)

    monkeypatch.setattr(files, "MAX_FILE_BYTES", 1024)  # The real limit takes too long.
    assert len(read(1024)) == 1024
    with pytest.raises(xhlo.Error, match="over the limit of 1.0 KiB for a file"):
        read(1025)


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


@pytest.mark.parametrize("engine", ENGINES)
def test_the_memory_limit(engine, monkeypatch):
    monkeypatch.setenv("XHLO_MEMORY_LIMIT", "4K")
    assert xhlo.compile(xhlo.parse(broadcast(1020)), engine=engine)(TWO).sum() == 2040
    with pytest.raises(xhlo.Error, match="over the limit of 4.0 KiB"):
        xhlo.compile(xhlo.parse(broadcast(1025)), engine=engine)


def pairwise_distances(count):
    row, square = f"tensor<{count}xf32>", f"tensor<{count}x{count}xf32>"
    return xhlo.parse(f"""func.func @main(%a: {row}) -> {row} {{
        %z = stablehlo.constant dense<0.0> : {T}
        %0 = stablehlo.broadcast_in_dim %a, dims = [0] : ({row}) -> {square}
        %1 = stablehlo.broadcast_in_dim %a, dims = [1] : ({row}) -> {square}
        %2 = stablehlo.subtract %0, %1 : {square}
        %3 = stablehlo.reduce(%2 init: %z) applies stablehlo.maximum across dimensions = [1]
          : ({square}, {T}) -> {row}
        return %3 : {row} }}""")


@pytest.mark.parametrize("engine", ENGINES)
def test_values_that_are_never_held_do_not_count(engine, monkeypatch):
    # A square takes 16 KiB. The `tensor` engine holds the differences, but not the broadcasts.
    monkeypatch.setenv("XHLO_MEMORY_LIMIT", "20K" if engine == "tensor" else "4K")
    x = np.arange(64, dtype=np.float32)
    assert xhlo.compile(pairwise_distances(64), engine=engine)(x).tolist() == x.tolist()


def test_a_value_that_fuses_away_may_still_take_too_long():
    xhlo.compile(pairwise_distances(2**20), engine="vector")
    with pytest.raises(xhlo.Error, match="3:.*over the limit of 2\\^40"):
        xhlo.compile(pairwise_distances(2**20 + 1), engine="vector")


@pytest.mark.parametrize(("installed", "limit"), [(64, 16), (8, 8)])
def test_the_default_memory_limit(installed, limit, monkeypatch):
    monkeypatch.delenv("XHLO_MEMORY_LIMIT", raising=False)
    monkeypatch.setattr("os.sysconf", {"SC_PHYS_PAGES": installed, "SC_PAGE_SIZE": 2**30}.get)
    require_memory(limit * 2**30, None)
    with pytest.raises(xhlo.Error, match=f"over the limit of {limit}.0 GiB"):
        require_memory(limit * 2**30 + 1, None)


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


def test_an_empty_iota_does_not_count_its_long_axis():
    check_op("mhlo.iota", [], np.empty((0, 10**12), np.int32), "iota_dimension = 1")


def test_random_numbers_count_towards_the_memory_limit(monkeypatch):
    monkeypatch.setenv("XHLO_MEMORY_LIMIT", "8M")
    module = xhlo.parse(f"""func.func @main(%n: tensor<1xi64>, %a: {T}) -> tensor<?xf32> {{
        %r = stablehlo.rng %a, %a, %n, distribution = NORMAL
          : ({T}, {T}, tensor<1xi64>) -> tensor<?xf32>
        return %r : tensor<?xf32> }}""")
    with pytest.raises(xhlo.Error, match="2:.*needs 4.0 EiB"):
        Frame(module).call("main", np.int64([2**60]), np.array(TWO))  # `compile` would infer it.


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("long", [2**31 - 1, 2**40, 2**63 - 1])
def test_a_stride_that_is_never_taken_may_be_any_length(long, engine):
    row = "tensor<1x3xf32>"
    text = f"""
    func.func @main(%a: tensor<2x3xf32>, %v: tensor<f32>) -> tensor<2x3xf32> {{
      %0 = stablehlo.slice %a [1:2:{long}, 0:3] : (tensor<2x3xf32>) -> {row}
      %1 = stablehlo.negate %0 : {row}
      %2 = stablehlo.slice %1 [0:1:{long}, 0:3] : ({row}) -> {row}
      %3 = stablehlo.pad %2, %v, low = [1, 0], high = [0, 0], interior = [{long}, 0]
        : ({row}, tensor<f32>) -> tensor<2x3xf32>
      return %3 : tensor<2x3xf32>
    }}"""
    program = xhlo.compile(xhlo.parse(text), engine=engine)
    result = program(np.arange(6, dtype=np.float32).reshape(2, 3), np.float32(7))
    assert result.tolist() == [[7, 7, 7], [-3, -4, -5]]


def test_a_matrix_sized_by_arguments_counts_towards_the_memory_limit(monkeypatch):
    monkeypatch.setenv("XHLO_MEMORY_LIMIT", "8M")
    n, matrix = "tensor<i32>", "tensor<?x?xf32>"
    text = f"""
    func.func @main(%d: tensor<2xf32>, %k: {n}, %columns: {n}, %v: tensor<f32>) -> {matrix} {{
      %rows = "tf.Const"() {{value = dense<2> : {n}}} : () -> {n}
      %0 = "tf.MatrixDiagV3"(%d, %k, %rows, %columns, %v)
        : (tensor<2xf32>, {n}, {n}, {n}, tensor<f32>) -> {matrix}
      return %0 : {matrix}
    }}"""
    program = xhlo.compile(xhlo.parse(text), engine="tensor")
    tracemalloc.start()
    try:
        with pytest.raises(xhlo.Error, match="over the limit"):
            program(np.ones(2, np.float32), np.int32(0), np.int32(2**25), np.float32(0))
        assert tracemalloc.get_traced_memory()[1] < 2**25
    finally:
        tracemalloc.stop()
