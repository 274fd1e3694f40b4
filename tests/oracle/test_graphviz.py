"""Drawings through Graphviz's `dot`, which Debian's package `graphviz` provides."""

import re
from xml.etree import ElementTree

import pytest
from pages import ROOT

import xhlo
from xhlo.tools.graph import main

TRANSPOSES = ROOT / "examples/transposes.mlir"


def texts(svg, tag="text"):
    return [x.text for x in ElementTree.fromstring(svg).iterfind(f".//{{*}}{tag}")]


@pytest.mark.parametrize(
    "pipeline", ["", "xhlo-optimize,mhlo-fuse", "xhlo-to-loops", "xhlo-to-loops,xhlo-schedule"]
)
def test_hovering_over_a_node_selects_each_of_its_edges(pipeline):
    drawing = xhlo.graph(xhlo.load(TRANSPOSES), pipeline, indexing_maps=True)
    svg = drawing._repr_svg_()
    siblings = [x.get("class", "").split() for x in ElementTree.fromstring(svg).find("{*}g")]
    selected = [
        (node, edge)
        for node, edge in re.findall(r"\.(\w+):hover ~ \.(\w+) path", texts(svg, "style")[0])
        for later in siblings[siblings.index(["node", node]) :]
        if edge in later
    ]
    edges = re.findall(r"(n\d+) -> (n\d+)", drawing.dot)
    assert sorted(selected) == sorted(
        pair for a, b in edges for pair in [(a, f"from_{a}"), (b, f"to_{b}")]
    )
    assert "ROOT" in texts(svg) and edges


def test_names_stay_text():
    text = r"""func.func @"a\22]>}<b>&amp;\\N\0Aé\\"() {
      "tf.<script>\\G"() {"]", "k<&" = "</b>&foo;]]>\01"} : () -> ()
      return
    }"""
    svg = xhlo.graph(xhlo.parse(text, "</title>&b;.mlir")).svg
    expected = [r'@a"]>}<b>&amp;\N\né' "\\", r"tf.<script>\G", "]", r'k<& = "</b>&foo;]]>\x01"']
    assert texts(svg) == [*expected, "ROOT"]
    assert texts(svg, "title") == ["</title>&b;.mlir:2:7", "</title>&b;.mlir:3:7"]


@pytest.mark.parametrize("suffix, start", [("svg", b"<svg "), ("png", b"\x89PNG")])
def test_the_command_writes_the_same_file_twice(suffix, start, tmp_path):
    paths = [tmp_path / f"{name}.{suffix}" for name in "ab"]
    assert [main([str(TRANSPOSES), "--xhlo-optimize", "-o", str(x)]) for x in paths] == [0, 0]
    assert paths[0].read_bytes() == paths[1].read_bytes()
    assert paths[0].read_bytes().startswith(start)


@pytest.mark.parametrize(
    "name, pipeline", [("before", "xhlo-legalize"), ("after", "xhlo-optimize")]
)
def test_the_pictures_in_the_docs_are_current(name, pipeline):
    """Only their text is compared, since positions depend on the fonts at hand."""
    kept = (ROOT / f"docs/images/transposes-{name}.svg").read_text(encoding="utf-8")
    drawn = xhlo.graph(xhlo.load(TRANSPOSES), pipeline).svg
    assert sorted(texts(kept)) == sorted(texts(drawn))
