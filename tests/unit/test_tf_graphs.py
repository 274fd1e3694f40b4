"""Executor graphs, and the advice for the nodes that cannot run."""

import pytest
from programs import ENGINES

import xhlo


def test_long_chain_of_islands_in_reverse():
    count, type = 3000, "tensor<f32>"
    nodes = [
        f'%n{i}:2 = tf_executor.island wraps "tf.Neg"({f"%n{i - 1}#0" if i else "%x"})'
        f" : ({type}) -> {type}"
        for i in reversed(range(count))
    ]
    module = xhlo.parse(f"""
    func.func @main(%x: {type}) -> {type} {{
      %0 = tf_executor.graph {{ {" ".join(nodes)} tf_executor.fetch %n{count - 2}#0 : {type} }}
      return %0 : {type}
    }}""")
    assert xhlo.compile(module, engine="tensor")(2.0) == -2.0


@pytest.mark.parametrize(
    ("op", "advice"),
    [
        ('"tf.VariableV2"() : () -> tensor<f32>', "convert_variables_to_constants_v2"),
        ('"tf.Placeholder"() : () -> tensor<f32>', "nothing feeds this placeholder"),
    ],
)
def test_advice(op, advice):
    body = f"%x = {op}\n return %x : tensor<f32>"
    module = xhlo.parse(f"func.func @main() -> tensor<f32> {{ {body} }}")
    for engine in ENGINES:
        with pytest.raises(xhlo.Error, match=advice):
            xhlo.compile(module, engine=engine)()
