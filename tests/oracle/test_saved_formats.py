"""Each format as its framework writes it, whole and cut short."""

import collections
import io
import re
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import xla
from jax.extend.mlir import deserialize_portable_artifact
from jax.interpreters import mlir
from jax_programs import flat, random
from programs import assert_all_same

import xhlo

X, W = random(6, 4), random(4, 4)


def model(x, w):
    y = jax.lax.fori_loop(0, 3, lambda _, y: jnp.tanh(y @ w), x)
    z = jnp.where(y > 0, y, -2 * y).reshape(2, 3, 4).transpose(2, 0, 1)
    # XLA gives these layouts of their own, and bitcasts between them.
    image = jax.lax.conv(z[None], jnp.arange(32.0).reshape(2, 4, 2, 2), (1, 1), "SAME")
    factor = jnp.linalg.cholesky(w @ w.T + jnp.eye(4))
    return image, factor, jnp.einsum("abc,dbe->caed", z, z), jnp.argmax(y, 0), jax.lax.top_k(y, 2)


def export(function=model, arguments=(X, W), **options):
    return jax.export.export(jax.jit(function), **options)(*arguments)


def lowered():
    return jax.jit(model).lower(X, W)


def plain_bytecode():
    lowered().compiler_ir().operation.write_bytecode(stream := io.BytesIO())
    return stream.getvalue()


def optimized():
    (module,) = lowered().compile().runtime_executable().hlo_modules()
    return module


def dumped(folder, suffix):
    options = {"xla_dump_to": str(folder), "xla_dump_hlo_as_proto": True}
    lowered().compile({**options, "xla_dump_hlo_as_text": True})
    (file,) = folder.glob(f"*{suffix}")
    return file.read_bytes()


WRITERS = {
    "export": lambda _: export().serialize(),
    "export for two platforms": lambda _: export(platforms=["tpu", "cpu"]).serialize(),
    "portable artifact": lambda _: export().mlir_module_serialized,
    "bytecode": lambda _: plain_bytecode(),
    "hlo text": lambda _: lowered().as_text("hlo").encode(),
    "optimized hlo text": lambda folder: dumped(folder, "after_optimizations.txt"),
    "hlo module proto": lambda _: optimized().as_serialized_hlo_module_proto(),
    "dumped hlo proto": lambda folder: dumped(folder, "before_optimizations.hlo.pb"),
}


def load(folder, data):
    (folder / "program.pb").write_bytes(data)  # The name says nothing.
    return xhlo.load(folder / "program.pb")


def check(module, arguments, expected):
    for program in xhlo.compile(module, engine="tensor"), xhlo.compile(optimize(module)):
        assert_all_same(program.run(*flat(arguments)), flat(expected), 1e-4)


def optimize(module):
    return xhlo.apply(module, "xhlo-optimize")


@pytest.mark.parametrize("name", WRITERS)
def test_format_whole_and_cut_short(tmp_path, call_on, name):
    data = WRITERS[name](tmp_path)
    check(load(tmp_path, data), (X, W), model(X, W))
    status, out, err = call_on("opt", bytes(data[: len(data) * 2 // 3]))
    assert (status, out) == (1, "")
    assert "in.mlir" in err and "cut short" in err


def test_one_file_imports_jaxlib_and_the_version_is_the_stated_one():
    root = Path(xhlo.__file__).parent
    sources = [*root.glob("dialects/**/*.py"), *root.glob("compiler/**/*.py")]
    importers = [x for x in sources if re.search(r"(from|import) jaxlib\b", x.read_text("utf-8"))]
    assert [x.name for x in importers] == ["jaxlib_calls.py"]
    assert f"those of JAX {jax.__version__.rpartition('.')[0]}." in importers[0].read_text("utf-8")


def test_export_that_lacks_only_its_last_bytes(tmp_path):
    with pytest.raises(xhlo.Error, match="lacks its end"):
        load(tmp_path, export().serialize()[:-5])


def test_export_keeps_unused_arguments_symbolic_sizes_and_its_gradient(tmp_path):
    pair = collections.namedtuple("pair", "x unused")
    jax.export.register_namedtuple_serialization(pair, serialized_name="pair")

    def function(given, n):
        return jax.lax.stop_gradient(given.x) * given.x * n, n + 1

    rows = jax.ShapeDtypeStruct(jax.export.symbolic_shape("rows, 4"), np.float32)
    arguments = pair(X, W), np.int32(3)
    module = load(tmp_path, export(function, (pair(rows, W), arguments[1])).serialize(vjp_order=1))
    check(module, arguments, jax.jit(function)(*arguments))
    gradient = xhlo.compile(xhlo.grad(module, 0))(*flat(arguments), np.ones_like(X), 0)
    np.testing.assert_allclose(gradient, 3 * X, rtol=1e-6)


def hlo(body):
    return f"\ufeffHloModule m\r\n\r\nENTRY main {{\r\n{body}\r\n}}\r\n".encode()


def test_bitcast_follows_layouts_and_widths(tmp_path):
    body = """x = f32[2,3,4]{0,2,1} parameter(0)
    same = f32[3,2,4]{0,2,1} bitcast(x)
    narrow = u16[8,6]{0,1} bitcast(x)
    wide = s32[24]{0} bitcast(narrow)
    ROOT all = (f32[3,2,4]{0,2,1}, u16[8,6]{0,1}, s32[24]{0}) tuple(same, narrow, wide)"""
    memory = (x := random(2, 3, 4)).transpose(1, 2, 0).ravel()
    same, narrow = memory.reshape(2, 4, 3).transpose(2, 0, 1), memory.view(np.uint16).reshape(6, 8)
    check(load(tmp_path, hlo(body)), [x], [same, narrow.T, memory.view(np.int32)])


def test_bitcast_of_tiles_is_refused(tmp_path):
    body = "x = f32[16,256]{1,0:T(8,128)} parameter(0)\nROOT y = f32[4096]{0:T(1024)} bitcast(x)"
    with pytest.raises(xhlo.Error, match="bitcast between tiled layouts"):
        load(tmp_path, hlo(body))


def test_constant_that_xla_left_out_is_not_made_up(tmp_path):
    module = load(tmp_path, hlo("ROOT c = f32[64]{0} constant({...})"))
    with pytest.raises(xhlo.Error, match="elided"):
        xhlo.compile(module)()


def test_mistake_in_hlo_text_is_located(call_on):
    status, _, err = call_on("opt", hlo("ROOT y = f32[] negate(x)"))
    assert status == 1 and err.startswith("in.mlir:4:")


def test_saved_program_is_never_overwritten(call_on):
    assert call_on("opt", bytes(export().serialize()), "-o", "in.mlir")[0] == 2
    assert call_on("opt", "module {}", "--emit-bytecode", "-o", "in.mlir")[0] == 2


def test_emitted_bytecode_runs_in_xla_and_reads_back(call_on, tmp_path):
    def function(x, w):
        return *model(x, w), jax.nn.log_sigmoid(jax.lax.stop_gradient(x) * jax.lax.erf(x))

    text = xhlo.to_text(original := xhlo.from_jax(function, X, W), debug_info=True)
    assert call_on("opt", text, "--xhlo-optimize", "--emit-bytecode", "-o", "out") == (0, "", "")
    expected, data = flat(function(X, W)), (tmp_path / "out").read_bytes()
    with mlir.make_ir_context():
        assert_all_same(xla.run(str(deserialize_portable_artifact(data)), X, W), expected, 1e-4)
    before, after = (xhlo.compile(xhlo.grad(x, 0)) for x in (original, load(tmp_path, data)))
    assert_all_same(after.run(X, W, *expected), before.run(X, W, *expected), 1e-3)


@pytest.mark.parametrize("polymorphic", [False, True])
def test_jax2tf_saved_model(tmp_path, call, polymorphic):
    import tensorflow as tf
    from jax.experimental import jax2tf

    def function(x, w):
        y = jax.lax.fori_loop(0, 3, lambda _, y: jnp.tanh(y @ w), x)
        return jnp.where(y > 0, y, -2 * y)

    shapes, platforms = (["b, 4", None], ["tpu", "cpu"]) if polymorphic else (None, None)
    converted = jax2tf.convert(
        function, polymorphic_shapes=shapes, native_serialization_platforms=platforms
    )
    saved, spec = tf.Module(), tf.TensorSpec([None if polymorphic else 6, 4])
    saved.w = tf.Variable(W)
    saved.f = tf.function(lambda x: converted(x, saved.w) + 1, [spec], autograph=False)
    tf.saved_model.save(saved, str(tmp_path / "model"))
    module = xhlo.load(tmp_path / "model")
    check(module, [X], saved.f(X).numpy())
    assert "tf." not in "".join(op.name for op in optimize(module).walk())
    assert "dot_general" in xhlo.to_text(xhlo.apply(module, "xla-legalize-tf"))
    gradient = xhlo.compile(xhlo.grad(xhlo.from_tensorflow(saved.f)))(X, np.ones_like(X))
    np.testing.assert_allclose(gradient, jax.grad(lambda x: function(x, W).sum())(X), atol=1e-4)
