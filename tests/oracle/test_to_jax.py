"""Programs that go back to JAX give its results and gradients, under its transformations."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax_programs import flat, random
from programs import assert_all_same

import xhlo
from xhlo.dialects import mhlo

X, W = random(3, 4), random(4, 4)


def round_trip(function, *arguments):
    return xhlo.to_jax(xhlo.apply(xhlo.from_jax(function, *arguments), "xhlo-optimize"))


def same(actual, expected, tolerance=1e-4):
    assert_all_same(flat(actual), flat(expected), tolerance)


@jax.custom_jvp
def rounded(x):
    return jnp.round(x)


rounded.defjvp(lambda xs, ts: (rounded(*xs), ts[0] * jnp.cos(xs[0])))


def model(x, w):
    with jax.named_scope("recurrence"):
        y = jax.lax.fori_loop(0, 3, lambda _, y: jnp.tanh(y @ w), x)
    z = jax.nn.gelu(jnp.where(y > 0, y, -2 * y).T, approximate=False)
    return rounded(3 * z) * jax.lax.stop_gradient(z) + jax.nn.relu(x.T - x[0, 0]), jnp.argmax(y, 1)


def loss_of(function):
    return lambda x, w: jnp.sin(function(2 * x, w)[0]).sum()


@pytest.fixture(scope="module")
def returned():
    return round_trip(model, X, W)


TRANSFORMATIONS = {
    "eager": lambda f: f(X, W),
    "jit": lambda f: jax.jit(f)(X, W),
    "twice": lambda f: jax.jit(lambda x, w: f(f(x, w)[0].T, w))(X, W),
    "grad": lambda f: jax.grad(loss_of(f), (0, 1))(X, W),
    "jit of grad": lambda f: jax.jit(jax.value_and_grad(loss_of(f), 1))(X, W),
    "vmap": lambda f: jax.vmap(f, (2, None))(random(3, 4, 5), W),
    "vmap of grad": lambda f: jax.vmap(jax.grad(loss_of(f), 1), (0, None))(random(2, 3, 4), W),
    "grad of vmap": lambda f: jax.grad(lambda x: jax.vmap(loss_of(f))(x, W[None]).sum())(X[None]),
    "second derivative": lambda f: jax.grad(lambda x: jax.grad(loss_of(f))(x, W).sum())(X),
    "checkpoint": lambda f: jax.grad(jax.checkpoint(loss_of(f)))(X, W),
    "scan": lambda f: jax.lax.scan(lambda x, _: (f(x, W)[0].T, None), X, length=2)[0],
    "export": lambda f: jax.export.export(jax.jit(f))(X, W).call(X, W),
}


@pytest.mark.parametrize("name", TRANSFORMATIONS)
def test_transformation(returned, name):
    same(TRANSFORMATIONS[name](returned), TRANSFORMATIONS[name](model), 1e-3)


def test_scopes_reach_xla_and_marks_do_not(returned):
    lowered = jax.jit(returned).lower(X, W)
    assert "optimization_barrier" not in lowered.as_text()
    assert "recurrence/while/body/closed_call/tanh" in lowered.compile().as_text()


def test_trees_keys_and_python_numbers():
    def function(weights, key, *, scale):
        return weights["b"] * scale + jax.random.normal(key, (4,)) @ weights["a"]

    arguments = {"b": X, "a": W}, jax.random.key(1)
    back = xhlo.to_jax(xhlo.from_jax(function, *arguments, scale=2.0))
    same(back(*arguments, scale=3), function(*arguments, scale=3))
    with pytest.raises(xhlo.Error, match="argument 0 must be tensor<4x4xf32>, but is tensor<3x4xf"):
        back({"b": X, "a": X}, arguments[1], scale=3)


def test_symbolic_sizes_are_specialised_and_checked():
    def function(x):
        first = jnp.linalg.qr(x.reshape(-1, 2, 2))[1]
        return first, jnp.cumsum(x, 0), jax.lax.top_k(x.T, x.shape[0] // 2)[0]

    back = round_trip(function, jax.ShapeDtypeStruct(jax.export.symbolic_shape("2*b, 4"), "f"))
    for x in random(2, 4), random(6, 4):
        same(back(x), function(x))
        same(*(jax.grad(lambda x, f=f: (f(x)[1] ** 2).sum())(x) for f in (back, function)))
    with pytest.raises(Exception, match="Division had remainder 1"):
        jax.block_until_ready(back(X))


def test_complex_gradient_follows_jax_whatever_the_source():
    def function(z):
        return jnp.exp(z) * z

    z = X + 1j * random(3, 4, seed=1)
    for module in xhlo.from_jax(function, z), xhlo.parse(jax.jit(function).lower(z).as_text()):
        same(*(jax.vjp(f, z)[1](z) for f in (xhlo.to_jax(module), function)))


GATHER = """func.func @main(%x: tensor<3x4xf32>, %i: tensor<2xi32>) -> tensor<2x4xf32> {
  %axis = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %0 = "tf.GatherV2"(%x, %i, %axis) : (tensor<3x4xf32>, tensor<2xi32>, tensor<i32>) -> tensor<2x4xf32>
  return %0 : tensor<2x4xf32>
}"""  # noqa: E501


def test_guards_raise_where_tensorflow_does():
    back = xhlo.to_jax(xhlo.apply(xhlo.parse(GATHER), "xhlo-optimize"))
    good, bad = np.int32([2, 0]), np.int32([2, 7])
    same(jax.vmap(back, (None, 0))(X, np.stack([good, good])), np.stack([X[good]] * 2))
    gradient = jax.jit(jax.grad(lambda x, i: back(x, i).sum()))
    same(gradient(X, good), np.float32([[1], [0], [1]]).repeat(4, 1))
    for function in back, gradient:
        with pytest.raises(Exception, match="'tf.GatherV2' op .*7"):
            jax.block_until_ready(function(X, bad))


def test_tensorflow_solve_is_laid_out_for_lapack():
    t = "tensor<4x4xf32>"
    body = f'%0 = "tf.MatrixInverse"(%a) : ({t}) -> {t}\nreturn %0 : {t}'
    back = xhlo.to_jax(xhlo.parse(f"func.func @f(%a: {t}) -> {t} {{{body}}}"))
    same(back(W), np.linalg.inv(W), 1e-3)
    same(*(jax.grad(lambda a, f=f: f(a)[0, 1])(W) for f in (back, jnp.linalg.inv)), 1e-3)


def test_ops_that_stablehlo_lacks():
    kinds = [x for x in mhlo.DIALECT.operations if issubclass(x, mhlo.Elementwise) and x.MHLO_ONLY]
    names = [x.name for x in kinds if len(x.get_irdl_definition().operands) == 1]
    t, results = "tensor<2xf32>", ", ".join(f"%{i}" for i in range(len(names)))
    body = "\n".join(f'%{i} = "{name}"(%x) : ({t}) -> {t}' for i, name in enumerate(names))
    types = ", ".join([t] * len(names))
    module = xhlo.parse(
        f"func.func @main(%x: {t}) -> ({types}) {{{body} return {results}: {types}}}"
    )
    x = np.float32([0.3, 1.5])
    same(xhlo.to_jax(module)(x), xhlo.compile(module, engine="tensor")(x))


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ('%y = "tf.Mystery"(%x) : (T) -> T', "'tf.Mystery' op"),
        (
            "%y = mhlo.custom_call @xla_ffi_python_cpu_callback(%x) : (T) -> T",
            "talks to",
        ),
    ],
)
def test_what_xla_cannot_run_is_refused(body, complaint):
    text = f"func.func @main(%x: T) -> T {{\n{body}\nreturn %y : T }}".replace("T", "tensor<f32>")
    with pytest.raises(xhlo.Error, match=f"2:6: error: .*{complaint}"):
        xhlo.to_jax(xhlo.parse(text))(1.0)


def test_wide_numbers_are_never_narrowed():
    back = xhlo.to_jax(
        xhlo.parse("func.func @f(%x: tensor<f64>) -> tensor<f64> {return %x: tensor<f64>}")
    )
    with pytest.raises(xhlo.Error, match="JAX would narrow"):
        back(0.1)
    with jax.enable_x64():
        assert back(0.1) == 0.1
