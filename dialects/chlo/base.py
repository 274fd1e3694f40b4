"""What every CHLO op derives from."""

from ..core.base import TensorOp


class ChloOp(TensorOp):
    pass
