"""The ways in which our reader and writer must differ from xDSL's."""

import numpy as np
import pytest
from programs import assert_same

import xhlo

CLEAN = """\
module {
  func.func @main(%arg0: tensor<3x2xf32>, %arg1: tensor<3x4xf32>) -> tensor<2x4xf32> {
    %0 = "tf.MatMul"(%arg0, %arg1) <{transpose_a = true}> \
: (tensor<3x2xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
    return %0 : tensor<2x4xf32>
  }
}
"""


def constant(literal, type):
    body = f"%0 = mhlo.constant dense<{literal}> : {type}\nreturn %0 : {type}"
    return f"func.func @main() -> {type} {{\n{body}\n}}"


def value_of(text):
    return xhlo.compile(xhlo.parse(text), engine="tensor")()


def reprinted(text, **options):
    return xhlo.to_text(xhlo.parse(text), **options)


@pytest.mark.parametrize(
    ("literal", "type", "expected"),
    [
        ("0xFF800000", "tensor<f32>", np.float32("-inf")),
        ("[0x7F800000, 1.5, 0x4996B438]", "tensor<3xf32>", np.float32(["inf", 1.5, 1234567])),
        ("0x7FF8000000000000", "tensor<f64>", np.float64("nan")),
        ("0xFC00", "tensor<2xf16>", np.float16(["-inf", "-inf"])),
        ("[0.0, -0.0]", "tensor<2xf32>", np.float32([0.0, -0.0])),
        ("(0xFF800000,1.0)", "tensor<complex<f32>>", np.complex64(complex(-np.inf, 1))),
        ('"0x05"', "tensor<4xi1>", np.array([True, False, True, False])),
        ('"0x0100FF00"', "tensor<4xi1>", np.array([True, False, True, False])),
        ('"0x0000803F"', "tensor<2xf32>", np.float32([1, 1])),
        (' "0x0000803F" ', "tensor<2xf32>", np.float32([1, 1])),
        ("[-128, 255]", "tensor<2xi8>", np.int8([-128, -1])),
        ("18446744073709551615", "tensor<ui64>", np.uint64(2**64 - 1)),
        ("", "tensor<0x3xf32>", np.zeros((0, 3), np.float32)),
    ],
)
def test_a_literal_keeps_its_value_through_printing(literal, type, expected):
    text = constant(literal, type)
    for spelling in text, reprinted(text), reprinted(text, generic=True):
        assert_same(value_of(spelling), expected)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
@pytest.mark.parametrize("count", [100, 101])
def test_any_bits_survive_printing(dtype, count):
    data = np.random.default_rng(count).bytes(count * np.dtype(dtype).itemsize)
    text = constant(f'"0x{data.hex()}"', f"tensor<{count}xf{8 * np.dtype(dtype).itemsize}>")
    assert value_of(reprinted(text)).tobytes() == data


RESOURCES = """
{-#
  dialect_resources: {
    builtin: { w: "0x040000000000803F0000004000004040", "a mask": "0x01000000010001" }
  },
  external_resources: {
    mlir_reproducer: { pipeline: "builtin.module(cse)", disable_threading: true }
  }
#-}
"""


@pytest.mark.parametrize(
    ("name", "type", "expected"),
    [
        ("w", "tensor<3xf32>", np.float32([1, 2, 3])),
        ('"a mask"', "tensor<3xi1>", np.array([True, False, True])),
    ],
)
def test_a_resource_becomes_an_ordinary_constant(name, type, expected):
    program = constant(name, type).replace("dense", "dense_resource").replace("@main", '@"{-#"')
    for text in f"// {{-#\n{program}{RESOURCES}", RESOURCES + program:
        assert_same(value_of(reprinted(text)), expected)


def test_a_resource_of_an_unknown_type_or_without_data_is_kept():
    op = '"tf.Foo"() {{a = dense_resource<{}> : tensor<3x!tf_type.qint8>}} : () -> (){}'
    assert 'dense<"0x010001">' in reprinted(op.format('"a mask"', RESOURCES))
    assert "dense_resource<other>" in reprinted(op.format("other", RESOURCES))


@pytest.mark.parametrize("generic", [False, True])
@pytest.mark.parametrize("dialect", ["arith", "chlo", "mhlo"])
def test_an_elided_constant_reads_back_but_does_not_run(dialect, generic):
    whole = constant("[1, 2, 3]", "tensor<3xi8>").replace("mhlo", dialect)
    elided = reprinted(whole, generic=generic, elide_larger_than=2)
    assert f"{dialect}.constant dense_resource<__elided__> : tensor<3xi8>" in reprinted(elided)
    with pytest.raises(xhlo.Error, match="elided"):
        value_of(elided)


def test_a_string_may_start_like_hexadecimal_data():
    literal = 'dense<"0x\\">"> : tensor<!tf_type.string>'
    assert literal in reprinted(
        f'"tf.Const"() {{value = {literal}}} : () -> tensor<!tf_type.string>'
    )


@pytest.mark.parametrize("number", [0.5, 12345678.0])
def test_a_scale_or_tolerance_in_hexadecimal_gives_its_bits(number):
    def text_with(literal):
        return f"""func.func @f(%a: tensor<f32>, %q: tensor<!quant.uniform<i8:f32, {literal}>>) {{
            check.expect_almost_eq %a, %a, tolerance = {literal} : tensor<f32>
            return }}"""

    printed = reprinted(text_with(number))
    assert reprinted(text_with(hex(np.float64(number).view("u8")))) == printed == reprinted(printed)


def test_true_has_one_representation():
    def attribute(literal):
        return xhlo.parse(f"mhlo.constant dense<{literal}> : tensor<2xi1>").ops.first.value

    assert attribute("true") == attribute("[1, 1]") == attribute('"0xFFFF"')


def test_a_splat_is_stored_once():
    module = xhlo.parse("mhlo.constant dense<1.0> : tensor<100000x100000xf32>")
    assert len(module.ops.first.value.data.data) == 4


def test_a_million_decimal_elements():
    values = np.arange(10**6, dtype=np.float32) / 4
    assert_same(value_of(constant(values.tolist(), f"tensor<{10**6}xf32>")), values)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: f"// A comment.\n{text}".replace("\n", "\r"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace("  ", "\t"),
        lambda text: "// größe, 行列\n" + text.replace("{\n", "{ // naïve\n"),
        lambda text: text.rstrip(),
        lambda text: text.removeprefix("module {").removesuffix("}\n"),
        lambda text: text.replace("<{", "{").replace("}>", "}"),
        lambda text: text.replace("%0", "%product").replace("%arg0", "%a"),
        lambda text: text.replace(">\n    return", "> loc(#a)\nreturn") + '#a = loc("m.py":4:2)',
        lambda text: text.replace(">\n    return", '> loc("m.py":4:2 to :36)\nreturn'),
    ],
)
def test_variants_read_like_the_clean_file(change, tmp_path):
    assert change(CLEAN) != CLEAN
    (path := tmp_path / "modèle.mlir").write_bytes(change(CLEAN).encode())
    assert xhlo.to_text(xhlo.load(path)) == CLEAN


def test_empty_result_attributes_leave_no_trace():
    generic = reprinted(CLEAN, generic=True).replace("sym_name =", "res_attrs = [{}], sym_name =")
    assert reprinted(generic) == CLEAN


def test_names_may_be_any_text():
    module = xhlo.parse(reprinted(CLEAN.replace("@main", '@"größe \\22x\\22"')))
    program = xhlo.compile(module, entry='größe "x"')
    assert_same(program(np.ones((3, 2), "f"), np.ones((3, 4), "f")), np.full((2, 4), 3, "f"))


def test_an_unknown_tf_op_is_kept_through_every_step():
    op = (
        '"tf.Mystery"(%arg0) <{kind = #tf_type.shape<>}> {device = "", rest = #odd.thing<[1, <2>]>}'
        " : (tensor<2xf32>) -> tensor<2x!tf_type.string>"
    )
    text = f"func.func @main(%arg0: tensor<2xf32>) {{\n%0 = {op}\nreturn\n}}"
    assert op in xhlo.to_text(xhlo.apply(xhlo.parse(text), "xhlo-optimize"))


def test_a_long_chain_is_copied_without_recursion():
    ops = "".join(f"%{i + 1} = mhlo.sine %{i} : tensor<f32>\n" for i in range(3000))
    text = f"func.func @main(%0: tensor<f32>) -> tensor<f32> {{\n{ops}return %3000 : tensor<f32>}}"
    assert xhlo.to_text(xhlo.apply(xhlo.parse(text), "cse")).count("mhlo.sine") == 3000


def test_xdsl_itself_is_left_alone():
    from xdsl.parser import Parser
    from xdsl.printer import Printer

    reprinted(CLEAN)
    for cls in (*Parser.__mro__, *Printer.__mro__):
        assert not any("xhlo" in str(getattr(x, "__module__", "")) for x in vars(cls).values())


@pytest.mark.parametrize(
    ("array", "expected"),
    [
        ("f32: 0x7F800000, 0x3FC00000, -2.0", (np.inf, 1.5, -2.0)),
        ("bf16: 0xFF80", (-np.inf,)),
        ("f64", ()),
    ],
)
def test_an_array_of_floats_may_be_spelled_in_bits(array, expected):
    text = f"module attributes {{x.values = array<{array}>}} {{}}"
    for spelling in text, reprinted(text):
        assert xhlo.parse(spelling).attributes["x.values"].get_values() == expected


def test_the_widest_format_of_reduce_precision_reads_back():
    op = "mhlo.reduce_precision %arg0, format = e5m2147483647 : tensor<f32>"
    assert op in reprinted(f"func.func @main(%arg0: tensor<f32>) {{ %0 = {op} return }}")


def test_types_that_a_custom_form_cannot_spell_are_kept():
    x, mask = "tensor<?xi32>", "tensor<3xi1>"
    ops = [
        f'%0 = "arith.cmpi"(%arg0, %arg0) <{{predicate = 2 : i64}}> : ({x}, {x}) -> {mask}',
        f'%1 = "arith.select"(%0, %arg0, %arg0) : ({mask}, {x}, {x}) -> tensor<3xi32>',
    ]
    text = reprinted("\n".join([f"func.func @main(%arg0: {x}) {{", *ops, "return }"]))
    assert all(op in text for op in ops)


def test_the_attributes_of_a_flattened_tuple_leave_no_trace():
    text = """func.func @main(%a: tuple<>, %b: tensor<i64>) -> (tuple<> {a.name}, tensor<i64>) {
        return %a, %b : tuple<>, tensor<i64> }"""
    flat = xhlo.apply(xhlo.parse(text), "mhlo-flatten-tuples")
    assert "@main(%arg0: tensor<i64>) -> tensor<i64> {" in xhlo.to_text(flat)


def test_a_mask_that_is_packed_eight_to_a_byte_still_reads():
    mask = np.arange(121) % 3 == 0
    digits = np.packbits(mask, bitorder="little").tobytes().hex()
    module = xhlo.parse(f'mhlo.constant dense<"0x{digits}"> : tensor<121xi1>')
    assert f"dense<{mask.tolist()}>".lower() in xhlo.to_text(module)


def test_an_elided_constant_of_the_loop_dialect_reads_back_but_does_not_run():
    whole = """func.func @main() -> tensor<3xi8> {
      %0 = mhlo.constant dense<[1, 2, 3]> : tensor<3xi8>
      return %0 : tensor<3xi8>
    }"""
    elided = xhlo.to_text(xhlo.apply(xhlo.parse(whole), "xhlo-to-loops"), elide_larger_than=2)
    assert "loop.constant dense_resource<__elided__>" in elided and reprinted(elided) == elided
    for engine in "scalar", "vector", "auto":
        with pytest.raises(xhlo.Error, match="elided"):
            xhlo.compile(xhlo.parse(elided), engine=engine)()
    with pytest.raises(xhlo.Error, match="elided"):
        xhlo.apply(xhlo.parse(elided), "convert-loop-to-scf")


def test_a_number_at_the_limit_of_nesting_reads_back():
    printed = reprinted(f"module attributes {{a.b = {'[' * 49}1.5{']' * 49}}} {{}}")
    assert "1.500000e+00 : f64" in printed and reprinted(printed) == printed


def test_a_function_without_a_body_keeps_its_attributes():
    printed = reprinted("func.func private @f(i32, f32 {a.b} loc(unknown)) -> (f32 {c.d})")
    assert "arg_attrs = [{}, {a.b}]" in printed and "res_attrs = [{c.d}]" in printed
    assert reprinted(printed) == printed


@pytest.mark.parametrize("dialect", ["mhlo", "stablehlo"])
def test_types_alone_decide_the_spelling_of_a_module_without_ops(dialect):
    assert f"-> !{dialect}.token" in reprinted(f"func.func private @f() -> !{dialect}.token")


def test_async_start_is_not_spelled_as_another_op_of_mhlo():
    text = """func.func @f(%x: tensor<2xf32>) {
      %0 = "stablehlo.async_start"(%x) ({
      ^bb0(%a: tensor<2xf32>):
        %b = stablehlo.slice %a [0:2] : (tensor<2xf32>) -> tensor<2xf32>
        stablehlo.return %b : tensor<2xf32>
      }) : (tensor<2xf32>) -> !stablehlo.future<tensor<2xf32>>
      return
    }"""
    with pytest.raises(xhlo.Error, match="has no spelling in MHLO"):
        xhlo.apply(xhlo.parse(text), "stablehlo-legalize-to-hlo")


def test_a_function_that_only_an_unknown_attribute_names_is_kept():
    text = """func.func private @mesh()
    func.func private @unused()
    func.func @main() attributes {a.b = #other.groups<mesh = @mesh, "@unused">} { return }"""
    printed = xhlo.to_text(xhlo.apply(xhlo.parse(text), "xhlo-optimize"))
    assert "private @mesh" in printed and "private @unused" not in printed


REPEATED = """func.func @main(%x: tensor<2xf32>, %y: tensor<2xf32>, %n: tensor<3xf32>) -> tensor<2xf32> {
  %0 = stablehlo.subtract %x, %x : tensor<2xf32>
  %1 = stablehlo.subtract %y, %0 : tensor<2xf32>
  %2 = stablehlo.subtract %1, %y : tensor<2xf32>
  %3 = stablehlo.subtract %2, %2 : tensor<2xf32>
  return %3 : tensor<2xf32>
}"""  # noqa: E501


def test_a_line_that_repeats_another_has_its_own_operands_and_place():
    *ops, _ = xhlo.parse(REPEATED).body.block.first_op.body.ops
    assert list(ops[2].operands) == [ops[1].result, ops[1].lhs]
    assert list(ops[3].operands) == [ops[2].result] * 2
    assert [op.location.line.data for op in ops] == [2, 3, 4, 5]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("%1, %y", "%1, %n", ":4:31: error: operand is used with type"),
        ("%1, %y", "%1, %z", ":4:31: error: use of undefined value %z"),
        ("%2 =", "%1 =", ":4:3: error: SSA value %1 is already defined"),
    ],
)
def test_a_slip_in_a_line_that_repeats_another(old, new, message):
    with pytest.raises(xhlo.Error, match=message):
        xhlo.parse(REPEATED.replace(old, new))
