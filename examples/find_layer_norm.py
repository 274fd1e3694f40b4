from xhlo import Tensor, composite, ops, rule
from xhlo.patterns import broadcasting


def layer_norm(x: Tensor, scale: Tensor, shift: Tensor, axes: tuple, eps: float) -> Tensor:
    centred = x - ops.mean(x, axes, keepdims=True)
    variance = ops.mean(centred * centred, axes, keepdims=True)
    return centred * ops.rsqrt(variance + eps) * scale + shift


@rule(lambda x, scale, shift, axes, eps: broadcasting(layer_norm(x, scale, shift, axes, eps)))
def find_layer_norm(x: Tensor, scale: Tensor, shift: Tensor, axes: tuple, eps: float) -> Tensor:
    """The formula is both the pattern and the composite's body."""
    return composite("my.layer_norm", layer_norm, x, scale, shift, axes=axes, eps=eps)
