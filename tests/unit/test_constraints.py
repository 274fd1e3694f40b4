"""What the verifiers reject, what they keep but never run, and forms that only upstream writes."""
# ruff: noqa: E501

import re

import numpy as np
import pytest

import xhlo

SUM = """({ ^bb0(%p: tensor<f32>, %q: tensor<f32>):
  %s = stablehlo.add %p, %q : tensor<f32>
  stablehlo.return %s : tensor<f32> })"""
V, V2, TOKEN = "tensor<6xf32>", "tensor<2xf32>", "!stablehlo.token"
PAIR = "replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>"
ROWS, COLUMNS = "{0.5, 0.25}", "{0.5, 0.25, 2.0}"
DOT = "dot_dimension_numbers = #stablehlo.dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [0]>"
CONV = "dimension_numbers = #stablehlo.conv<[b, f]x[i, o]->[b, f]>, batch_group_count = 1, feature_group_count = 1"
CALL = 'call_target_name = "f"'
AXIS = "dense<0> : tensor<1xindex>"


def program(name, attributes, inputs, outputs, region=""):
    """A function of one op, whose operands are the arguments."""
    names = [f"%a{i}" for i in range(len(inputs))]
    arguments = ", ".join(f"{x}: {type}" for x, type in zip(names, inputs, strict=True))
    given, results = ", ".join(outputs), ", ".join(f"%r#{i}" for i in range(len(outputs)))
    name = name if "." in name else f"stablehlo.{name}"
    return f"""func.func @main({arguments}) -> ({given}) {{
      %r:{len(outputs)} = "{name}"({", ".join(names)}) {region} {{{attributes}}} : ({", ".join(inputs)}) -> ({given})
      return {results} : {given}
    }}"""


def groups(rows):
    return f"replica_groups = dense<{rows}> : tensor<{'x'.join(map(str, np.shape(rows)))}xi64>"


def quantized(shape, parameters="f32, 0.5", storage="i8"):
    return f"tensor<{shape}x!quant.uniform<{storage}:{parameters}>>"


def algorithm(operands, steps):
    return (
        f"{DOT}, algorithm = #stablehlo.dot_algorithm<lhs_precision_type = {operands}, "
        f"rhs_precision_type = {operands}, accumulation_type = f32, lhs_component_count = 1, "
        f"rhs_component_count = 1, num_primitive_operations = {steps}, allow_imprecise_accumulation = false>"
    )


def alias(output):
    return (
        f"{CALL}, output_operand_aliases = [#stablehlo.output_operand_alias<"
        f"output_tuple_indices = {output}, operand_index = 0, operand_tuple_indices = []>]"
    )


M, W, P = "tensor<4x2xf32>", "tensor<2x3xf32>", "tensor<4x3xf32>"
BOUNDED = "tensor<?xf32, #stablehlo.bounds<4>>"
SLICE = f"""({{ ^bb0(%p: {V}):
  %s = stablehlo.slice %p [1:3] : ({V}) -> {V2}
  stablehlo.return %s : {V2} }})"""

# fmt: off
REJECTED = {
    "distinct ids": ("all_reduce", groups([[0, 2], [2, 1]]), [V], [V], SUM),
    "each id below 2": ("all_reduce", groups([[0, 2]]), [V], [V], SUM),
    "a matrix of integers": ("all_reduce", groups([0, 1]), [V], [V], SUM),
    "a channel of 1 or more": ("all_reduce", f"{PAIR}, use_global_device_ids", [V], [V], SUM),
    "none negative": ("all_gather", f"{groups([[0, -1]])}, all_gather_dim = 0", [V2], [V]),
    "a multiple": ("reduce_scatter", f"{PAIR}, scatter_dimension = 0", [V], ["tensor<4xf32>"], SUM),
    "groups of 3": ("all_to_all", f"{PAIR}, split_dimension = 0, concat_dimension = 0, split_count = 3", [V], [V]),
    "roots of type": ("collective_broadcast", f"{PAIR}, has_dynamic_root", [V, "tensor<2xi32>"], [V]),
    "distinct sources": ("collective_permute", "source_target_pairs = dense<[[0, 1], [2, 1]]> : tensor<2x2xi64>", [V], [V]),
    "a channel of type 1": ("send", "channel_handle = #stablehlo.channel_handle<handle = 1, type = 3>", [V, TOKEN], [TOKEN]),
    "a layout for each of 1": ("infeed", "layout = []", [TOKEN], [V, TOKEN]),
    "expects result type !mhlo.future": ("async_start", "", [V], [f"!stablehlo.future<{V}>"], SLICE),
    "or for neither": ("custom_call", f"{CALL}, operand_layouts = [{AXIS}]", [V], [V]),
    "to order the axes [0, 1]": ("custom_call", f"{CALL}, operand_layouts = [{AXIS}], result_layouts = [{AXIS}]", [M], [V]),
    "refers to member 2": ("custom_call", alias([2]), [V], [V, V]),
    "aliases an operand of": ("custom_call", alias([1]), [V], [V, M]),
    "expects a dictionary": ("custom_call", f'{CALL}, api_version = 4 : i32, backend_config = "x"', [], [V]),
    "no hardware": ("dot_general", algorithm("f16", 3), [M, W], [P]),
    "or only the second": ("dot_general", DOT, [quantized("4x2"), W], [P]),
    "zero points of 0": ("dot_general", DOT, [M, quantized("2x3", "f32, 0.5:1")], [P]),
    "cannot contract": ("dot_general", DOT, [M, quantized("2x3", f"f32:0, {ROWS}")], [P]),
    "output features, axis 1": ("convolution", CONV, [M, quantized("2x3", f"f32:0, {ROWS}")], [P]),
    "as many bits": ("convolution", CONV, [quantized("4x2"), quantized("2x3", storage="i4"), ], [quantized("4x3")]),
    "one element type": ("convolution", CONV, [M, "tensor<2x3xf64>"], [P]),
    "quantised alike": ("add", "", [quantized("2", f"f32:0, {ROWS}")] * 2, [quantized("2")]),
    "cannot hold the scale": ("negate", "", [quantized("2", "f16, 1.0e5")], [V]),
    "cannot reshape": ("dynamic_reshape", "", [V, "tensor<2xi32>"], [M]),
    "cannot broadcast": ("dynamic_broadcast_in_dim", "broadcast_dimensions = array<i64: 0>", [V, "tensor<2xi32>"], [M]),
    "over the bounds": ("negate", "", [BOUNDED], [V]),
    "a bound or '?' for each axis": ("negate", "", ["tensor<?x?xf32, #stablehlo.bounds<4>>"], [M]),
    "is given twice": ("negate", "x = #stablehlo.gather<offset_dims = [0], offset_dims = [0]>", [V], [V]),
    "unknown type": ("negate", "", ["!stablehlo.tokn"], [V]),
    "random bits": ("mhlo.stochastic_convert", "", [V, "tensor<6xui8>"], ["tensor<6xi8>"]),
    "expects result type tensor<4x3xf32>": ("tf.MatMul", "", [M, W], [M]),
    "but has tensor<2xi32>": ("tf.Softmax", "", [V], ["tensor<2xi32>"]),
}

READ = {
    "padded groups": ("all_reduce", groups([[0, 2], [1, -1]]), [V], [V], SUM),
    "roots": ("collective_reduce", f"{PAIR}, has_dynamic_root", [V, "tensor<1xi32>"], [V], SUM),
    "future": ("async_start", "", [V], [f"!stablehlo.future<{V2}>"], SLICE),
    "bundle": ("mhlo.async_done", "", [f"!mhlo.async_bundle<{V}, tuple<{V2}, {M}>>"], [V2, M]),
    "alias": ("custom_call", alias([1]), [V], [M, V]),
    "algorithm": ("dot_general", algorithm("bf16", 6), [M, W], [P]),
    "weights": ("dot_general", DOT, [M, quantized("2x3", f"f32:1, {COLUMNS}")], [P]),
    "spaces": ("negate", "", ["tensor< 4 x 2 x f32 >"], ["tensor<? x 2 x f32>"]),
    "bitcast": ("mhlo.bitcast", "", [V], [W]),
    "variant": ("tf.Const", 'value = #tf_type<tensor_proto : "0x74"> : tensor<!tf_type.variant>', [], ["tensor<!tf_type.variant>"]),
}

# Upstream's verifiers let these pass. Each is given with the fault that a run must name.
UNRUNNABLE = {
    "expects result type tensor<6xf32>, but has tensor<2xf32>": ("tf.Softmax", "", [V], [V2]),
    "has the unknown result shape": ("reshape", "", ["tensor<1x3xf32>"], [BOUNDED]),
    "cannot compare": ("compare", "comparison_direction = #stablehlo<comparison_direction LT>, compare_type = #stablehlo<comparison_type SIGNED>", [V, V], ["tensor<6xi1>"]),
    "bit count is one of [128]": ("rng_bit_generator", "rng_algorithm = #stablehlo<rng_algorithm THREE_FRY>", [V], [V, V]),
    "refers to @g": ("custom_call", f"{CALL}, called_computations = [@g]", [V], [V]),
    "rank 0": ("reduce", "dimensions = array<i64: 0>", [M, V2], [V2], SUM.replace("tensor<f32>", V2)),
}
# fmt: on


def read_back(text):
    printed = xhlo.to_text(xhlo.parse(text))
    assert xhlo.to_text(xhlo.parse(printed)) == printed
    return xhlo.parse(printed)


@pytest.mark.parametrize("message", REJECTED)
def test_rejected(message):
    with pytest.raises(xhlo.Error) as failure:
        xhlo.parse(program(*REJECTED[message]))
    assert message in failure.value.message


@pytest.mark.parametrize("name", READ)
def test_read(name):
    assert "builtin.unregistered" not in [op.name for op in read_back(program(*READ[name])).walk()]


@pytest.mark.parametrize("fault", UNRUNNABLE)
@pytest.mark.parametrize("engine", ["tensor", "vector"])
def test_kept_but_never_run(fault, engine):
    module = xhlo.apply(read_back(program(*UNRUNNABLE[fault])), "xhlo-optimize")
    shapes = [map(int, re.findall(r"(\d+)x", type)) for type in UNRUNNABLE[fault][2]]
    with pytest.raises(xhlo.Error, match=re.escape(fault)):
        xhlo.compile(module, engine=engine)(*(np.ones([*x], np.float32) for x in shapes))


@pytest.mark.parametrize("engine", ["tensor", "vector"])
def test_the_ops_that_only_mhlo_has(engine):
    text = """
    func.func @main(%x: tensor<3x2xf32>, %w: tensor<2x2x1xf32>, %sizes: tensor<2xi32>, %n: tensor<2xi8>)
        -> (tensor<3x1xf32>, tensor<2xi8>, tensor<2xi32>) {
      %token = mhlo.create_token : !mhlo.token
      %later = mhlo.add_dependency %x, %token : (tensor<3x2xf32>, !mhlo.token) -> tensor<3x2xf32>
      %product = "mhlo.ragged_dot"(%later, %w, %sizes) {ragged_dot_dimension_numbers = #mhlo.ragged_dot<
          dot_dimension_numbers = <lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1]>,
          lhs_ragged_dimensions = [0], rhs_group_dimensions = [0]>}
        : (tensor<3x2xf32>, tensor<2x2x1xf32>, tensor<2xi32>) -> tensor<3x1xf32>
      %high = mhlo.mulhi %n, %n : tensor<2xi8>
      %wide = arith.index_castui %n : tensor<2xi8> to tensor<2xindex>
      %back = arith.index_castui %wide : tensor<2xindex> to tensor<2xi32>
      return %product, %high, %back : tensor<3x1xf32>, tensor<2xi8>, tensor<2xi32>
    }"""
    x, w = np.float32([[1, 2], [3, 4], [5, 6]]), np.float32([[[1], [10]], [[100], [1000]]])
    run = xhlo.compile(read_back(text), engine=engine)
    product, high, back = run(x, w, np.int32([1, 2]), np.int8([100, -2]))
    assert (product.tolist(), high.tolist()) == ([[21], [4300], [6500]], [39, 0])
    assert back.tolist() == [100, 254]


def test_attributes_that_point_into_a_signature():
    text = f"""
    module attributes {{mhlo.cross_program_prefetches = [#mhlo.cross_program_prefetch<parameter = 1, indices = [0]>]}} {{
      func.func @main(%x: {V} {{mhlo.result_alias = #mhlo.result_alias<result_index = [0, 1], must_alias>}}, %t: tuple<{M}, {V}>) -> tuple<{M}, {V}> {{
        return %t : tuple<{M}, {V}>
      }}
    }}"""
    assert "result_index = [0, 1], must_alias>" in xhlo.to_text(module := read_back(text))
    assert "mhlo." not in xhlo.to_text(xhlo.apply(module, "mhlo-flatten-tuples"))
    for right, wrong, message in (
        ("[0, 1]", "[0, 0]", "aliases an argument of"),
        ("[0]>", "[2]>", "refers to member 2"),
    ):
        with pytest.raises(xhlo.Error, match=message):
            xhlo.parse(text.replace(right, wrong))
