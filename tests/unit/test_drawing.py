"""What xhlo-graph writes as DOT, and how it fails. Nothing here needs Graphviz's program."""

import html
import os
import re
import subprocess
import sys

import numpy as np
import pytest
from pages import ROOT

import xhlo
from xhlo.tools.graph import main

TRANSPOSES, ATTENTION = (ROOT / f"examples/{name}.mlir" for name in ("transposes", "attention"))
T = "tensor<2xf32>"


class Dot:
    """The nodes by their labels, as lines joined with ` | `, and the edges between them."""

    def __init__(self, module, pipeline="", **options):
        module = xhlo.parse(module) if isinstance(module, str) else xhlo.load(module)
        self.text = xhlo.graph(module, pipeline, **options).dot
        nodes = re.findall(r"(?m)^ *(n\d+) \[label=<(.*)>, (class.*)\];$", self.text)
        self.labels = {id: self._plain(label) for id, label, _ in nodes}
        self.settings = {id: settings for id, _, settings in nodes}
        self.edges = re.findall(r"(?m)^  (n\d+) -> (n\d+) \[(.*)\];$", self.text)
        self.clusters = list(map(self._plain, re.findall(r"<(.*)>, labeljust", self.text)))

    @staticmethod
    def _plain(label):
        return html.unescape(re.sub(r"</?[bi]>", "", label).replace("<br/>", " | "))

    def having(self, part):
        return [id for id, label in self.labels.items() if part in label]

    def label(self, part):
        (id,) = self.having(part)
        return self.labels[id]

    def between(self, tail, head):
        tails, heads = self.having(tail), self.having(head)
        assert tails and heads
        return [settings for a, b, settings in self.edges if a in tails and b in heads]


def chain(length, other=lambda i: i):
    body = "".join(f"  %v{i + 1} = mhlo.add %v{i}, %v{other(i)} : {T}\n" for i in range(length))
    return f"func.func @main(%v0: {T}) -> {T} {{\n{body}  return %v{length} : {T}\n}}"


def test_ops_have_colours_shapes_attributes_and_operand_numbers():
    dot = Dot(TRANSPOSES)
    assert dot.label("%0:") == "tf.Transpose | operand 1 = i32[4] [0, 2, 3, 1] | %0: f32[1,32,24,8]"
    assert 'tf.Conv2D | padding = "SAME" | strides = [1, 1, 1, 1] |' in dot.label("%1:")
    fills = {"Parameter 0": "#ffb74d", "Parameter 1": "#ffe0b2", "Transpose": "#c8e6c9"}
    fills |= {"Conv2D": "#1565c0", "Relu": "white", "tf.Max": "#e1bee7", "ROOT": "#bcaaa4"}
    for part, fill in fills.items():
        assert f'fillcolor="{fill}"' in dot.settings[dot.having(part)[0]]
    assert 'label=" 0 "' in dot.between("%6:", "AddV2")[0]
    assert 'label=" 1 "' in (large := dot.between("Parameter 0", "AddV2")[0])
    assert "arrowhead" not in large and "arrowhead=empty" in dot.between("tf.Max", "ROOT")[0]
    assert (len(dot.labels), len(dot.edges)) == (13, 13)


def test_it_draws_after_a_pipeline_in_the_spelling_of_the_module():
    assert len(Dot(TRANSPOSES, "xla-legalize-tf").having("mhlo.transpose")) == 4
    dot = Dot(TRANSPOSES, "xhlo-optimize,hlo-legalize-to-stablehlo")
    assert "dimensions = [2, 3] | body = maximum" in dot.label("stablehlo.reduce")
    assert not dot.having("transpose") and not dot.clusters


def test_weights_are_never_printed():
    weights, type = np.arange(7001, 7013, dtype=np.int32).tolist(), "tensor<12xi32>"
    dot = Dot(f"""func.func @main(%x: {type}) -> ({type}, {type}) {{
      %w = mhlo.constant dense<{weights}> : {type}
      %v = mhlo.constant dense<{weights}> : {type}
      %ones = mhlo.constant dense<1> : {type}
      %0 = mhlo.clamp %ones, %x, %w : {type}
      %1 = "tf.Mine"(%0) {{a = [{{w = dense<{weights}> : {type}}}], s = "{"z" * 9999}"}}
        : ({type}) -> {type}
      return %1, %v : {type}, {type}
    }}""")
    assert "operand 0 = i32[12] all 1 | operand 2 = constant i32[12]" in dot.label("clamp")
    assert dot.between("mhlo.constant", "ROOT")
    assert "700" not in dot.text and len(dot.text) < 2000


def test_a_fusion_is_a_cluster_whose_parameters_show_the_composed_maps():
    text = """func.func @main(%p: tensor<2x3x4xf32>) -> tensor<3x4x2xf32> {
      %0 = stablehlo.transpose %p, dims = [1, 0, 2] : (tensor<2x3x4xf32>) -> tensor<3x2x4xf32>
      %1 = stablehlo.exponential %0 : tensor<3x2x4xf32>
      %2 = stablehlo.transpose %1, dims = [0, 2, 1] : (tensor<3x2x4xf32>) -> tensor<3x4x2xf32>
      return %2 : tensor<3x4x2xf32>
    }"""
    dot = Dot(text, "mhlo-fuse", indexing_maps=True)
    assert dot.clusters == ["mhlo.fusion %0: kLoop"]
    assert "read by %0: (d0, d1, d2) → (d2, d0, d1)" in dot.label("%arg1: f32")
    assert "reads %arg1: (d0, d1, d2) → (d1, d0, d2)" in dot.label("[1, 0, 2]")
    assert dot.between("[0, 2, 1]", "ROOT") and dot.between("%arg0: f32", "%arg1: f32")
    assert "→" not in Dot(text, "mhlo-fuse").text
    assert Dot(ATTENTION, "xhlo-optimize", indexing_maps=True).having("s0), s0 in [0, 15]")


LOOP = f"""func.func @main(%x: {T}, %n: tensor<i32>) -> {T} {{
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %r:2 = stablehlo.while(%i = %zero, %a = %x) : tensor<i32>, {T} cond {{
    %go = stablehlo.compare LT, %i, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %go : tensor<i1>
  }} do {{
    %j = stablehlo.add %i, %n : tensor<i32>
    %b = stablehlo.multiply %a, %x : {T}
    stablehlo.return %j, %b : tensor<i32>, {T}
  }}
  return %r#1 : {T}
}}"""


def test_regions_are_clusters():
    dot = Dot(LOOP)
    assert dot.clusters == ["stablehlo.while %0: cond", "stablehlo.while %0: body"]
    assert dot.between("%arg0:", "multiply")
    assert ["dashed" in edge for edge in dot.between("return", "while")] == [True, True]
    assert 'label=" #1 "' in dot.between("while", "ROOT")[0]


def test_an_island_is_drawn_as_its_op():
    dot = Dot(f"""func.func @main(%x: {T}) -> {T} {{
      %r = tf_executor.graph {{
        %k, %c0 = tf_executor.island wraps "tf.Const"() {{value = dense<2.0> : {T}}} : () -> {T}
        %c1 = tf_executor.island wraps "tf.NoOp"() : () -> ()
        %y, %c2 = tf_executor.island(%c1) wraps "tf.Mul"(%x, %k) : ({T}, {T}) -> {T}
        tf_executor.fetch %y : {T}
      }}
      return %r : {T}
    }}""")
    assert "operand 1 = f32[2] [2, 2]" in dot.label("tf.Mul")
    assert "dashed" in dot.between("NoOp", "Mul")[0]
    assert dot.between("Mul", "fetch") and dot.between("fetch", "ROOT") and not dot.clusters


def test_nests_are_joined_by_their_buffers():
    dot = Dot(ROOT / "examples/matmul.mlir", "xhlo-to-loops")
    assert dot.label("+=") == (
        "loop.nest | parallel (i < 2, j < 4) | reduce (k < 3) | "
        "%0[i, j] += %arg0[k, i] * %arg1[j, k] | %0: f32[2,4]"
    )
    assert all(dot.between(x, "+=") for x in ("Parameter 0", "Parameter 1", "%0[i, j] = 0"))
    assert dot.between("+=", "ROOT") and len(dot.edges) == 4
    dot = Dot(LOOP, "xhlo-to-loops")
    assert dot.clusters == ["loop.while"] and dot.between("slt(", "loop.condition")
    assert any("constraint=false" in edge for edge in dot.between("loop.nest", " * "))


@pytest.mark.parametrize("around", ["%2500", 2502])
def test_a_neighbourhood(around):
    dot = Dot(chain(3000), around=around, radius=2)
    assert [re.findall(r"%(\d+)", x) for x in dot.labels.values()] == [
        [str(n)] for n in range(2498, 2503)
    ]
    assert "1 input not shown" in dot.label("%2498") and "1 user not shown" in dot.label("%2502")
    assert [id for id, x in dot.settings.items() if "penwidth" in x] == dot.having("%2500")


def test_a_centre_may_be_a_kind_a_constant_a_line_or_a_fusion():
    assert len(Dot(TRANSPOSES, around="Conv2D", radius=0).labels) == 2
    assert Dot(TRANSPOSES, around="%cst", radius=1).between("tf.Const", "tf.Transpose")
    assert Dot(TRANSPOSES, "xhlo-optimize", around=15, radius=0).having("mhlo.reduce")
    assert Dot(ATTENTION, "xhlo-optimize,mhlo-fuse", around="fusion", radius=0).having("divide")
    shared = Dot(chain(100, lambda i: 0), around="%50", radius=2)
    assert len(shared.labels) == 6 and "95 users not shown" in shared.label("Parameter 0")


def test_names_stay_text():
    dot = Dot(r"""func.func @"a\22>];}\0A"() {
      "tf.<script>\\N"() {"k&" = "</b>&lt;"} : () -> ()
      return
    }""")
    assert dot.label("script") == r'tf.<script>\\N | k& = "</b>&lt;"'
    assert "<script>" not in dot.text and r"@a&quot;&gt;];}\\n<" in dot.text


def test_output_does_not_depend_on_the_hash_seed():
    command = [sys.executable, "-m", "xhlo.tools.graph", ATTENTION, "--xhlo-optimize"]
    command += ["--mhlo-fuse", "--indexing-maps", "--around", "reduce"]
    expected = Dot(ATTENTION, "xhlo-optimize,mhlo-fuse", indexing_maps=True, around="reduce").text
    environment = os.environ | {"PYTHONHASHSEED": "7", "PATH": ""}
    assert subprocess.check_output(command, env=environment, encoding="utf-8") == expected


@pytest.mark.parametrize(
    "arguments, status, message",
    [
        ("-o out.svg", 1, "apt install graphviz"),
        ("-o out.jpg", 2, "'out.jpg' must end in one of .svg, .dot, .png"),
        ("-o missing/out.dot", 1, "cannot write missing/out.dot"),
        ("--entry man", 1, "did you mean 'main'?"),
        ("--around tf.Conv2d", 1, "did you mean 'tf.Conv2D'?"),
        ("--around 99", 1, "nothing is drawn for line 99 in @main"),
        ("--around %1 --radius -1", 2, "the radius must not be negative"),
        ("--radius 1", 2, "--radius needs --around"),
        ("--canonicalise", 2, "did you mean '--canonicalize'?"),
    ],
)
def test_a_failure_writes_nothing(arguments, status, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    (tmp_path / "out.svg").write_text("old")
    assert main([str(TRANSPOSES), *arguments.split()]) == status
    assert message in capsys.readouterr().err
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out.svg", "old")]


def test_without_the_python_package(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "graphviz", None)
    drawing = xhlo.graph(xhlo.load(TRANSPOSES))
    with pytest.warns(UserWarning, match="pip install graphviz"):
        assert drawing._repr_svg_() is None
    drawing.save(tmp_path / "out.dot")
    assert (tmp_path / "out.dot").read_text(encoding="utf-8") == drawing.dot


def test_a_layout_that_would_take_hours_is_refused():
    with pytest.raises(xhlo.Error, match="too large to lay out @main: 302 nodes, 601 edges"):
        xhlo.graph(xhlo.parse(chain(300, lambda i: 0))).save("unwritten.svg")
