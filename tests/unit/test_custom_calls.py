"""The custom calls that xhlo runs."""

import numpy as np
import pytest
from programs import check_op

import xhlo
from xhlo.runtime import lapack


def test_lu_finds_its_pivots_and_its_first_zero():
    a = np.float32([[1, 2, 1], [2, 4, 0], [4, 8, 2]])
    lu = np.float32([[4, 8, 2], [0.5, 0, -1], [0.25, 0, 0.5]])
    results = [lu, np.int32([3, 2, 3]), np.int32(2)]
    check_op("mhlo.custom_call", [a], results, 'call_target_name = "lapack_sgetrf_ffi"')


@pytest.mark.parametrize("shape", [(2, 70, 70), (40, 75), (75, 40)])
def test_lu_of_several_panels(shape):
    a = np.random.default_rng(0).standard_normal(shape)
    lu, pivots, info = lapack.getrf(a)
    steps = min(shape[-2:])
    product = (np.tril(lu, -1) + np.eye(*shape[-2:]))[..., :steps] @ np.triu(lu)[..., :steps, :]
    for at in np.ndindex(shape[:-2]):
        for row, other in enumerate(pivots[at] - 1):
            a[at][[row, other]] = a[at][[other, row]]
    np.testing.assert_allclose(product, a, atol=1e-12)
    assert not info.any() and np.abs(np.tril(lu, -1)).max() <= 1


def test_cholesky_names_the_first_bad_minor():
    a = np.float64([[[4, 2, 0], [7, 10, 0], [7, 7, 1]], [[1, 2, 0], [2, 1, 0], [0, 0, 1]]])
    factor, info = lapack.potrf(a, lower=False)
    np.testing.assert_array_equal(factor[0], [[2, 1, 0], [7, 3, 0], [7, 7, 1]])
    assert info.tolist() == [0, 2]


def test_approx_top_k_of_unknown_size_keeps_top_k_elements():
    text = """
    func.func private @greater(%a: tensor<f32>, %b: tensor<f32>) -> tensor<i1> {
      %r = stablehlo.compare GT, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>
      return %r : tensor<i1>
    }
    func.func @main(%x: tensor<3xf32>, %least: tensor<f32>) -> tensor<?xf32> {
      %r = stablehlo.custom_call @ApproxTopK(%x, %least) {called_computations = [@greater],
        mhlo.backend_config = {reduction_dim = 0, top_k = 2}}
        : (tensor<3xf32>, tensor<f32>) -> tensor<?xf32>
      return %r : tensor<?xf32>
    }"""
    arguments = np.float32([1, 3, 2]), np.float32("-inf")
    for engine in "tensor", "vector":
        assert xhlo.compile(xhlo.parse(text), engine=engine)(*arguments).tolist() == [3, 2]


@pytest.mark.parametrize("engine", ["tensor", "vector"])
@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        ("shape_assertion", "error_message = [1]", "a shape assertion failed"),
        ("check.expect_serialized_eq", "probe_id = {}", '"" has run 0 times'),
        ("check.expect_serialized_eq", "iteration = 0x7FC00000 : f32", "has no iteration 0"),
    ],
)
def test_an_option_of_the_wrong_type_counts_as_absent(target, options, message, engine):
    module = xhlo.parse(f"""func.func @main(%x: tensor<i1>) {{
      stablehlo.custom_call @{target}(%x) {{has_side_effect = true, {options}}} : (tensor<i1>) -> ()
      return
    }}""")
    with pytest.raises(xhlo.Error, match=message):
        xhlo.compile(module, engine=engine)(False)
